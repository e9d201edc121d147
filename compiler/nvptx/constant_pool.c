// An instruction has room for only the top half of a double. ptxas builds any other with two moves at each use, which
// in a polynomial outnumber the arithmetic. From constant memory it takes one load, which also leaves loops:
//
//     fma.rn.f64 %a, %b, %c, 0d3FC5555555555548     ->     ld.const.b64 %k, [pool+8]; fma.rn.f64 %a, %b, %c, %k
#include "compiler/ir/builder.h"
#include "compiler/nvptx/nvptx.h"

enum {
    NVPTX_CONSTANT = 4,
    /// Any more keep their moves. The constant cache holds a few times this many.
    MAX_POOLED = 1024,
};

static bool is_arithmetic(LLVMValueRef instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    return opcode == LLVMFAdd || opcode == LLVMFSub || opcode == LLVMFMul || is_intrinsic(instruction, "fma") ||
           is_intrinsic(instruction, "fmuladd");
}

static bool needs_both_halves(LLVMValueRef value) {
    if (!LLVMIsAConstantFP(value) || LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMDoubleTypeKind) return false;
    return (uint32_t)LLVMConstIntGetZExtValue(LLVMConstBitCast(value, ir_integer_type(64))) != 0;
}

#define FOR_EACH_ARITHMETIC_OPERAND(instruction, index, module) \
    FOR_EACH_IN_MODULE(instruction, module)                     \
        for (unsigned index = 0; is_arithmetic(instruction) && (int)index < LLVMGetNumOperands(instruction); index++)

static LLVMValueRef add_pool(LLVMModuleRef module, const struct value_set *constants) {
    LLVMValueRef contents = LLVMConstArray2(LLVMTypeOf(constants->items[0]), constants->items, constants->count);
    LLVMValueRef pool =
        LLVMAddGlobalInAddressSpace(module, LLVMTypeOf(contents), LOCAL_PREFIX "doubles", NVPTX_CONSTANT);
    LLVMSetInitializer(pool, contents);
    LLVMSetLinkage(pool, LLVMInternalLinkage);
    LLVMSetAlignment(pool, 16);
    // Or the back end would put the numbers back.
    LLVMSetExternallyInitialized(pool, true);
    return pool;
}

void nvptx_pool_doubles(LLVMModuleRef module) {
    struct value_set constants = {0};
    FOR_EACH_ARITHMETIC_OPERAND(instruction, i, module) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (needs_both_halves(operand) && constants.count < MAX_POOLED) value_set_add(&constants, operand);
    }
    if (!constants.count) return;
    LLVMValueRef pool = add_pool(module, &constants);
    FOR_EACH_ARITHMETIC_OPERAND(instruction, i, module) {
        ptrdiff_t index = value_set_find(&constants, LLVMGetOperand(instruction, i));
        if (index < 0) continue;
        insert_before(instruction);
        LLVMValueRef address = build_offset(pool, (uint64_t)index * sizeof(double));
        LLVMValueRef load = LLVMBuildLoad2(builder(), LLVMTypeOf(instruction), address, "");
        mark_invariant(load);
        LLVMSetOperand(instruction, i, load);
    }
    value_set_free(&constants);
}
