// The outline of a SPIR-V module, and the cutting of a kernel out of it.
#include "host/vulkan/cut.h"
#include "test/fuzz/fuzz.h"

static void cut_kernel(const struct outline *outline, uint32_t choices) {
    struct cut cut = {.kernel = "k", .features = choices, .native_routines = choices, .promised_fmas = choices};
    struct text out = {0};
    if (cut_module(outline, &cut, &out) == GPU_SUCCESS) {
        struct spirv part = spirv_of(&out);
        FOR_EACH_INSTRUCTION(instruction, &part) {
            MUST(spirv_length(instruction) > 0 && spirv_length(instruction) <= part.words + part.count - instruction);
        }
    }
    text_free(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct spirv module;
    if (spirv_read((gpu_image){data, size}, &module) != GPU_SUCCESS) return 0;
    struct outline outline;
    if (outline_read(&module, &outline) == GPU_SUCCESS) {
        cut_kernel(&outline, 0);
        cut_kernel(&outline, UINT32_MAX);
    }
    outline_free(&outline);
    free(module.words);
    return 0;
}
