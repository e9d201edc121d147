// Optimizes the whole module, and then makes every call direct.
#include "compiler/passes/lowering.h"
#include "compiler/spirv/lowering/stages.h"

static void set_options(void) {
    // The cost model multiplies these by 11. Calls that are left get a second look, one kernel at a time.
    ir_set_llvm_option("-inline-threshold=20");
    ir_set_llvm_option("-inlinehint-threshold=30");
    // Drivers unroll what suits their hardware, and take their time over every copy.
    ir_set_llvm_option("-unroll-runtime=false");
    ir_set_llvm_option("-unroll-allow-partial=false");
    // Vectors are taken apart later, and the vectorizer's own intrinsics could not be. Misaligned ones are slow.
    ir_set_llvm_option("-vectorize-loops=false");
    ir_set_llvm_option("-vectorize-slp=false");
    ir_set_llvm_option("-enable-early-exit-vectorization=false");
    // The closed form of a loop's sum needs odd, wide integers.
    ir_set_llvm_option("-replexitval=never");
}

static bool calls_through_pointers(LLVMModuleRef module) {
    FOR_EACH_IN_MODULE(instruction, module)
        if (ir_is_indirect_call(instruction)) return true;
    return false;
}

void refuse_system_scope(LLVMModuleRef module) {
    FOR_EACH_IN_MODULE(instruction, module)
        if (LLVMIsAtomic(instruction) && LLVMGetAtomicSyncScopeID(instruction) == ir_scope(SYSTEM_SCOPE))
            ir_fatal(instruction,
                     "vulkan has no atomics of the system's scope: use the device's, or leave vulkan out of --target");
}

void prepare_for_optimizer(LLVMModuleRef module) {
    set_options();
    describe_builtins(module);
    keep_support_functions(module);
    if (calls_through_pointers(module))
        LLVMSetLinkage(LLVMGetNamedFunction(module, SPIRV_BAD_CALL), LLVMExternalLinkage);
}

void optimize_module(struct job *job) {
    LLVMModuleRef module = job->module;
    // At -O0 this leaves the user's functions alone, and still spares the driver an unoptimized library.
    run_gpu_passes(module, job->optimization == 3 ? "globaldce,default<O3>" : "globaldce,default<O2>");

    remove_empty_assembly(module, false);
    drop_nan_payloads(module);
    LLVMValueRef bad_call = LLVMGetNamedFunction(module, SPIRV_BAD_CALL);
    make_calls_direct(module, bad_call);
    if (bad_call) LLVMSetLinkage(bad_call, LLVMInternalLinkage);
    FOR_EACH_IN_MODULE(call, module) // inline_calls decides for each function, and not for each call.
        if (LLVMIsACallInst(call))
            LLVMRemoveCallSiteEnumAttribute(call, LLVMAttributeFunctionIndex, ir_attribute_kind("noinline"));
    FOR_EACH_FUNCTION(function, module) {
        if (!ir_has_attribute(function, "optnone")) continue;
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
    }
    run_gpu_passes(module, job->optimization ? "globaldce" : "function(sroa,early-cse,simplifycfg),globaldce");
}
