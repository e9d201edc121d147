// The back ends take an integer to __bf16 through a float, and so round twice. Rounding the integer to odd first makes
// the step to a float exact, and leaves the second step what it needs to round correctly.
#include "compiler/ir/builder.h"
#include "compiler/passes/lowering.h"

enum { FLOAT_DIGITS = 24 };

static LLVMValueRef round_to_odd(LLVMValueRef integer, bool is_signed) {
    int64_t bits = (int64_t)scalar_bits(integer);
    if (bits <= FLOAT_DIGITS) return integer;
    LLVMValueRef magnitude = is_signed ? build(LLVMXor, integer, build_with(LLVMAShr, integer, bits - 1)) : integer;
    LLVMValueRef counted[] = {build_with(LLVMOr, magnitude, 1 << (FLOAT_DIGITS - 1)),
                              LLVMConstNull(ir_integer_type(1))};
    LLVMValueRef dropped = build(LLVMLShr, build_with(LLVMLShr, constant_like(integer, -1), FLOAT_DIGITS),
                                 build_intrinsic("llvm.ctlz", counted, COUNT_OF(counted)));
    LLVMValueRef sticky = build(LLVMAdd, build(LLVMAnd, integer, dropped), dropped);
    return build(LLVMAnd, build(LLVMOr, integer, sticky), LLVMBuildNot(builder(), dropped, ""));
}

bool is_integer_to_bfloat(LLVMValueRef instruction) {
    return (LLVMIsASIToFPInst(instruction) || LLVMIsAUIToFPInst(instruction)) &&
           LLVMGetTypeKind(ir_scalar_type(LLVMTypeOf(instruction))) == LLVMBFloatTypeKind;
}

void round_operand_to_odd(LLVMValueRef conversion) {
    insert_before(conversion);
    LLVMSetOperand(conversion, 0, round_to_odd(LLVMGetOperand(conversion, 0), LLVMIsASIToFPInst(conversion)));
}

void lower_bfloat_conversions(LLVMModuleRef module) {
    FOR_EACH_IN_MODULE(conversion, module) {
        if (!is_integer_to_bfloat(conversion)) continue;
        round_operand_to_odd(conversion);
        LLVMTypeRef type = LLVMTypeOf(conversion), single = ir_same_shape(type, LLVMFloatTypeInContext(ir_context()));
        LLVMValueRef exact =
            LLVMBuildCast(builder(), LLVMGetInstructionOpcode(conversion), LLVMGetOperand(conversion, 0), single, "");
        ir_replace(conversion, LLVMBuildFPTrunc(builder(), exact, type, ""));
    }
}
