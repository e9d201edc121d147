// Gives floating-point arithmetic C's results, where Vulkan's own would be looser or would need another feature.
#include "compiler/passes/lowering.h"
#include "compiler/spirv/lowering/stages.h"

enum { MAX_OPERANDS = 3, QUICK_DIVISION = LLVMFastMathApproxFunc | LLVMFastMathAllowReciprocal };

/// Whether the instruction does arithmetic on, or gives, a type that `matches`.
static bool computes_with(LLVMValueRef instruction, bool (*matches)(LLVMTypeRef)) {
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMCall:
        if (!LLVMGetIntrinsicID(ir_callee(instruction)) || !LLVMGetNumArgOperands(instruction) ||
            changes_sign_only(instruction) || is_intrinsic(instruction, "copysign") ||
            is_intrinsic(instruction, "is.fpclass"))
            return false;
        break;
    case LLVMFAdd:
    case LLVMFSub:
    case LLVMFMul:
    case LLVMFDiv:
    case LLVMFCmp:
    case LLVMFPExt:
    case LLVMFPTrunc:
    case LLVMFPToSI:
    case LLVMFPToUI:
    case LLVMSIToFP:
    case LLVMUIToFP: break;
    default: return false;
    }
    return matches(LLVMTypeOf(instruction)) || matches(LLVMTypeOf(LLVMGetOperand(instruction, 0)));
}

static LLVMTypeRef float_type(void) { return LLVMFloatTypeInContext(ir_context()); }

static LLVMValueRef widen(LLVMValueRef value) {
    if (!is_short_real(LLVMTypeOf(value))) return value;
    LLVMValueRef bits = build_resize(build_bits(value), WORD_BITS);
    bits = kind_of(value) == LLVMHalfTypeKind ? build_routine(SPIRV_WIDEN16, word_type(), &bits, 1)
                                              : BUILD_CALL(SPIRV_WIDEN_BFLOAT, word_type(), bits);
    return build_from_bits(bits, float_type());
}

static LLVMValueRef narrow(LLVMValueRef value, LLVMTypeRef type) {
    LLVMValueRef bits = build_bits(value);
    if (is_double(LLVMTypeOf(value))) bits = BUILD_CALL(SPIRV_ODD_FROM_DOUBLE, word_type(), bits);
    bits = LLVMGetTypeKind(type) == LLVMHalfTypeKind ? build_routine(SPIRV_NARROW16, word_type(), &bits, 1)
                                                     : BUILD_CALL(SPIRV_NARROW_BFLOAT, word_type(), bits);
    return build_from_bits(bits, type);
}

/// Floats have over twice the digits, so a second rounding does no harm. Only a fused multiply-add needs more.
static LLVMValueRef compute_wider(struct unit *unit, LLVMValueRef instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    LLVMValueRef operands[MAX_OPERANDS] = {0};
    unsigned count = (unsigned)LLVMGetNumOperands(instruction) - (opcode == LLVMCall);
    for (unsigned i = 0; i < count && i < MAX_OPERANDS; i++) operands[i] = widen(LLVMGetOperand(instruction, i));
    switch (opcode) {
    case LLVMFCmp: return LLVMBuildFCmp(builder(), LLVMGetFCmpPredicate(instruction), operands[0], operands[1], "");
    case LLVMFPTrunc: return operands[0];
    case LLVMFPExt:
    case LLVMFPToSI:
    case LLVMFPToUI: return LLVMBuildCast(builder(), opcode, operands[0], LLVMTypeOf(instruction), "");
    case LLVMSIToFP:
    case LLVMUIToFP: {
        LLVMValueRef integer = (opcode == LLVMSIToFP ? build_resize_signed : build_resize)(operands[0], 64);
        return BUILD_CALL(SPIRV_ODD_FROM_INTEGER, word_type(), integer, ir_i32(opcode == LLVMSIToFP));
    }
    case LLVMCall: break;
    default: return build(opcode, operands[0], operands[1]);
    }
    if (!is_short_real(LLVMTypeOf(instruction)) || count > MAX_OPERANDS)
        ir_fatal(instruction, "%s cannot be built for vulkan", ir_name(ir_callee(instruction)));
    if (is_intrinsic(instruction, "fma")) {
        unit->has_doubles = true;
        for (unsigned i = 0; i < count; i++)
            operands[i] = LLVMBuildFPExt(builder(), operands[i], LLVMDoubleTypeInContext(ir_context()), "");
        return build(LLVMFAdd, build(LLVMFMul, operands[0], operands[1]), operands[2]);
    }
    size_t length;
    return build_intrinsic(LLVMIntrinsicGetName(LLVMGetIntrinsicID(ir_callee(instruction)), &length), operands, count);
}

