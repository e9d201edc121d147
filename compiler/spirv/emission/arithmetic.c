// Arithmetic, comparisons and conversions.
#include "compiler/spirv/emission/emit.h"
#include "compiler/spirv/workarounds.h"

/// An integer in a word or a long. A bool is one of 1 bit.
struct integer {
    uint32_t id, type;
    uint64_t bits;
};

static uint64_t capacity(uint32_t type) { return type == ID_LONG ? 64 : WORD_BITS; }

static uint32_t holder_of(const struct emitter *emitter, LLVMValueRef value) {
    return type_id(emitter, value) == ID_LONG ? ID_LONG : ID_WORD;
}

/// Fills the bits above the width with zeros, or with the sign.
static struct integer integer_operand(struct emitter *emitter, LLVMValueRef instruction, unsigned index,
                                      bool is_signed) {
    LLVMValueRef operand = LLVMGetOperand(instruction, index);
    struct integer integer = {value_id(emitter, operand), holder_of(emitter, operand), bits_in(LLVMTypeOf(operand))};
    if (integer.bits == 1) {
        uint32_t one = number(emitter, ID_WORD, is_signed ? UINT32_MAX : 1), zero = number(emitter, ID_WORD, 0);
        integer.id = COMPUTE(emitter, SpvOpSelect, ID_WORD, integer.id, one, zero);
    } else if (is_signed && integer.bits < capacity(integer.type)) {
        uint32_t spare = number(emitter, ID_WORD, capacity(integer.type) - integer.bits);
        integer.id = COMPUTE(emitter, SpvOpShiftLeftLogical, integer.type, integer.id, spare);
        integer.id = COMPUTE(emitter, SpvOpShiftRightArithmetic, integer.type, integer.id, spare);
    }
    return integer;
}

/// Cuts `id`, which has the holder's type, down to the instruction's.
static uint32_t integer_result(struct emitter *emitter, LLVMValueRef instruction, uint32_t id) {
    uint32_t type = holder_of(emitter, instruction);
    uint64_t bits = bits_in(LLVMTypeOf(instruction));
    if (bits < capacity(type))
        id = COMPUTE(emitter, SpvOpBitwiseAnd, type, id, number(emitter, type, (UINT64_C(1) << bits) - 1));
    return bits == 1 ? COMPUTE(emitter, SpvOpINotEqual, ID_BOOL, id, number(emitter, type, 0)) : id;
}

static const struct binary {
    SpvOp opcode, on_bools;
    bool is_signed, stays_narrow;
} binaries[] = {
    [LLVMAdd] = {.opcode = SpvOpIAdd},
    [LLVMSub] = {.opcode = SpvOpISub},
    [LLVMMul] = {.opcode = SpvOpIMul},
    [LLVMUDiv] = {.opcode = SpvOpUDiv, .stays_narrow = true},
    [LLVMURem] = {.opcode = SpvOpUMod, .stays_narrow = true},
    [LLVMSDiv] = {.opcode = SpvOpSDiv, .is_signed = true},
    [LLVMSRem] = {.opcode = SpvOpSDiv, .is_signed = true},
    [LLVMShl] = {.opcode = SpvOpShiftLeftLogical},
    [LLVMLShr] = {.opcode = SpvOpShiftRightLogical, .stays_narrow = true},
    [LLVMAShr] = {.opcode = SpvOpShiftRightArithmetic, .is_signed = true},
    [LLVMAnd] = {.opcode = SpvOpBitwiseAnd, .on_bools = SpvOpLogicalAnd, .stays_narrow = true},
    [LLVMOr] = {.opcode = SpvOpBitwiseOr, .on_bools = SpvOpLogicalOr, .stays_narrow = true},
    [LLVMXor] = {.opcode = SpvOpBitwiseXor, .on_bools = SpvOpLogicalNotEqual, .stays_narrow = true},
};

static uint32_t emit_plainly(struct emitter *emitter, SpvOp opcode, LLVMValueRef instruction) {
    uint32_t operands[3], count = (uint32_t)LLVMGetNumOperands(instruction);
    for (uint32_t i = 0; i < count; i++) operands[i] = operand_id(emitter, instruction, i);
    return compute_words(emitter, opcode, type_id(emitter, instruction), operands, count);
}

