#include "host/vulkan/pipelines/branch_stack.h"

#include "host/vulkan/api.h"

#include <stdlib.h>

enum {
    STACK_ENTRIES = 256,    ///< The fewest that a core has.
    MOST_WAVE_ENTRIES = 64, ///< A wave needs no more, since each entry parks a lane.
    /// A construct may park lanes at its `else` or its next turn, and at its end.
    CONSTRUCT_ENTRIES = 2,
    /// For the branches that the driver makes of atomics, warp calls and wide divisions.
    DRIVER_ENTRIES = 2,
};

/// Raises each function's item in `entries` to what it needs with its callees, as far as theirs are known. Returns
/// whether any rose. cgpu-cc puts a construct's blocks between its header and its merge block.
static bool raise_entries(struct spirv code, uint8_t *entries, bool *is_merge) {
    uint32_t bound = code.words[SPIRV_BOUND_WORD], function = 0, depth = 0;
    bool has_risen = false;
    FOR_EACH_INSTRUCTION(instruction, &code) {
        uint32_t opcode = spirv_opcode(instruction), inner = 0;
        uint32_t id = spirv_word(instruction, opcode == OP_FUNCTION_CALL ? 3 : opcode == OP_FUNCTION ? 2 : 1);
        if (id >= bound) continue;
        if (opcode == OP_FUNCTION) function = id;
        if (opcode == OP_FUNCTION_CALL) inner = entries[id];
        if (opcode == OP_LABEL && is_merge[id] && depth) depth--;
        if (opcode == OP_LOOP_MERGE || opcode == OP_SELECTION_MERGE) {
            is_merge[id] = true;
            depth++;
        }
        uint8_t needed = (uint8_t)smaller((uint64_t)depth * CONSTRUCT_ENTRIES + inner, MOST_WAVE_ENTRIES);
        has_risen |= needed > entries[function];
        entries[function] = (uint8_t)larger(entries[function], needed);
    }
    return has_risen;
}

gpu_status branch_stack_find_most_waves(struct spirv code, uint32_t *waves) {
    uint32_t bound = code.words[SPIRV_BOUND_WORD], kernel = 0;
    bool has_barrier = false;
    FOR_EACH_INSTRUCTION(instruction, &code) {
        if (spirv_opcode(instruction) == OP_ENTRY_POINT) kernel = spirv_word(instruction, 2);
        has_barrier |= spirv_opcode(instruction) == OP_CONTROL_BARRIER;
    }
    *waves = UINT32_MAX;
    if (!has_barrier || kernel >= bound) return GPU_SUCCESS;
    uint8_t *entries = calloc(bound, sizeof *entries);
    bool *is_merge = calloc(bound, sizeof *is_merge);
    gpu_status status = entries && is_merge ? GPU_SUCCESS : fail_out_of_host_memory();
    if (entries && is_merge) {
        while (raise_entries(code, entries, is_merge)) continue;
        *waves = STACK_ENTRIES / MOST_WAVE_ENTRIES;
        while (2 * *waves * (entries[kernel] + DRIVER_ENTRIES) <= STACK_ENTRIES) *waves *= 2;
    }
    free(entries);
    free(is_merge);
    return status;
}
