// Idioms that NVIDIA's assembler simplifies wrongly, spelled otherwise in the IR. Each has the program in
// test/programs/cases that its comment names.
#include "compiler/ir/builder.h"
#include "compiler/nvptx/nvptx.h"

/// The assembler neither removes this idle permutation of a word nor looks through it.
static void hide_first_operand(LLVMValueRef instruction) {
    LLVMValueRef word = LLVMGetOperand(instruction, 0);
    insert_before(instruction);
    LLVMSetOperand(instruction, 0, build_assembly(word_type(), "prmt.b32 $0, $1, 0, 0x3210;", "=r,r", &word, 1));
}

/// bool_to_real and `language` 956: where the real's bits are then widened, the conversion of a 0 or 1 is dropped.
static void choose_instead_of_converting(LLVMValueRef conversion, LLVMValueRef condition) {
    LLVMValueRef operand = LLVMGetOperand(conversion, 0), choices[2];
    insert_before(conversion);
    for (int i = 0; i < 2; i++)
        choices[i] =
            LLVMBuildCast(builder(), LLVMGetInstructionOpcode(conversion),
                          constant_like(operand, LLVMIsASExtInst(operand) ? -i : i), LLVMTypeOf(conversion), "");
    ir_replace(conversion, build_select(condition, choices[1], choices[0]));
}

static void convert_to_real(LLVMValueRef conversion) {
    LLVMValueRef operand = LLVMGetOperand(conversion, 0);
    LLVMValueRef source = LLVMIsAZExtInst(operand) || LLVMIsASExtInst(operand) ? LLVMGetOperand(operand, 0) : operand;
    // signed_as_unsigned: a byte or short that was widened with its sign is converted as signed.
    bool has_sign = LLVMIsASExtInst(operand) || LLVMGetInstructionOpcode(operand) == LLVMAShr;
    if (scalar_bits(source) == 1)
        choose_instead_of_converting(conversion, source);
    else if (has_sign && LLVMIsAUIToFPInst(conversion) && LLVMTypeOf(operand) == word_type())
        hide_first_operand(conversion);
}

/// least_magnitude: a magnitude is taken for positive, though the least integer's is not.
static void negate_by_sign(LLVMValueRef call) {
    LLVMValueRef value = LLVMGetOperand(call, 0);
    uint64_t bits = scalar_bits(value);
    bool may_be_least = LLVMIsNull(LLVMGetOperand(call, 1));
    if (!may_be_least || kind_of(value) != LLVMIntegerTypeKind || (bits != WORD_BITS && bits != 64)) return;
    insert_before(call);
    LLVMValueRef sign = bits == 64 ? build_assembly(LLVMTypeOf(value), "shr.s64 $0, $1, 63;", "=l,l", &value, 1)
                                   : build_assembly(LLVMTypeOf(value), "shr.s32 $0, $1, 31;", "=r,r", &value, 1);
    ir_replace(call, build(LLVMSub, build(LLVMXor, value, sign), sign));
}

/// least_negated: a negation that is merged into a shift no longer wraps.
static bool shifts_negation(LLVMValueRef instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if ((opcode != LLVMAShr && opcode != LLVMSExt) || LLVMTypeOf(LLVMGetOperand(instruction, 0)) != word_type())
        return false;
    LLVMValueRef value = LLVMGetOperand(instruction, 0);
    return LLVMGetInstructionOpcode(value) == LLVMSub && LLVMIsNull(LLVMGetOperand(value, 0)) && !LLVMGetNSW(value);
}

void nvptx_respell_idioms(LLVMModuleRef module) {
    FOR_EACH_IN_MODULE(instruction, module) {
        if (LLVMIsAUIToFPInst(instruction) || LLVMIsASIToFPInst(instruction))
            convert_to_real(instruction);
        else if (is_intrinsic(instruction, "abs"))
            negate_by_sign(instruction);
        else if (shifts_negation(instruction))
            hide_first_operand(instruction);
    }
}
