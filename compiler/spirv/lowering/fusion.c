// Fuses the products and sums that the options let contract. NVIDIA's driver never does, once it is asked to round to
// even.
//
//     c - a * b      ->      fmuladd(-a, b, c)
#include "compiler/spirv/lowering/stages.h"

static bool may_contract(LLVMValueRef value, LLVMOpcode opcode) {
    return LLVMIsAInstruction(value) && LLVMGetInstructionOpcode(value) == opcode &&
           LLVMGetFastMathFlags(value) & LLVMFastMathAllowContract;
}

/// Best is a product that then goes away. Zero is for one that cannot be fused.
static int merit_of(LLVMValueRef operand) {
    if (!may_contract(operand, LLVMFMul)) return 0;
    return LLVMGetNextUse(LLVMGetFirstUse(operand)) ? 1 : 2;
}

static LLVMValueRef negated_if(bool condition, LLVMValueRef value) {
    return condition ? LLVMBuildFNeg(builder(), value, "") : value;
}

static void fuse(LLVMValueRef sum, bool subtracts) {
    unsigned side = merit_of(LLVMGetOperand(sum, 1)) > merit_of(LLVMGetOperand(sum, 0));
    LLVMValueRef product = LLVMGetOperand(sum, side);
    if (!merit_of(product)) return;
    insert_before(sum);
    LLVMValueRef factor = negated_if(subtracts && side == 1, LLVMGetOperand(product, 0));
    LLVMValueRef operands[] = {factor, LLVMGetOperand(product, 1),
                               negated_if(subtracts && side == 0, LLVMGetOperand(sum, 1 - side))};
    ir_replace(sum, build_intrinsic("llvm.fmuladd", operands, COUNT_OF(operands)));
    if (!LLVMGetFirstUse(product)) LLVMInstructionEraseFromParent(product);
}

void fuse_products(struct unit *unit) {
    struct value_set sums = {0};
    FOR_EACH_IN_MODULE(instruction, unit->module)
        if (may_contract(instruction, LLVMFAdd) || may_contract(instruction, LLVMFSub))
            value_set_add(&sums, instruction);
    for (size_t i = 0; i < sums.count; i++) fuse(sums.items[i], LLVMGetInstructionOpcode(sums.items[i]) == LLVMFSub);
    value_set_free(&sums);
}
