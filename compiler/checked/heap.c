#include "compiler/checked/checked.h"

static const struct {
    const char *plain, *guarded;
} functions[] = {
    {"malloc", GUARDED_MALLOC},
    {"aligned_alloc", GUARDED_ALIGNED_ALLOC},
    {"free", GUARDED_FREE},
    {"realloc", GUARDED_REALLOC},
};

void guard_heap(struct job *job) {
    if (!job->manifest->checked || job->own_heap.count) return;
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        LLVMValueRef plain = LLVMGetNamedFunction(job->module, functions[i].plain);
        LLVMValueRef guarded = LLVMGetNamedFunction(job->module, functions[i].guarded);
        if (!plain) continue;
        LLVMReplaceAllUsesWith(plain, guarded);
        FOR_EACH_INSTRUCTION(call, guarded)
            if (ir_callee(call) == guarded) LLVMSetOperand(call, (unsigned)LLVMGetNumOperands(call) - 1, plain);
    }
}
