#include "compiler/ir/builder.h"
#include "compiler/nvptx/nvptx.h"

#include <llvm-c/DebugInfo.h>

static unsigned pointer_index(LLVMValueRef atomic) { return LLVMIsAStoreInst(atomic) ? 1 : 0; }

static void add_fence(LLVMValueRef before, LLVMAtomicOrdering ordering, unsigned scope) {
    insert_before(before);
    LLVMBuildFenceSyncScope(builder(), ordering, scope, "");
}

static void replace_ordering_with_fences(LLVMValueRef atomic) {
    bool is_exchange = LLVMIsAAtomicCmpXchgInst(atomic);
    LLVMAtomicOrdering ordering = is_exchange ? LLVMGetCmpXchgSuccessOrdering(atomic) : LLVMGetOrdering(atomic);
    bool acquires = ordering == LLVMAtomicOrderingAcquire || ordering >= LLVMAtomicOrderingAcquireRelease ||
                    (is_exchange && LLVMGetCmpXchgFailureOrdering(atomic) != LLVMAtomicOrderingMonotonic);
    unsigned scope = LLVMGetAtomicSyncScopeID(atomic);
    if (ordering >= LLVMAtomicOrderingRelease)
        add_fence(atomic,
                  ordering == LLVMAtomicOrderingSequentiallyConsistent ? ordering : LLVMAtomicOrderingAcquireRelease,
                  scope);
    if (acquires) add_fence(LLVMGetNextInstruction(atomic), LLVMAtomicOrderingAcquireRelease, scope);
    if (is_exchange) {
        LLVMSetCmpXchgSuccessOrdering(atomic, LLVMAtomicOrderingMonotonic);
        LLVMSetCmpXchgFailureOrdering(atomic, LLVMAtomicOrderingMonotonic);
    } else {
        LLVMSetOrdering(atomic, LLVMAtomicOrderingMonotonic);
    }
}

/// `seen` holds the phis and selects that are being looked through.
static bool may_be_private(LLVMValueRef pointer, struct value_set *seen) {
    LLVMValueRef base = ir_base_of(pointer);
    if (LLVMIsAConstant(base)) return false;
    if (LLVMIsAArgument(base)) {
        LLVMValueRef function = LLVMGetParamParent(base);
        for (unsigned i = 0; i < LLVMCountParams(function); i++)
            if (LLVMGetParam(function, i) == base && ir_byval_type(function, i)) return true;
        return LLVMGetFunctionCallConv(function) != LLVMPTXKernelCallConv;
    }
    if (!LLVMIsAPHINode(base) && !LLVMIsASelectInst(base)) return true;
    if (!value_set_add(seen, base)) return false;
    for (int i = LLVMIsASelectInst(base) ? 1 : 0; i < LLVMGetNumOperands(base); i++)
        if (may_be_private(LLVMGetOperand(base, i), seen)) return true;
    return false;
}

/// Appends a copy of `atomic` that works on the parameters of `function`, and returns its result.
static void return_copy(LLVMValueRef atomic, LLVMValueRef function, LLVMBasicBlockRef block) {
    LLVMValueRef copy = LLVMInstructionClone(atomic);
    for (unsigned i = 0; i < LLVMCountParams(function); i++) LLVMSetOperand(copy, i, LLVMGetParam(function, i));
    insert_at_end(block);
    LLVMInsertIntoBuilder(builder(), copy);
    LLVMInstructionSetDebugLoc(copy, NULL);
    LLVMBuildRet(builder(), LLVMIsAStoreInst(atomic) ? NULL : copy);
}

static LLVMValueRef add_inlined_function(LLVMValueRef atomic) {
    LLVMTypeRef types[3];
    unsigned count = (unsigned)LLVMGetNumOperands(atomic);
    for (unsigned i = 0; i < count; i++) types[i] = LLVMTypeOf(LLVMGetOperand(atomic, i));
    LLVMValueRef function = ir_add_function(LLVMGetGlobalParent(ir_function_of(atomic)), "__cgpu_atomic",
                                            LLVMFunctionType(LLVMTypeOf(atomic), types, count, false));
    ir_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    return function;
}

static LLVMValueRef call_like(LLVMValueRef function, LLVMValueRef atomic) {
    LLVMValueRef operands[3];
    for (int i = 0; i < LLVMGetNumOperands(atomic); i++) operands[i] = LLVMGetOperand(atomic, i);
    return build_call_of(function, operands);
}

