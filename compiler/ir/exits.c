// Joins the ways out of a function.
#include "compiler/ir/builder.h"
#include "compiler/ir/flow.h"

static void merge_terminators(LLVMValueRef function, LLVMOpcode opcode) {
    struct value_set exits = {0};
    FOR_EACH_BLOCK(block, function) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
        if (LLVMGetInstructionOpcode(terminator) == opcode) value_set_add(&exits, terminator);
    }
    if (exits.count > 1) {
        LLVMBasicBlockRef merged = ir_add_block(function);
        LLVMValueRef last = LLVMInstructionClone(exits.items[0]), result = NULL;
        insert_at_end(merged);
        if (LLVMGetNumOperands(last)) {
            result = LLVMBuildPhi(builder(), LLVMTypeOf(LLVMGetOperand(last, 0)), "");
            LLVMSetOperand(last, 0, result);
        }
        LLVMInsertIntoBuilder(builder(), last);
        for (size_t i = 0; i < exits.count; i++) {
            LLVMBasicBlockRef from = LLVMGetInstructionParent(exits.items[i]);
            if (result) LLVMAddIncoming(result, (LLVMValueRef[]){LLVMGetOperand(exits.items[i], 0)}, &from, 1);
            insert_before(exits.items[i]);
            LLVMBuildBr(builder(), merged);
            LLVMInstructionEraseFromParent(exits.items[i]);
        }
        insert_nowhere();
    }
    value_set_free(&exits);
}

void unify_exits(LLVMValueRef function) {
    merge_terminators(function, LLVMUnreachable);
    merge_terminators(function, LLVMRet);
}
