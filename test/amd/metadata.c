// What the runtime reads of an object: its header, its symbols, and its metadata as AMD's own parser sees it.
#include "kernels/probes.h"
#include "objects.h"

#if __has_include(<amd_comgr/amd_comgr.h>)
#include <amd_comgr/amd_comgr.h>
#else
#include <amd_comgr.h>
#endif
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>

#define COMGR(call) ck_assert_int_eq(call, AMD_COMGR_STATUS_SUCCESS)
typedef amd_comgr_metadata_node_t node;

static node metadata_of(const struct object *object) {
    amd_comgr_data_t data;
    node root;
    COMGR(amd_comgr_create_data(AMD_COMGR_DATA_KIND_EXECUTABLE, &data));
    COMGR(amd_comgr_set_data(data, object->code.size, object->code.data));
    COMGR(amd_comgr_get_data_metadata(data, &root));
    return root;
}

static bool has_field(node map, const char *key) {
    node value;
    return amd_comgr_metadata_lookup(map, key, &value) == AMD_COMGR_STATUS_SUCCESS;
}

static node field(node map, const char *key) {
    node value;
    ck_assert_msg(amd_comgr_metadata_lookup(map, key, &value) == AMD_COMGR_STATUS_SUCCESS, "there is no %s", key);
    return value;
}

static size_t length_of(node list) {
    size_t length;
    COMGR(amd_comgr_get_metadata_list_size(list, &length));
    return length;
}

static node item(node list, size_t index) {
    node value;
    COMGR(amd_comgr_index_list_metadata(list, index, &value));
    return value;
}

/// Good until the next call.
static const char *text_of(node value) {
    static char text[256];
    size_t size;
    COMGR(amd_comgr_get_metadata_string(value, &size, NULL));
    ck_assert_uint_lt(size, sizeof text);
    COMGR(amd_comgr_get_metadata_string(value, &size, text));
    return text;
}

static uint64_t number_of(node value) { return strtoull(text_of(value), NULL, 10); }

static void expect_field(const struct object *object, const char *kernel, node map, const char *key, uint64_t wanted) {
    uint64_t got = number_of(field(map, key));
    REQUIRE(object, got == wanted, "%s has %s %lu, not %lu", kernel, key, got, wanted);
}

START_TEST(the_version_is_5_and_the_target_is_the_manifests) {
    enum { OSABI_AMDGPU_HSA = 64, ABI_VERSION_5 = 3 };
    const struct object *object = &objects[_i];
    const Elf64_Ehdr *header = object->code.data;
    ck_assert_int_eq(header->e_machine, EM_AMDGPU);
    ck_assert_int_eq(header->e_type, ET_DYN);
    ck_assert_int_eq(header->e_ident[EI_OSABI], OSABI_AMDGPU_HSA);
    ck_assert_int_eq(header->e_ident[EI_ABIVERSION], ABI_VERSION_5);
    node root = metadata_of(object);
    ck_assert_uint_eq(number_of(item(field(root, "amdhsa.version"), 0)), 1);
    ck_assert_uint_eq(number_of(item(field(root, "amdhsa.version"), 1)), 2);
    char target[128];
    snprintf(target, sizeof target, "amdgcn-amd-amdhsa--%s", object->manifest.architecture);
    ck_assert_str_eq(text_of(field(root, "amdhsa.target")), target);
}
END_TEST

START_TEST(no_symbol_is_undefined_and_every_global_is_exported) {
    const struct object *object = &objects[_i];
    const char *bytes = object->code.data;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(bytes + ((const Elf64_Ehdr *)bytes)->e_shoff), *table = sections;
    while (table->sh_type != SHT_DYNSYM) table++;
    const Elf64_Sym *symbols = (const Elf64_Sym *)(bytes + table->sh_offset);
    size_t exported = 0;
    for (size_t i = 1; i < table->sh_size / sizeof *symbols; i++) {
        const char *name = bytes + sections[table->sh_link].sh_offset + symbols[i].st_name;
        REQUIRE(object, symbols[i].st_shndx != SHN_UNDEF, "%s is undefined", name);
        const struct manifest_global *global = manifest_find_global(&object->manifest, name);
        if (!global) continue;
        REQUIRE(object, symbols[i].st_size == global->size, "%s has %lu bytes", name, symbols[i].st_size);
        REQUIRE(object, ELF64_ST_VISIBILITY(symbols[i].st_other) == STV_PROTECTED, "%s is not protected", name);
        exported++;
    }
    ck_assert_uint_eq(exported, object->manifest.global_count);
}
END_TEST

/// The hidden arguments that describe the launch. Any other is a service of the runtime, such as the hostcall buffer.
static bool describes_launch(const char *kind) {
    static const char *const starts[] = {"hidden_block_count_",   "hidden_group_size_", "hidden_remainder_",
                                         "hidden_global_offset_", "hidden_grid_dims",   "hidden_dynamic_lds_size"};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (strncmp(kind, starts[i], strlen(starts[i])) == 0) return true;
    return false;
}

