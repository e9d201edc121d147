// Entry points, and what they promise about their blocks.
#include "compiler/ir/builder.h"
#include "compiler/nvptx/nvptx.h"

static void mark_kernel(struct job *job, size_t index) {
    const struct manifest_kernel *kernel = &job->manifest->kernels[index];
    LLVMValueRef function = kernel_function(job, index);
    LLVMSetFunctionCallConv(function, LLVMPTXKernelCallConv);
    if (kernel->block.x)
        ir_set_string_attribute(function, "nvvm.reqntid",
                                format_text("%u,%u,%u", kernel->block.x, kernel->block.y, kernel->block.z));
    else if (kernel->max_block_threads)
        ir_set_string_attribute(function, "nvvm.maxntid", format_text("%u", kernel->max_block_threads));
    if (job->min_blocks[index])
        ir_set_string_attribute(function, "nvvm.minctasm", format_text("%u", job->min_blocks[index]));
    struct value_set reached = ir_reachable(function);
    if (value_set_find(&reached, LLVMGetNamedFunction(job->module, SYMBOL_TARGET_STACK_EXHAUSTED)) >= 0) {
        insert_at_entry(function);
        build_call(NVPTX_MARK_STACK, ir_void_type(), NULL, 0);
    }
    value_set_free(&reached);
}

/// The size becomes a constant, and a thread's index gets a range.
static void fold_block_size(struct job *job, LLVMValueRef function, size_t kernel) {
    const char *size_prefix = "llvm.nvvm.read.ptx.sreg.ntid.", *index_prefix = "llvm.nvvm.read.ptx.sreg.tid.";
    gpu_dim3 block = job->manifest->kernels[kernel].block;
    if (!block.x) return;
    FOR_EACH_INSTRUCTION(call, function) {
        const char *name = ir_callee(call) ? ir_name(ir_callee(call)) : "";
        uint64_t lowest = 0, size = ends_with(name, "x") ? block.x : ends_with(name, "y") ? block.y : block.z;
        if (starts_with(name, size_prefix))
            ir_replace(call, ir_i32((uint32_t)size));
        else if (starts_with(name, index_prefix) && size == 1)
            ir_replace(call, ir_i32(0));
        else if (starts_with(name, index_prefix))
            LLVMAddCallSiteAttribute(
                call, LLVMAttributeReturnIndex,
                LLVMCreateConstantRangeAttribute(ir_context(), ir_attribute_kind("range"), 32, &lowest, &size));
    }
}

void nvptx_mark_kernels(struct job *job) {
    for (size_t i = 0; i < job->manifest->kernel_count; i++) mark_kernel(job, i);
}

void nvptx_fold_block_sizes(struct job *job) {
    ir_run_passes(job->module, "always-inline,globaldce", job->machine, false);
    for_each_owned_function(job, fold_block_size);
}
