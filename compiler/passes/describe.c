// What a kernel needs is the sum of what it can reach.
#include "compiler/passes/lowering.h"
#include "compiler/passes/passes.h"

#define ROW(name, service) {name, service},
static const struct {
    const char *name;
    uint32_t service;
} services[] = {SERVICE_SYMBOLS(ROW)};

static uint64_t features_of(LLVMValueRef instruction) {
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction)) {
        type = LLVMTypeOf(LLVMGetOperand(instruction, 1));
        uint64_t size = ir_size_of(LLVMGetGlobalParent(ir_function_of(instruction)), type);
        if (size > sizeof(uint64_t)) ir_fatal(instruction, "an atomic operation takes at most 8 bytes");
        if (size == sizeof(uint64_t)) return GPU_FEATURE_INT64_ATOMICS;
    }
    return is_double(ir_scalar_type(type)) ? GPU_FEATURE_FLOAT64 : 0;
}

static void add_needs(struct manifest_kernel *kernel, LLVMValueRef function) {
    for (size_t i = 0; i < COUNT_OF(services); i++)
        if (strcmp(ir_name(function), services[i].name) == 0) kernel->services |= services[i].service;
    FOR_EACH_INSTRUCTION(instruction, function) {
        if (ir_is_indirect_call(instruction)) kernel->services |= SERVICE_STACK;
        kernel->features |= features_of(instruction);
    }
}

void describe_kernels(struct job *job) {
    for (size_t i = 0; i < job->manifest->kernel_count; i++) {
        struct manifest_kernel *kernel = &job->manifest->kernels[i];
        struct value_set reached = ir_reachable(kernel_function(job, i));
        for (size_t j = 0; j < reached.count; j++)
            if (LLVMIsAFunction(reached.items[j])) add_needs(kernel, reached.items[j]);
        if (kernel->services & SERVICE_WARP) kernel->features |= GPU_FEATURE_WARP_OPERATIONS;
        if (job->takes_any_warp_size) kernel->services |= SERVICE_ANY_WARP_SIZE;
        value_set_free(&reached);
    }
    measure_kernels(job, 0);
}
