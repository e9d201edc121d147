// Optimizes the whole module, and then makes every call direct.
#include "compiler/passes/lowering.h"
#include "compiler/spirv/lowering/stages.h"

/// Functions are numbered in steps that keep the alignment that the optimizer may have assumed.
enum { FUNCTION_ALIGNMENT = 16 };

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

static LLVMValueRef address_of_function(size_t index) {
    return LLVMConstIntToPtr(ir_i64((index + 1) * FUNCTION_ALIGNMENT), ir_pointer_type(0));
}

/// Replaces a call through a pointer with a switch over the functions of its type.
static void make_direct(LLVMValueRef call, const struct value_set *targets, LLVMValueRef bad_call) {
    split_block_before(call);
    LLVMBasicBlockRef unknown = new_block();
    LLVMValueRef choice =
        LLVMBuildSwitch(builder(), build_resize(build_bits(LLVMGetCalledValue(call)), WORD_BITS), unknown, 0);
    LLVMPositionBuilderAtEnd(builder(), unknown);
    LLVMSetInstructionCallConv(LLVMBuildCall2(builder(), LLVMGlobalGetValueType(bad_call), bad_call, NULL, 0, ""),
                               LLVMGetFunctionCallConv(bad_call));
    LLVMBuildUnreachable(builder());

    insert_before(call);
    LLVMValueRef result = LLVMGetFirstUse(call) ? build_phi_before(call, LLVMTypeOf(call)) : NULL;
    for (size_t i = 0; i < targets->count; i++) {
        if (LLVMGlobalGetValueType(targets->items[i]) != LLVMGetCalledFunctionType(call)) continue;
        LLVMBasicBlockRef block = new_block();
        LLVMAddCase(choice, ir_i32((uint32_t)(i + 1) * FUNCTION_ALIGNMENT), block);
        LLVMPositionBuilderAtEnd(builder(), block);
        LLVMValueRef direct = LLVMInstructionClone(call);
        LLVMSetOperand(direct, (unsigned)LLVMGetNumOperands(direct) - 1, targets->items[i]);
        LLVMInsertIntoBuilder(builder(), direct);
        jump_to(call);
        if (result) add_incoming(result, direct, block);
    }
    ir_replace(call, result);
}

static void make_calls_direct(LLVMModuleRef module, LLVMValueRef bad_call) {
    struct value_set targets = {0}, calls = {0};
    FOR_EACH_FUNCTION(function, module)
        if (ir_is_address_taken(function)) value_set_add(&targets, function);
    FOR_EACH_IN_MODULE(instruction, module) {
        if (ir_is_indirect_call(instruction))
            value_set_add(&calls, instruction);
        else
            ir_check_call(instruction); // Optimizing may have found a pointer's one target.
    }
    for (size_t i = 0; i < calls.count; i++) make_direct(calls.items[i], &targets, bad_call);
    for (size_t i = 0; i < targets.count; i++) ir_replace_address(targets.items[i], address_of_function(i));
    value_set_free(&targets);
    value_set_free(&calls);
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
    FOR_EACH_FUNCTION(function, module) {
        if (!ir_attribute(function, LLVMAttributeFunctionIndex, "optnone")) continue;
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
    }
    run_gpu_passes(module, job->optimization ? "globaldce" : "function(sroa,early-cse,simplifycfg),globaldce");
}