static void lower_short(struct unit *unit, LLVMValueRef instruction) {
    insert_before(instruction);
    LLVMTypeRef type = LLVMTypeOf(instruction);
    LLVMValueRef result = compute_wider(unit, instruction);
    ir_replace(instruction, is_short_real(type) ? narrow(result, type) : result);
}

/// `single` is followed by its form for doubles.
static void call_routine(LLVMValueRef instruction, enum spirv_routine single, unsigned count,
                         LLVMFastMathFlags excuses) {
    if (LLVMGetFastMathFlags(instruction) & excuses) return;
    insert_before(instruction);
    LLVMValueRef operands[MAX_OPERANDS];
    for (unsigned i = 0; i < count; i++) operands[i] = build_bits(LLVMGetOperand(instruction, i));
    LLVMTypeRef type = LLVMTypeOf(instruction);
    ir_replace(
        instruction,
        build_from_bits(build_routine(single + is_double(type), LLVMTypeOf(operands[0]), operands, count), type));
}

/// Whether this is the exact `1 / sqrtf(x)`.
static bool inverts_root(LLVMValueRef instruction) {
    if (LLVMGetInstructionOpcode(instruction) != LLVMFDiv || LLVMGetFastMathFlags(instruction) & QUICK_DIVISION)
        return false;
    LLVMValueRef divisor = LLVMGetOperand(instruction, 1);
    return LLVMGetOperand(instruction, 0) == LLVMConstReal(float_type(), 1) && LLVMIsAInstruction(divisor) &&
           is_intrinsic(divisor, "sqrt");
}

static void invert_root(LLVMValueRef division) {
    insert_before(division);
    LLVMValueRef bits = BUILD_CALL(SPIRV_INVERT_ROOT, word_type(), build_bits(LLVMGetOperand(division, 1)));
    ir_replace(division, build_from_bits(bits, float_type()));
}

void find_doubles(struct unit *unit) {
    FOR_EACH_IN_MODULE(instruction, unit->module)
        unit->has_doubles |= computes_with(instruction, is_double) || routine_of(instruction) == SPIRV_ATOMIC_ADD64;
}

void lower_reals(struct unit *unit) {
    find_doubles(unit);
    FOR_EACH_IN_MODULE(instruction, unit->module) {
        if (computes_with(instruction, is_short_real))
            lower_short(unit, instruction);
        else if (inverts_root(instruction))
            invert_root(instruction);
    }
    inline_support_functions(unit->module);
    FOR_EACH_IN_MODULE(instruction, unit->module) {
        LLVMTypeRef type = LLVMTypeOf(instruction);
        // NVIDIA's driver gives OpFNegate an instruction of its own, but folds a flip of the sign bit into its user.
        if (changes_sign_only(instruction) &&
            (LLVMGetInstructionOpcode(instruction) == LLVMFNeg || is_short_real(type) ||
             (is_double(type) && !unit->has_doubles) || exposes_bits(instruction)))
            change_sign_by_bits(instruction);
        else if (LLVMGetInstructionOpcode(instruction) == LLVMFDiv)
            call_routine(instruction, SPIRV_DIVIDE32, 2, QUICK_DIVISION);
        else if (is_intrinsic(instruction, "sqrt"))
            call_routine(instruction, SPIRV_SQRT32, 1, LLVMFastMathApproxFunc);
        else if (is_intrinsic(instruction, "fma"))
            call_routine(instruction, SPIRV_FMA32, 3, LLVMFastMathAllowReassoc);
    }
}
