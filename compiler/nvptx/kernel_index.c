// A failure's report names the running kernel by its index. That is a constant wherever only one kernel reaches the
// code, so this is best done after inlining. Other code reads a shared variable, which each such kernel sets first.
#include "compiler/ir/builder.h"
#include "compiler/nvptx/nvptx.h"

static void fold_kernel_index(struct job *job, LLVMValueRef function, size_t kernel) {
    LLVMValueRef query = LLVMGetNamedFunction(job->module, SYMBOL_KERNEL_INDEX);
    FOR_EACH_INSTRUCTION(instruction, function)
        if (ir_callee(instruction) == query) ir_replace(instruction, ir_i32((uint32_t)kernel));
}

void nvptx_lower_kernel_index(struct job *job) {
    LLVMValueRef query = LLVMGetNamedFunction(job->module, SYMBOL_KERNEL_INDEX), variable = NULL;
    if (!query) return;
    for_each_owned_function(job, fold_kernel_index);
    if (LLVMGetFirstUse(query)) {
        variable = LLVMAddGlobalInAddressSpace(job->module, ir_integer_type(32), "__cgpu_running_kernel", NVPTX_SHARED);
        LLVMSetInitializer(variable, LLVMGetUndef(ir_integer_type(32)));
        LLVMSetLinkage(variable, LLVMInternalLinkage);
        LLVMSetAlignment(variable, sizeof(uint32_t));
    }
    // Every thread stores the same value before it reads, so no barrier is needed.
    for (size_t i = 0; variable && i < job->manifest->kernel_count; i++) {
        struct value_set reached = ir_reachable(kernel_function(job, i));
        if (value_set_find(&reached, query) >= 0) {
            insert_at_entry(kernel_function(job, i));
            LLVMBuildStore(builder(), ir_i32((uint32_t)i), variable);
        }
        value_set_free(&reached);
    }
    FOR_EACH_USE(use, query) {
        insert_before(LLVMGetUser(use));
        ir_replace(LLVMGetUser(use), LLVMBuildLoad2(builder(), ir_integer_type(32), variable, ""));
    }
    LLVMDeleteFunction(query);
}
