// NVIDIA's driver goes through floats twice in each division of words. With a reciprocal as an integer, only the first
// division by each divisor does:
//
//     a / n, b % n      ->      r = reciprocal(n), quotient(a, n, r), remainder(b, n, r)
#include "common/device_symbols.h"
#include "compiler/spirv/lowering/stages.h"

enum { MAX_DEPTH = 4 };

static bool is_word_division(LLVMValueRef instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    return (opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem) &&
           LLVMTypeOf(instruction) == word_type();
}

/// Whether the driver will find a constant, which it divides by better.
static bool is_specialized(LLVMValueRef value, int depth) {
    if (LLVMIsAConstant(value)) return true;
    if (!LLVMIsAInstruction(value) || depth == MAX_DEPTH) return false;
    if (builtin_of(value) == BUILTIN_CONSTANT || builtin_of(value) == BUILTIN_SUBGROUP_SIZE) return true;
    if (!LLVMIsABinaryOperator(value) && !LLVMIsASelectInst(value) && !LLVMIsAICmpInst(value) &&
        !LLVMIsAFreezeInst(value))
        return false;
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (!is_specialized(LLVMGetOperand(value, i), depth + 1)) return false;
    return true;
}

/// A divisor from another block is likely to be from outside a loop.
static bool is_shared(LLVMValueRef divisor, LLVMValueRef division) {
    if (!LLVMIsAInstruction(divisor) || LLVMGetInstructionParent(divisor) != LLVMGetInstructionParent(division))
        return true;
    FOR_EACH_USE(use, divisor) {
        LLVMValueRef user = LLVMGetUser(use);
        if (user != division && is_word_division(user) && LLVMGetOperand(user, 1) == divisor) return true;
    }
    return false;
}

/// `sign` is all ones or all zeros.
static LLVMValueRef with_sign(LLVMValueRef value, LLVMValueRef sign) {
    return build(LLVMSub, build(LLVMXor, value, sign), sign);
}

static LLVMValueRef by_reciprocal(LLVMValueRef division) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(division);
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem, is_quotient = opcode == LLVMUDiv || opcode == LLVMSDiv;
    LLVMValueRef operands[2], signs[2];
    for (unsigned i = 0; i < 2; i++) {
        operands[i] = LLVMGetOperand(division, i);
        signs[i] = is_signed ? build_with(LLVMAShr, operands[i], WORD_BITS - 1) : ir_i32(0);
        if (is_signed)
            operands[i] =
                build_intrinsic("llvm.abs", (LLVMValueRef[]){operands[i], LLVMConstNull(ir_integer_type(1))}, 2);
    }
    LLVMValueRef reciprocal = BUILD_CALL(SPIRV_RECIPROCAL, word_type(), operands[1]);
    LLVMValueRef result =
        BUILD_CALL(is_quotient ? SPIRV_QUOTIENT : SPIRV_REMAINDER, word_type(), operands[0], operands[1], reciprocal);
    return is_signed ? with_sign(result, is_quotient ? build(LLVMXor, signs[0], signs[1]) : signs[0]) : result;
}

void share_reciprocals(struct unit *unit) {
    struct value_set divisions = {0};
    FOR_EACH_IN_MODULE(instruction, unit->module) {
        if (!is_word_division(instruction)) continue;
        LLVMValueRef divisor = LLVMGetOperand(instruction, 1);
        if (!is_specialized(divisor, 0) && is_shared(divisor, instruction)) value_set_add(&divisions, instruction);
    }
    for (size_t i = 0; i < divisions.count; i++) {
        insert_before(divisions.items[i]);
        ir_replace(divisions.items[i], by_reciprocal(divisions.items[i]));
    }
    if (divisions.count) inline_support_functions(unit->module);
    value_set_free(&divisions);
}