static uint32_t emit_integer(struct emitter *emitter, LLVMValueRef instruction, LLVMOpcode opcode) {
    struct binary binary = binaries[opcode];
    bool is_bool = type_id(emitter, instruction) == ID_BOOL;
    if (is_bool && binary.on_bools) return emit_plainly(emitter, binary.on_bools, instruction);
    struct integer a = integer_operand(emitter, instruction, 0, binary.is_signed);
    struct integer b = integer_operand(emitter, instruction, 1, binary.is_signed && opcode != LLVMAShr);
    uint32_t id = COMPUTE(emitter, binary.opcode, a.type, a.id, b.id);
    // Vulkan leaves OpSRem undefined for negative operands.
    if (opcode == LLVMSRem)
        id = COMPUTE(emitter, SpvOpISub, a.type, a.id, COMPUTE(emitter, SpvOpIMul, a.type, id, b.id));
    return binary.stays_narrow && !is_bool ? id : integer_result(emitter, instruction, id);
}

static uint32_t emit_real(struct emitter *emitter, LLVMValueRef instruction, SpvOp opcode) {
    uint32_t id = emit_plainly(emitter, opcode, instruction);
    return LLVMGetFastMathFlags(instruction) & LLVMFastMathAllowContract ? id : exactly(emitter, id);
}

static uint32_t compare_integers(struct emitter *emitter, LLVMValueRef instruction) {
    static const SpvOp opcodes[] = {SpvOpIEqual,    SpvOpINotEqual,      SpvOpUGreaterThan, SpvOpUGreaterThanEqual,
                                    SpvOpULessThan, SpvOpULessThanEqual, SpvOpSGreaterThan, SpvOpSGreaterThanEqual,
                                    SpvOpSLessThan, SpvOpSLessThanEqual};
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(instruction);
    uint32_t a = integer_operand(emitter, instruction, 0, predicate >= LLVMIntSGT).id;
    return COMPUTE(emitter, opcodes[predicate - LLVMIntEQ], ID_BOOL, a,
                   integer_operand(emitter, instruction, 1, predicate >= LLVMIntSGT).id);
}

static uint32_t compare_reals(struct emitter *emitter, LLVMValueRef instruction) {
    static const SpvOp opcodes[LLVMRealPredicateTrue + 1] = {
        [LLVMRealOEQ] = SpvOpFOrdEqual,         [LLVMRealONE] = SpvOpFOrdNotEqual,
        [LLVMRealOGT] = SpvOpFOrdGreaterThan,   [LLVMRealOGE] = SpvOpFOrdGreaterThanEqual,
        [LLVMRealOLT] = SpvOpFOrdLessThan,      [LLVMRealOLE] = SpvOpFOrdLessThanEqual,
        [LLVMRealUEQ] = SpvOpFUnordEqual,       [LLVMRealUNE] = SpvOpFUnordNotEqual,
        [LLVMRealUGT] = SpvOpFUnordGreaterThan, [LLVMRealUGE] = SpvOpFUnordGreaterThanEqual,
        [LLVMRealULT] = SpvOpFUnordLessThan,    [LLVMRealULE] = SpvOpFUnordLessThanEqual};
    LLVMRealPredicate predicate = LLVMGetFCmpPredicate(instruction);
    if (opcodes[predicate]) return emit_plainly(emitter, opcodes[predicate], instruction);
    if (predicate != LLVMRealORD && predicate != LLVMRealUNO)
        return value_id(emitter, LLVMConstInt(LLVMTypeOf(instruction), predicate == LLVMRealPredicateTrue, false));
    uint32_t first = COMPUTE(emitter, SpvOpIsNan, ID_BOOL, operand_id(emitter, instruction, 0));
    uint32_t second = COMPUTE(emitter, SpvOpIsNan, ID_BOOL, operand_id(emitter, instruction, 1));
    uint32_t either = COMPUTE(emitter, SpvOpLogicalOr, ID_BOOL, first, second);
    return predicate == LLVMRealUNO ? either : COMPUTE(emitter, SpvOpLogicalNot, ID_BOOL, either);
}

