// The index of a SPIR-V module, and the extraction of a kernel from it.
#include "host/vulkan/pipelines/extract.h"
#include "test/fuzz/fuzz.h"

static void try_extraction(const struct module_index *index, uint32_t choices) {
    struct extraction extraction = {
        .kernel = "k", .features = choices, .native_routines = choices, .promised_fmas = choices};
    struct text out = {0};
    if (extract_kernel(index, &extraction, &out) == GPU_SUCCESS) {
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
    struct module_index index;
    if (index_read(&module, &index) == GPU_SUCCESS) {
        try_extraction(&index, 0);
        try_extraction(&index, UINT32_MAX);
    }
    index_free(&index);
    free(module.words);
    return 0;
}
