// Arithmetic on _Float16 becomes calls of routines, which take a vector two elements at a time:
//
//     half4 c = a * b;      ->      c.lo = multiply16x2(a.lo, b.lo), c.hi = multiply16x2(a.hi, b.hi);
#include "compiler/spirv/lowering/stages.h"

enum { HALF_BITS = 16, MAX_OPERANDS = 3 };

/// The routine for one element, which the one for two follows; or SPIRV_ROUTINE_COUNT.
static enum spirv_routine routine_in_place_of(LLVMValueRef instruction) {
    if (LLVMGetTypeKind(ir_scalar_type(LLVMTypeOf(instruction))) != LLVMHalfTypeKind) return SPIRV_ROUTINE_COUNT;
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMFAdd: return SPIRV_ADD16;
    case LLVMFSub: return SPIRV_SUBTRACT16;
    case LLVMFMul: return SPIRV_MULTIPLY16;
    default: return is_intrinsic(instruction, "fmuladd") ? SPIRV_MULTIPLY_ADD16 : SPIRV_ROUTINE_COUNT;
    }
}

/// One element of `value`, seen as a vector of type `pieces`, in a word.
static LLVMValueRef piece_of(LLVMValueRef value, LLVMTypeRef pieces, unsigned index) {
    enum { BOTH_SIGNS = INT32_MIN | 1 << (HALF_BITS - 1) };
    if (LLVMIsAInstruction(value) && LLVMGetInstructionOpcode(value) == LLVMFNeg)
        return build_with(LLVMXor, piece_of(LLVMGetOperand(value, 0), pieces, index), BOTH_SIGNS);
    LLVMValueRef all = LLVMBuildBitCast(builder(), value, pieces, "");
    return build_resize(LLVMBuildExtractElement(builder(), all, ir_i32(index), ""), WORD_BITS);
}

/// Tells LLVM that a call's result has zeros above the half, which saves a mask.
static void mark_as_half(LLVMValueRef call) {
    const uint64_t first = 0, end = 1 << HALF_BITS;
    LLVMAddCallSiteAttribute(
        call, LLVMAttributeReturnIndex,
        LLVMCreateConstantRangeAttribute(ir_context(), ir_attribute_kind("range"), WORD_BITS, &first, &end));
}

static void call_routines(LLVMValueRef instruction, enum spirv_routine routine) {
    insert_before(instruction);
    unsigned bits = (unsigned)bits_in(LLVMTypeOf(instruction)), count = routine == SPIRV_MULTIPLY_ADD16 ? 3 : 2;
    bool has_pairs = bits % WORD_BITS == 0;
    unsigned piece_bits = has_pairs ? WORD_BITS : HALF_BITS;
    LLVMTypeRef pieces = LLVMVectorType(ir_integer_type(piece_bits), bits / piece_bits);
    LLVMValueRef result = LLVMGetPoison(pieces), operands[MAX_OPERANDS];
    for (unsigned index = 0; index < member_count(pieces); index++) {
        for (unsigned i = 0; i < count; i++) operands[i] = piece_of(LLVMGetOperand(instruction, i), pieces, index);
        LLVMValueRef word = build_routine(routine + has_pairs, word_type(), operands, count);
        if (!has_pairs) mark_as_half(word);
        result = LLVMBuildInsertElement(builder(), result, build_resize(word, piece_bits), ir_i32(index), "");
    }
    ir_replace(instruction, LLVMBuildBitCast(builder(), result, LLVMTypeOf(instruction), ""));
}

void lower_halves(struct unit *unit) {
    FOR_EACH_IN_MODULE(instruction, unit->module) {
        enum spirv_routine routine = routine_in_place_of(instruction);
        if (routine != SPIRV_ROUTINE_COUNT) call_routines(instruction, routine);
    }
}
