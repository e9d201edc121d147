// Parts of LLVM's code generator take time that grows with a square: of a block's length; of a phi's edges, as it
// coalesces; of a value's uses, as it merges expressions; and of a function's loops.
#include "compiler/cpu/cpu.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/flow.h"
#include "compiler/passes/lowering.h"

enum { LONG_BLOCK = 2000, LONG_FUNCTION = 10000 }; // In instructions.
enum { MANY_EDGES = 400, MANY_BLOCKS = 300 };

static void demote_wide_phis(LLVMBasicBlockRef block) {
    for (LLVMValueRef phi;
         (phi = LLVMIsAPHINode(LLVMGetFirstInstruction(block))) && LLVMCountIncoming(phi) > MANY_EDGES;)
        move_phi_to_variable(LLVMGetBasicBlockParent(block), phi);
}

void cpu_cut_long_code(LLVMModuleRef module) {
    bool has_long = false, has_unoptimized = false;
    FOR_EACH_FUNCTION(function, module) {
        FOR_EACH_BLOCK(block, function) demote_wide_phis(block);
        cut_long_blocks(function, LONG_BLOCK);
        has_long |= ir_instruction_count(function) > LONG_FUNCTION;
        has_unoptimized |= ir_has_attribute(function, "optnone") && LLVMCountBasicBlocks(function) > MANY_BLOCKS;
    }
    if (has_long) ir_set_llvm_option("-disable-machine-cse");
    // Strength reduction skips such a function only after it has analyzed each loop.
    if (has_unoptimized) ir_set_llvm_option("-disable-lsr");
}
