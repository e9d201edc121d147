// Parts of LLVM's code generator take time that grows with a square: of a block's length, as it combines and schedules;
// of a phi's edges, as it coalesces; of a value's uses, as it merges expressions; and of a function's loops.
#include "compiler/cpu/cpu.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/flow.h"

/// In instructions. A block up to the first length stays whole.
enum { LONG_BLOCK = 2000, PIECE_LENGTH = 250, LONG_FUNCTION = 10000 };
enum { MANY_EDGES = 400, MANY_BLOCKS = 300 };

static bool is_long(LLVMBasicBlockRef block) {
    size_t length = 0;
    FOR_EACH_IN_BLOCK(instruction, block) length++;
    return length > LONG_BLOCK;
}

static void cut_block(LLVMBasicBlockRef block) {
    LLVMValueRef function = LLVMGetBasicBlockParent(block);
    LLVMValueRef first = first_after_phis(block);
    struct value_set pieces = {0};
    if (block == LLVMGetEntryBasicBlock(function)) {
        gather_allocas(function);
        for (first = LLVMGetFirstInstruction(block); LLVMIsAAllocaInst(first);) first = LLVMGetNextInstruction(first);
    }
    size_t length = 0;
    FOR_EACH_(instruction, first, LLVMGetNextInstruction) {
        if (++length % PIECE_LENGTH || LLVMIsATerminatorInst(instruction)) continue;
        value_set_add(&pieces, start_block_at(instruction));
    }
    // A block whose address is taken is not joined to the one before it again.
    for (size_t i = 0; i < pieces.count; i++) LLVMBlockAddress(function, LLVMGetSuccessor(pieces.items[i], 0));
    value_set_free(&pieces);
}

static void demote_wide_phis(LLVMBasicBlockRef block) {
    for (LLVMValueRef phi;
         (phi = LLVMIsAPHINode(LLVMGetFirstInstruction(block))) && LLVMCountIncoming(phi) > MANY_EDGES;)
        move_phi_to_variable(LLVMGetBasicBlockParent(block), phi);
}

void cpu_cut_long_code(LLVMModuleRef module) {
    bool has_long = false, has_unoptimized = false;
    FOR_EACH_FUNCTION(function, module) {
        FOR_EACH_BLOCK(block, function) demote_wide_phis(block);
        FOR_EACH_BLOCK(block, function)
            if (is_long(block)) cut_block(block);
        has_long |= ir_instruction_count(function) > LONG_FUNCTION;
        has_unoptimized |= ir_attribute(function, LLVMAttributeFunctionIndex, "optnone") &&
                           LLVMCountBasicBlocks(function) > MANY_BLOCKS;
    }
    if (has_long) ir_set_llvm_option("-disable-machine-cse");
    // Strength reduction skips such a function only after it has analyzed each loop.
    if (has_unoptimized) ir_set_llvm_option("-disable-lsr");
}
