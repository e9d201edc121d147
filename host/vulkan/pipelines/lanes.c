#include "host/vulkan/pipelines/lanes.h"

#include "common/spirv_interface.h"

enum { BUILT_IN_THREAD_INDEX = 29, BUILT_IN_LANE = 41 };

static bool declares_lane(const uint32_t *instruction) {
    return spirv_opcode(instruction) == OP_DECORATE && spirv_word(instruction, 2) == DECORATION_BUILT_IN &&
           spirv_word(instruction, 3) == BUILT_IN_LANE;
}

gpu_status lanes_derive_from_threads(struct text *code, uint32_t warp_size) {
    const struct spirv module = spirv_of(code);
    uint32_t bound = module.words[SPIRV_BOUND_WORD], variable = 0, divisor = 0;
    struct text out = {0};
    text_append(&out, module.words, SPIRV_HEADER_WORDS * sizeof *module.words);
    FOR_EACH_INSTRUCTION(instruction, &module) {
        if (spirv_opcode(instruction) == OP_FUNCTION && !divisor) {
            divisor = bound++;
            SPIRV_EMIT(&out, OP_CONSTANT, SPIRV_ID_WORD, divisor, warp_size);
        }
        if (declares_lane(instruction)) {
            variable = instruction[1];
            SPIRV_EMIT(&out, OP_DECORATE, variable, DECORATION_BUILT_IN, BUILT_IN_THREAD_INDEX);
        } else if (variable && spirv_opcode(instruction) == OP_LOAD && spirv_word(instruction, 3) == variable) {
            uint32_t thread = bound++;
            SPIRV_EMIT(&out, OP_LOAD, SPIRV_ID_WORD, thread, variable);
            SPIRV_EMIT(&out, OP_U_MOD, SPIRV_ID_WORD, instruction[2], thread, divisor);
        } else {
            text_append(&out, instruction, spirv_length(instruction) * sizeof *instruction);
        }
    }
    text_free(code);
    *code = out;
    if (out.failed) return fail_out_of_host_memory();
    spirv_of(code).words[SPIRV_BOUND_WORD] = bound;
    return GPU_SUCCESS;
}
