// The optimizer turns `bits ^ 0x80000000` into a negation, and `bits & 0x7fffffff` into fabs. A GPU may do those as
// arithmetic, which rewrites a NaN and can flush a subnormal, though the source only moved bits.
#include "compiler/ir/builder.h"
#include "compiler/passes/lowering.h"

bool changes_sign_only(LLVMValueRef instruction) {
    return LLVMGetInstructionOpcode(instruction) == LLVMFNeg || is_intrinsic(instruction, "fabs");
}

static bool is_arithmetic(LLVMValueRef user) {
    if (LLVMIsACastInst(user)) return !LLVMIsABitCastInst(user);
    return LLVMIsABinaryOperator(user) || LLVMIsAFCmpInst(user) ||
           (LLVMIsAIntrinsicInst(user) && !is_intrinsic(user, "copysign"));
}

bool exposes_bits(LLVMValueRef real) {
    struct value_set copies = {0};
    bool exposes = false;
    value_set_add(&copies, real);
    for (size_t i = 0; i < copies.count && !exposes; i++) {
        FOR_EACH_USE(use, copies.items[i]) {
            LLVMValueRef user = LLVMGetUser(use);
            if (LLVMIsAPHINode(user) || LLVMIsASelectInst(user) || changes_sign_only(user))
                value_set_add(&copies, user);
            else
                exposes |= !is_arithmetic(user);
        }
    }
    value_set_free(&copies);
    return exposes;
}

void change_sign_by_bits(LLVMValueRef instruction) {
    insert_before(instruction);
    LLVMValueRef bits = build_element_bits(LLVMGetOperand(instruction, 0));
    uint64_t sign = UINT64_C(1) << (scalar_bits(bits) - 1);
    bits = LLVMIsACallInst(instruction) ? build_with(LLVMAnd, bits, (int64_t)(sign - 1))
                                        : build_with(LLVMXor, bits, (int64_t)sign);
    ir_replace(instruction, LLVMBuildBitCast(builder(), bits, LLVMTypeOf(instruction), ""));
}
