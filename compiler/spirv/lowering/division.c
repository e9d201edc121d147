// NVIDIA's driver goes through floats twice in each division of words. With a reciprocal as an integer, only the first
// division by each divisor does:
//
//     a / n, b % n      ->      r = reciprocal(n), quotient(a, n, r), remainder(b, n, r)
#include "common/device_symbols.h"
#include "compiler/ir/flow.h"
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

/// Whether the divisor serves in each turn of a loop, or in another division.
static bool is_shared(const struct flow *flow, LLVMValueRef divisor, LLVMValueRef division) {
    int node = flow_node_of(flow, division), source = LLVMIsAInstruction(divisor) ? flow_node_of(flow, divisor) : 0;
    if (node == NONE) return false;
    if (!flow_in_loop(flow, source, flow->nodes[node].loop)) return true;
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

static LLVMValueRef magnitude_of(LLVMValueRef value, bool is_signed) {
    return is_signed ? build_intrinsic("llvm.abs", (LLVMValueRef[]){value, LLVMConstNull(ir_integer_type(1))}, 2)
                     : value;
}

/// Drivers do not hoist it, so it follows the divisor, and serves all the divisions of one signedness.
static LLVMValueRef reciprocal_of(LLVMValueRef divisor, bool is_signed, struct value_set *magnitudes) {
    FOR_EACH_USE(use, divisor) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!is_signed && ir_calls(user, SPIRV_RECIPROCAL)) return user;
        if (is_signed && value_set_find(magnitudes, user) >= 0) return LLVMGetNextInstruction(user);
    }
    insert_after(divisor);
    LLVMValueRef size = magnitude_of(divisor, is_signed);
    if (is_signed) value_set_add(magnitudes, size);
    return BUILD_CALL(SPIRV_RECIPROCAL, word_type(), size);
}

static void use_reciprocal(LLVMValueRef division, struct value_set *magnitudes) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(division);
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem, is_quotient = opcode == LLVMUDiv || opcode == LLVMSDiv;
    LLVMValueRef dividend = LLVMGetOperand(division, 0), divisor = LLVMGetOperand(division, 1);
    LLVMValueRef reciprocal = reciprocal_of(divisor, is_signed, magnitudes), size = LLVMGetOperand(reciprocal, 0);
    insert_before(division);
    LLVMValueRef result = BUILD_CALL(is_quotient ? SPIRV_QUOTIENT : SPIRV_REMAINDER, word_type(),
                                     magnitude_of(dividend, is_signed), size, reciprocal);
    if (is_signed)
        result = with_sign(
            result, build_with(LLVMAShr, is_quotient ? build(LLVMXor, dividend, divisor) : dividend, WORD_BITS - 1));
    ir_replace(division, result);
}

static void find_divisions(LLVMValueRef function, struct value_set *divisions) {
    struct flow flow = flow_of(function);
    FOR_EACH_INSTRUCTION(instruction, function) {
        if (!is_word_division(instruction)) continue;
        LLVMValueRef divisor = LLVMGetOperand(instruction, 1);
        if (!is_specialized(divisor, 0) && is_shared(&flow, divisor, instruction))
            value_set_add(divisions, instruction);
    }
    flow_free(&flow);
}

void share_reciprocals(struct unit *unit) {
    struct value_set divisions = {0}, magnitudes = {0};
    FOR_EACH_FUNCTION(function, unit->module)
        if (!LLVMIsDeclaration(function)) find_divisions(function, &divisions);
    for (size_t i = 0; i < divisions.count; i++) use_reciprocal(divisions.items[i], &magnitudes);
    if (divisions.count) inline_support_functions(unit->module);
    value_set_free(&magnitudes);
    value_set_free(&divisions);
}
