// Lays out the module's literals and variables as one block, which the host places and relocates.
#include "compiler/spirv/lowering/stages.h"

#include <inttypes.h>
#include <stdlib.h>

/// A variable keeps its offset as its section, after this prefix, so that it survives the cloning of the module.
#define DATA_SECTION_PREFIX "cgpu.data."

uint64_t data_offset_of(LLVMValueRef global) {
    return strtoull(LLVMGetSection(global) + strlen(DATA_SECTION_PREFIX), NULL, 10);
}

void place_data(struct job *job) {
    struct manifest *manifest = job->manifest;
    uint64_t end = 0;
    FOR_EACH_GLOBAL(global, job->module) {
        if (ir_is_shared(global)) continue;
        uint64_t offset = round_up(end, alignment_of_variable(global));
        end = offset + ir_size_of(job->module, LLVMGlobalGetValueType(global));
        LLVMSetSection(global, format_text(DATA_SECTION_PREFIX "%" PRIu64, offset));
    }
    for (size_t i = 0; i < manifest->global_count; i++) {
        LLVMValueRef global = LLVMGetNamedGlobal(job->module, manifest->globals[i].name);
        if (global && !ir_is_shared(global)) manifest->globals[i].offset = data_offset_of(global);
    }
}
