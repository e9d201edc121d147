// NVIDIA's driver simplifies a few idioms wrongly. It cannot recognize one whose constant depends on a push
// constant. Each fault has the programs that its comment names, in test/programs/cases or by their seeds.
#include "compiler/passes/lowering.h"
#include "compiler/spirv/lowering/stages.h"

static LLVMValueRef hide(LLVMValueRef constant) {
    LLVMValueRef index = ir_i32(offsetof(struct spirv_push_constants, zero) / WORD_BYTES);
    LLVMValueRef zero = build_builtin(BUILTIN_PUSH_WORD, word_type(), &index, 1);
    return build(LLVMXor, build_resize(zero, scalar_bits(constant)), constant);
}

static void hide_operand(LLVMValueRef instruction, unsigned index) {
    insert_before(instruction);
    LLVMSetOperand(instruction, index, hide(LLVMGetOperand(instruction, index)));
}

/// After a shift of unknown length, nothing is known of a value, and all of it is needed.
static void hide_result(LLVMValueRef instruction) {
    insert_after(instruction);
    LLVMValueRef shifted = build(LLVMLShr, instruction, hide(constant_like(instruction, 0)));
    LLVMReplaceAllUsesWith(instruction, shifted);
    LLVMSetOperand(shifted, 0, instruction);
}

static bool has_opcode(LLVMValueRef value, LLVMOpcode opcode) { return LLVMGetInstructionOpcode(value) == opcode; }

static bool has_user(LLVMValueRef value, LLVMOpcode opcode) {
    FOR_EACH_USE(use, value)
        if (has_opcode(LLVMGetUser(use), opcode)) return true;
    return false;
}

static bool is_compared_signed(LLVMValueRef value) {
    FOR_EACH_USE(use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAICmpInst(user) && LLVMGetICmpPredicate(user) >= LLVMIntSGT) return true;
        if (has_opcode(user, LLVMAShr) && is_compared_signed(user)) return true;
    }
    return false;
}

static void hide_shift(LLVMValueRef shift) {
    LLVMValueRef value = LLVMGetOperand(shift, 0), count = LLVMGetOperand(shift, 1);
    // shift_to_sign: a widened int, shifted by 31, becomes a product with a negative factor. The driver may also find
    // that count by unrolling a loop.
    bool may_reach_sign =
        LLVMIsAConstant(count) ? count == constant_like(count, WORD_BITS - 1) : LLVMIsASExtInst(value) != NULL;
    // signed_bit_field and `language` 1735: `x << 61 > 0` becomes `(x & 7) > 0`.
    bool is_field = LLVMIsAConstant(count) && is_compared_signed(shift);
    // six_swapped_bytes: the driver crashes on a byte swap whose top two bytes are known to be zero.
    bool ends_swap = count == constant_like(count, 40) && has_user(shift, LLVMOr);
    if (may_reach_sign || is_field || ends_swap) hide_operand(shift, 1);
}

static bool is_negation(LLVMValueRef negation, LLVMValueRef value) {
    return has_opcode(negation, LLVMSub) && LLVMIsNull(LLVMGetOperand(negation, 0)) &&
           LLVMGetOperand(negation, 1) == value && !LLVMGetNSW(negation);
}

static void hide_choice(LLVMValueRef select) {
    LLVMValueRef test = LLVMGetOperand(select, 0);
    if (!LLVMIsAICmpInst(test)) return;
    for (unsigned i = 1; i <= 2; i++) {
        LLVMValueRef arm = LLVMGetOperand(select, i), other = LLVMGetOperand(select, 3 - i);
        // least_magnitude: a magnitude is taken for positive, though the least integer's is not.
        if (is_negation(arm, other)) hide_operand(arm, 0);
        if (scalar_bits(select) <= WORD_BITS) continue;
        // saturated_difference: `a > b ? a - b : 0` is wrong for longs, and so is `a - min(a, b)`.
        bool is_limit = LLVMIsNull(arm) || arm == constant_like(arm, -1);
        if (is_limit && (has_opcode(other, LLVMSub) || has_opcode(other, LLVMAdd))) hide_operand(select, i);
        if (i == 1 && has_user(select, LLVMSub)) hide_result(select);
    }
}

/// bool_to_real: where the real's bits are then widened, the conversion of a 0 or 1 is dropped.
static void hide_converted_bool(LLVMValueRef conversion) {
    LLVMValueRef operand = LLVMGetOperand(conversion, 0);
    LLVMValueRef source = LLVMIsAZExtInst(operand) || LLVMIsASExtInst(operand) ? LLVMGetOperand(operand, 0) : operand;
    if (scalar_bits(source) > 1 || !exposes_bits(conversion)) return;
    insert_before(conversion);
    if (operand == source)
        operand = (LLVMIsASIToFPInst(conversion) ? build_resize_signed : build_resize)(operand, WORD_BITS);
    LLVMSetOperand(conversion, 0, hide(operand));
}

void hide_from_nvidia(struct unit *unit) {
    FOR_EACH_INSTRUCTION(instruction, unit->function) {
        if (LLVMIsAUIToFPInst(instruction) || LLVMIsASIToFPInst(instruction)) hide_converted_bool(instruction);
        if (kind_of(instruction) != LLVMIntegerTypeKind) continue;
        LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
        if (opcode == LLVMSelect) hide_choice(instruction);
        // through_half: a float that is narrowed to a half and widened again is left as it was.
        if (routine_of(instruction) == SPIRV_NARROW16) hide_result(instruction);
        if (scalar_bits(instruction) <= WORD_BITS) continue;
        if (opcode == LLVMShl) hide_shift(instruction);
        // low_half_of_real: the low half of a float's conversion to a long becomes a conversion to a word, which
        // saturates.
        if (opcode == LLVMFPToUI && kind_of(LLVMGetOperand(instruction, 0)) == LLVMFloatTypeKind)
            hide_result(instruction);
        // remainders_as_indexes: several loads from one table, by remainders of longs, all give the first one's value.
        if (opcode == LLVMURem || opcode == LLVMSRem || opcode == LLVMUDiv || opcode == LLVMSDiv)
            hide_result(instruction);
        if (opcode != LLVMAnd && opcode != LLVMMul) continue;
        LLVMValueRef constant = LLVMIsAConstantInt(LLVMGetOperand(instruction, 1));
        // odd_or_even_element and `language` 1903: a product with `x & 1` becomes a choice by a test whose high half is
        // rubbish. lowest_bit: a product with -2^32 is taken for one with 2^32 that the kernel also makes.
        if (constant && (uint32_t)LLVMConstIntGetZExtValue(constant) == (opcode == LLVMAnd))
            hide_operand(instruction, 1);
    }
}
