// A manifest that is accepted has arguments that lie within their block, and is written back as it reads again.
#include "common/manifest.h"
#include "test/fuzz/fuzz.h"

static void check_kernel(const struct manifest *manifest, const struct manifest_kernel *kernel) {
    MUST(manifest_find_kernel(manifest, kernel->name) == kernel &&
         kernel->argument_size <= MANIFEST_MAX_ARGUMENT_BYTES);
    for (size_t i = 0; i < kernel->parameter_count; i++)
        MUST((uint64_t)kernel->parameters[i].offset + kernel->parameters[i].size <= kernel->argument_size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct manifest first, second;
    if (manifest_read((const char *)data, size, &first) != GPU_SUCCESS) return 0;
    for (size_t i = 0; i < first.kernel_count; i++) check_kernel(&first, &first.kernels[i]);
    struct text once = {0}, twice = {0};
    manifest_write(&first, &once);
    MUST(manifest_read(once.data, once.length, &second) == GPU_SUCCESS);
    manifest_write(&second, &twice);
    MUST(strcmp(once.data, twice.data) == 0);
    manifest_free(&first);
    manifest_free(&second);
    text_free(&once);
    text_free(&twice);
    return 0;
}
