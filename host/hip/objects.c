#include "host/hip/objects.h"

#include "common/amd_families.h"

static size_t part_length(const char *part) { return strcspn(part, ":"); }

static bool parts_match(const char *a, const char *b) {
    return part_length(a) == part_length(b) && memcmp(a, b, part_length(a)) == 0;
}

/// Whether `part` starts with one of the parts between the colons of `target_id`.
static bool has_part(const char *target_id, const char *part) {
    for (const char *at = target_id; *at; at += *at == ':') {
        if (parts_match(at, part)) return true;
        at += part_length(at);
    }
    return false;
}

/// `family` may be NULL.
static const struct amd_member *find_member(const struct amd_family *family, const char *target_id) {
    for (size_t i = 0; family && family->members[i].name; i++)
        if (parts_match(family->members[i].name, target_id)) return &family->members[i];
    return NULL;
}

/// An object names a processor, and may insist on a feature being on or off, as in gfx90a:xnack-.
gpu_status hip_rank_image(const gpu_device *device, const struct manifest *manifest, gpu_image code, int *rank) {
    const struct amd_family *family = amd_family_of(code);
    const char *part = manifest->architecture;
    bool fits = parts_match(part, device->architecture) || find_member(family, device->architecture);
    // Each feature counts for more than being made for this one processor.
    for (*rank = !family; fits && (part = strchr(part, ':')); *rank += 2) fits = has_part(device->architecture, ++part);
    if (fits) return GPU_SUCCESS;
    return fail(GPU_ERROR_NO_IMAGE, "there is no image that %s runs: build with --amdgpu-arch=%s", device->name,
                device->architecture);
}

/// The first `word` at or after `from`, or NULL. `from` may be NULL.
static char *find_word(const struct text *object, char *from, const char *word) {
    for (size_t length = strlen(word); from && from + length <= object->data + object->length; from++)
        if (memcmp(from, word, length) == 0) return from;
    return NULL;
}

/// The metadata comes first in the file. The triple in it differs between releases of LLVM, and ends in the processor.
static void rename_target(struct text *object, const char *old_name, const char *name) {
    char *at = find_word(object, find_word(object, object->data, "amdgcn-amd-amdhsa-"), old_name);
    if (at) memcpy(at, name, strlen(name)); // NOLINT(bugprone-not-null-terminated-result)
}

bool hip_relabel(gpu_image code, const char *target_id, struct text *copy) {
    enum { MACHINE_OFFSET = 48 }; // The low byte of e_flags.
    const struct amd_family *family = amd_family_of(code);
    const struct amd_member *member = find_member(family, target_id);
    if (!member || member == family->members || code.size <= MACHINE_OFFSET) return false;
    text_append(copy, code.data, code.size);
    if (copy->failed) return true;
    copy->data[MACHINE_OFFSET] = (char)member->machine;
    rename_target(copy, family->members[0].name, member->name);
    return true;
}

gpu_status hip_load_module(gpu_module *module, gpu_image code, struct text *log) {
    struct text copy = {0};
    if (hip_relabel(code, module->context->device->architecture, &copy)) code = (gpu_image){copy.data, copy.length};
    gpu_status status = copy.failed ? fail_out_of_host_memory() : vendor_load_module(module, code, log);
    text_free(&copy);
    return status;
}
