// The hardware's conversions of 16-bit reals lose what a NaN holds, so gpu/half.h puts it back. Next to arithmetic that
// is wasted, since a NaN's payload is then unspecified:
//
//     (isnan(wide) ? restored : wide) * y      ->      wide * y
#include "compiler/ir/builder.h"
#include "compiler/passes/lowering.h"

enum { MAX_DEPTH = 6, FLOAT_QUIET_NAN = 0x7fc00000, HALF_QUIET_NAN = 0x7e00 };

static LLVMOpcode opcode_of(LLVMValueRef value) {
    return LLVMIsAInstruction(value) ? LLVMGetInstructionOpcode(value) : LLVMUnreachable;
}

/// Bits of a scalar that are sure to be set.
static uint64_t ones_in(LLVMValueRef value, int depth) {
    if (bits_in(LLVMTypeOf(value)) > 64 || kind_of(value) == LLVMVectorTypeKind || depth == MAX_DEPTH) return 0;
    if (LLVMIsAConstantInt(value)) return LLVMConstIntGetZExtValue(value);
    LLVMOpcode opcode = opcode_of(value);
    if (opcode != LLVMOr && opcode != LLVMTrunc && opcode != LLVMBitCast) return 0;
    uint64_t ones = ones_in(LLVMGetOperand(value, 0), depth + 1);
    return opcode == LLVMOr ? ones | ones_in(LLVMGetOperand(value, 1), depth + 1) : ones;
}

static bool has_ones(LLVMValueRef value, uint64_t ones) { return (ones_in(value, 0) & ones) == ones; }

static bool is_computed(LLVMValueRef real) {
    return LLVMIsABinaryOperator(real) || (LLVMIsAInstruction(real) && is_intrinsic(real, "fma"));
}

/// Whether `bits` are those of `real` as a half.
static bool is_narrowed(LLVMValueRef bits, LLVMValueRef real) {
    LLVMValueRef half = opcode_of(bits) == LLVMBitCast ? LLVMGetOperand(bits, 0) : NULL;
    return half && kind_of(half) == LLVMHalfTypeKind && opcode_of(half) == LLVMFPTrunc &&
           LLVMGetOperand(half, 0) == real;
}

/// The arm that will do for a NaN too, or NULL.
static LLVMValueRef sufficient_arm(LLVMValueRef select) {
    LLVMValueRef test = LLVMGetOperand(select, 0);
    LLVMRealPredicate predicate = LLVMIsAFCmpInst(test) ? LLVMGetFCmpPredicate(test) : LLVMRealPredicateFalse;
    if ((predicate != LLVMRealUNO && predicate != LLVMRealORD) || !LLVMIsNull(LLVMGetOperand(test, 1))) return NULL;
    unsigned nan_arm = predicate == LLVMRealUNO ? 1 : 2;
    LLVMValueRef real = LLVMGetOperand(test, 0), nan = LLVMGetOperand(select, nan_arm),
                 number = LLVMGetOperand(select, 3 - nan_arm);
    if (is_narrowed(number, real)) return is_computed(real) && has_ones(nan, HALF_QUIET_NAN) ? number : NULL;
    bool widens = kind_of(number) == LLVMFloatTypeKind && opcode_of(number) == LLVMFPExt &&
                  (number == real || LLVMGetOperand(number, 0) == real);
    return widens && has_ones(nan, FLOAT_QUIET_NAN) && !exposes_bits(select) ? number : NULL;
}

void drop_nan_payloads(LLVMModuleRef module) {
    FOR_EACH_IN_MODULE(instruction, module) {
        LLVMValueRef arm = LLVMIsASelectInst(instruction) ? sufficient_arm(instruction) : NULL;
        if (arm) ir_replace(instruction, arm);
    }
}
