// How much shared and private memory each kernel needs.
#include "compiler/passes/lowering.h"

static uint64_t end_after(uint64_t end, uint64_t size, uint64_t alignment) {
    return (alignment ? round_up(end, alignment) : end) + size;
}

uint64_t frame_size(LLVMValueRef function) {
    enum { CALL_OVERHEAD = 128 };
    LLVMModuleRef module = LLVMGetGlobalParent(function);
    uint64_t size = 0;
    FOR_EACH_INSTRUCTION(instruction, function) {
        if (LLVMIsAAllocaInst(instruction)) {
            uint64_t count = LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 0));
            size = end_after(size, count * ir_size_of(module, LLVMGetAllocatedType(instruction)),
                             LLVMGetAlignment(instruction));
        }
    }
    if (LLVMIsDeclaration(function) || !ir_is_local(function)) return size;
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (ir_byval_type(function, i)) size += ir_size_of(module, ir_byval_type(function, i));
    return size + CALL_OVERHEAD;
}

void measure_kernels(struct job *job, unsigned shared_address_space) {
    for (size_t i = 0; i < job->manifest->kernel_count; i++) {
        struct manifest_kernel *kernel = &job->manifest->kernels[i];
        struct value_set reached = ir_reachable(kernel_function(job, i));
        uint64_t shared = 0, private = 0;
        for (size_t j = 0; j < reached.count; j++) {
            LLVMValueRef value = reached.items[j];
            if (LLVMIsAFunction(value))
                private += frame_size(value);
            else if (ir_is_shared(value) ||
                     (shared_address_space && LLVMGetPointerAddressSpace(LLVMTypeOf(value)) == shared_address_space))
                shared =
                    end_after(shared, ir_size_of(job->module, LLVMGlobalGetValueType(value)), LLVMGetAlignment(value));
        }
        if (shared > INT32_MAX || private > INT32_MAX)
            fatal_at(definition_site(kernel->name), "the kernel '%s' has more than 2 GiB of %s variables", kernel->name,
                     shared > INT32_MAX ? "shared" : "local");
        kernel->shared_size = (uint32_t)shared;
        kernel->private_size = (uint32_t)private;
        value_set_free(&reached);
    }
}

void limit_shared_memory(struct job *job, unsigned address_space, uint32_t limit, const char *vendor,
                         const char *advice) {
    measure_kernels(job, address_space);
    for (size_t i = 0; i < job->manifest->kernel_count; i++) {
        const struct manifest_kernel *kernel = &job->manifest->kernels[i];
        if (kernel->shared_size > limit)
            fatal_at(definition_site(kernel->name),
                     "the kernel '%s' has %u bytes of GPU_SHARED variables, and %s allows %u%s", kernel->name,
                     kernel->shared_size, vendor, limit, advice);
    }
}