/// The C API cannot split a block, so the choice is made in a new function, which is then inlined.
static void branch_on_private(LLVMValueRef atomic) {
    LLVMValueRef plain = add_inlined_function(atomic), choice = add_inlined_function(atomic), parameters[3];
    return_copy(atomic, plain, LLVMGetFirstBasicBlock(plain));
    ir_run_function_passes(plain, "lower-atomic");

    LLVMBasicBlockRef if_private = ir_add_block(choice), otherwise = ir_add_block(choice);
    LLVMGetParams(choice, parameters);
    insert_at_end(LLVMGetFirstBasicBlock(choice));
    LLVMValueRef is_private =
        BUILD_CALL("llvm.nvvm.isspacep.local", ir_integer_type(1), parameters[pointer_index(atomic)]);
    LLVMBuildCondBr(builder(), is_private, if_private, otherwise);
    insert_at_end(if_private);
    LLVMValueRef result = build_call_of(plain, parameters);
    LLVMBuildRet(builder(), LLVMIsAStoreInst(atomic) ? NULL : result);
    return_copy(atomic, choice, otherwise);
    insert_before(atomic);
    ir_replace(atomic, call_like(choice, atomic));
}

/// The back end drops the scope of each operation that PTX has an instruction for. It keeps that of the loops that it
/// makes for the rest.
static void spell_out_system_scope(LLVMValueRef atomic) {
    static const char *const forms[] = {
        [LLVMAtomicRMWBinOpXchg] = "exch.b", [LLVMAtomicRMWBinOpAdd] = "add.u", [LLVMAtomicRMWBinOpSub] = "add.u",
        [LLVMAtomicRMWBinOpAnd] = "and.b",   [LLVMAtomicRMWBinOpOr] = "or.b",   [LLVMAtomicRMWBinOpXor] = "xor.b",
        [LLVMAtomicRMWBinOpMax] = "max.s",   [LLVMAtomicRMWBinOpMin] = "min.s", [LLVMAtomicRMWBinOpUMax] = "max.u",
        [LLVMAtomicRMWBinOpUMin] = "min.u",  [LLVMAtomicRMWBinOpFAdd] = "add.f"};
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(atomic);
    unsigned bits = (unsigned)scalar_bits(atomic);
    if (operation == LLVMAtomicRMWBinOpNand || operation == LLVMAtomicRMWBinOpFSub) return;
    if (operation >= COUNT_OF(forms) || bits < WORD_BITS)
        ir_fatal(atomic, "on cuda, an atomic of the system's scope needs a plain operation on 32 or 64 bits");
    insert_before(atomic);
    LLVMValueRef value = build_bits(LLVMGetOperand(atomic, 1));
    LLVMValueRef operands[] = {LLVMBuildPointerCast(builder(), LLVMGetOperand(atomic, 0), ir_pointer_type(0), ""),
                               operation == LLVMAtomicRMWBinOpSub ? LLVMBuildNeg(builder(), value, "") : value};
    const char *text = format_text("atom.relaxed.sys.%s%u $0, [$1], $2;", forms[operation], bits);
    const char *constraints = bits == WORD_BITS ? "=r,l,r,~{memory}" : "=l,l,l,~{memory}";
    LLVMValueRef old = build_assembly(LLVMTypeOf(value), text, constraints, operands, COUNT_OF(operands));
    ir_replace(atomic, build_from_bits(old, LLVMTypeOf(atomic)));
}

void nvptx_lower_atomics(LLVMModuleRef module) {
    struct value_set atomics = {0};
    FOR_EACH_FUNCTION(function, module)
        FOR_EACH_INSTRUCTION(instruction, function)
            if (LLVMIsAtomic(instruction)) value_set_add(&atomics, instruction);
    for (size_t i = 0; i < atomics.count; i++) {
        LLVMValueRef atomic = atomics.items[i];
        // atomic_signal_fence only binds the optimizer, which has finished, and the back end has no form for it.
        if (LLVMIsAFenceInst(atomic) && LLVMIsAtomicSingleThread(atomic)) {
            LLVMInstructionEraseFromParent(atomic);
            continue;
        }
        unsigned scope = LLVMGetAtomicSyncScopeID(atomic);
        if (scope == ir_scope("")) LLVMSetAtomicSyncScopeID(atomic, ir_scope("device"));
        if (scope == ir_scope(SYSTEM_SCOPE)) LLVMSetAtomicSyncScopeID(atomic, ir_scope(""));
        if (LLVMIsAFenceInst(atomic)) continue;
        if (LLVMIsAAtomicRMWInst(atomic) || LLVMIsAAtomicCmpXchgInst(atomic)) replace_ordering_with_fences(atomic);
        struct value_set seen = {0};
        LLVMValueRef pointer = LLVMGetOperand(atomic, pointer_index(atomic));
        if (LLVMTypeOf(pointer) == ir_pointer_type(0) && may_be_private(pointer, &seen)) branch_on_private(atomic);
        value_set_free(&seen);
    }
    if (atomics.count) ir_run_passes(module, "always-inline", NULL, false);
    value_set_free(&atomics);
    FOR_EACH_IN_MODULE(atomic, module)
        if (LLVMIsAAtomicRMWInst(atomic) && LLVMGetAtomicSyncScopeID(atomic) == ir_scope(""))
            spell_out_system_scope(atomic);
}
