// LLVM's code generators combine and schedule a block in a time that grows with the square of its length.
#include "compiler/ir/builder.h"
#include "compiler/ir/flow.h"
#include "compiler/passes/lowering.h"

enum { PIECE_LENGTH = 250 }; // In instructions.

static size_t length_of(LLVMBasicBlockRef block) {
    size_t length = 0;
    FOR_EACH_IN_BLOCK(instruction, block) length++;
    return length;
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

void cut_long_blocks(LLVMValueRef function, size_t max_length) {
    FOR_EACH_BLOCK(block, function)
        if (length_of(block) > max_length) cut_block(block);
}