static uint32_t resize(struct emitter *emitter, LLVMValueRef instruction, bool is_signed) {
    struct integer from = integer_operand(emitter, instruction, 0, is_signed);
    uint32_t type = holder_of(emitter, instruction);
    uint32_t id =
        type == from.type ? from.id : COMPUTE(emitter, is_signed ? SpvOpSConvert : SpvOpUConvert, type, from.id);
    return is_signed || bits_in(LLVMTypeOf(instruction)) < from.bits ? integer_result(emitter, instruction, id) : id;
}

static uint32_t convert_to_real(struct emitter *emitter, LLVMValueRef instruction, bool is_signed) {
    uint32_t integer = integer_operand(emitter, instruction, 0, is_signed).id;
    return keep_conversion(emitter, COMPUTE(emitter, is_signed ? SpvOpConvertSToF : SpvOpConvertUToF,
                                            type_id(emitter, instruction), integer));
}

static uint32_t convert_to_integer(struct emitter *emitter, LLVMValueRef instruction, bool is_signed) {
    uint32_t id = COMPUTE(emitter, is_signed ? SpvOpConvertFToS : SpvOpConvertFToU, holder_of(emitter, instruction),
                          operand_id(emitter, instruction, 0));
    return integer_result(emitter, instruction, keep_conversion(emitter, id));
}

static uint32_t emit_member(struct emitter *emitter, LLVMValueRef instruction, bool inserts) {
    uint32_t vector = operand_id(emitter, instruction, 0), type = type_id(emitter, instruction);
    uint32_t index = (uint32_t)LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 1 + inserts));
    if (!inserts) return COMPUTE(emitter, SpvOpCompositeExtract, type, vector, index);
    return COMPUTE(emitter, SpvOpCompositeInsert, type, operand_id(emitter, instruction, 1), vector, index);
}

uint32_t emit_arithmetic(struct emitter *emitter, LLVMValueRef instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    uint32_t type = type_id(emitter, instruction);
    if (opcode < COUNT_OF(binaries) && binaries[opcode].opcode) return emit_integer(emitter, instruction, opcode);
    switch (opcode) {
    case LLVMFNeg: return emit_real(emitter, instruction, SpvOpFNegate);
    case LLVMFAdd: return emit_real(emitter, instruction, SpvOpFAdd);
    case LLVMFSub: return emit_real(emitter, instruction, SpvOpFSub);
    case LLVMFMul: return emit_real(emitter, instruction, SpvOpFMul);
    case LLVMFDiv: return emit_real(emitter, instruction, SpvOpFDiv);
    case LLVMICmp: return compare_integers(emitter, instruction);
    case LLVMFCmp: return compare_reals(emitter, instruction);
    case LLVMSelect: return emit_plainly(emitter, SpvOpSelect, instruction);
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt:
    case LLVMPtrToInt:
    case LLVMPtrToAddr:
    case LLVMIntToPtr: return resize(emitter, instruction, opcode == LLVMSExt);
    case LLVMFPExt:
    case LLVMFPTrunc: return keep_conversion(emitter, emit_plainly(emitter, SpvOpFConvert, instruction));
    case LLVMUIToFP:
    case LLVMSIToFP: return convert_to_real(emitter, instruction, opcode == LLVMSIToFP);
    case LLVMFPToUI:
    case LLVMFPToSI: return convert_to_integer(emitter, instruction, opcode == LLVMFPToSI);
    case LLVMFreeze:
    case LLVMExtractValue:
    case LLVMBitCast:
        return type == type_id(emitter, LLVMGetOperand(instruction, 0))
                   ? operand_id(emitter, instruction, 0)
                   : emit_plainly(emitter, SpvOpBitcast, instruction);
    case LLVMExtractElement:
    case LLVMInsertElement: return emit_member(emitter, instruction, opcode == LLVMInsertElement);
    default: ir_fatal(instruction, "this operation cannot be built for vulkan:%s", LLVMPrintValueToString(instruction));
    }
}