static void check_arguments(const struct object *object, const struct manifest_kernel *kernel, node entry) {
    size_t count = has_field(entry, ".args") ? length_of(field(entry, ".args")) : 0;
    ck_assert_uint_ge(count, kernel->parameter_count);
    for (size_t i = 0; i < count; i++) {
        node argument = item(field(entry, ".args"), i);
        const char *kind = text_of(field(argument, ".value_kind"));
        if (i >= kernel->parameter_count) {
            REQUIRE(object, describes_launch(kind), "%s asks for %s", kernel->name, kind);
            continue;
        }
        const struct manifest_parameter *parameter = &kernel->parameters[i];
        ck_assert_str_eq(kind, parameter->kind == PARAMETER_POINTER ? "global_buffer" : "by_value");
        expect_field(object, kernel->name, argument, ".offset", parameter->offset);
        expect_field(object, kernel->name, argument, ".size", parameter->size);
    }
}

static void check_sizes(const struct object *object, const struct manifest_kernel *kernel, node entry) {
    const uint32_t block[] = {kernel->block.x, kernel->block.y, kernel->block.z};
    uint32_t threads = block[0] ? block[0] * block[1] * block[2] : kernel->max_block_threads;
    expect_field(object, kernel->name, entry, ".max_flat_workgroup_size", threads ? threads : 1024);
    for (size_t axis = 0; block[0] && axis < 3; axis++)
        ck_assert_uint_eq(number_of(item(field(entry, ".reqd_workgroup_size"), axis)), block[axis]);
    expect_field(object, kernel->name, entry, ".wavefront_size", is_rdna(object) ? 32 : 64);
    expect_field(object, kernel->name, entry, ".group_segment_fixed_size", kernel->shared_size);
    expect_field(object, kernel->name, entry, ".private_segment_fixed_size", kernel->private_size);
    // Only a kernel that the host gives a stack may need more than its descriptor says.
    REQUIRE(object, kernel->services & SERVICE_STACK || !number_of(field(entry, ".uses_dynamic_stack")),
            "%s has a stack of unknown depth", kernel->name);
}

START_TEST(every_kernel_is_as_the_manifest_says_and_needs_no_service) {
    const struct object *object = &objects[_i];
    node entries = field(metadata_of(object), "amdhsa.kernels");
    ck_assert_uint_eq(length_of(entries), object->manifest.kernel_count);
    for (size_t i = 0; i < length_of(entries); i++) {
        node entry = item(entries, i);
        const struct manifest_kernel *kernel = manifest_find_kernel(&object->manifest, text_of(field(entry, ".name")));
        ck_assert_ptr_nonnull(kernel);
        check_arguments(object, kernel, entry);
        check_sizes(object, kernel, entry);
    }
}
END_TEST

// The test above ties the metadata to the manifest, and this one ties the manifest to C.
START_TEST(the_probes_have_the_sizes_of_their_source) {
    const struct manifest *manifest = &objects[_i].manifest;
    const size_t offsets[] = {
        offsetof(struct mixed_arguments, letter), offsetof(struct mixed_arguments, wide),
        offsetof(struct mixed_arguments, small),  offsetof(struct mixed_arguments, record),
        offsetof(struct mixed_arguments, flag),   offsetof(struct mixed_arguments, out),
        offsetof(struct mixed_arguments, real),
    };
    const struct manifest_kernel *mixed = manifest_find_kernel(manifest, "mixed");
    ck_assert_uint_eq(mixed->parameter_count, sizeof offsets / sizeof *offsets);
    for (size_t i = 0; i < mixed->parameter_count; i++) ck_assert_uint_eq(mixed->parameters[i].offset, offsets[i]);
    ck_assert_uint_eq(manifest_find_global(manifest, "table")->size, TABLE_LENGTH * sizeof(struct tagged));
    ck_assert_uint_eq(manifest_find_kernel(manifest, "exchange")->shared_size, 256 * sizeof(uint32_t));
    ck_assert_uint_eq(manifest_find_kernel(manifest, "bounded")->max_block_threads, 128);
    // The default stack, and room for two more frames than the last check saw.
    ck_assert_uint_ge(manifest_find_kernel(manifest, "recurse")->private_size,
                      4096 + 2 * FRAME_WORDS * sizeof(uint32_t));
}
END_TEST

void add_metadata_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_version_is_5_and_the_target_is_the_manifests, 0, object_count);
    tcase_add_loop_test(tests, no_symbol_is_undefined_and_every_global_is_exported, 0, object_count);
    tcase_add_loop_test(tests, every_kernel_is_as_the_manifest_says_and_needs_no_service, 0, object_count);
    tcase_add_loop_test(tests, the_probes_have_the_sizes_of_their_source, 0, probe_count);
}
