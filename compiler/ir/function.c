// Rebuilding functions and calls, whose types LLVM cannot change in place.
#include "compiler/ir/builder.h"
#include "compiler/ir/ir.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

void ir_copy_attributes(LLVMValueRef from, LLVMValueRef to, LLVMAttributeIndex index) {
    bool are_calls = LLVMIsACallInst(from);
    unsigned count = (are_calls ? LLVMGetCallSiteAttributeCount : LLVMGetAttributeCountAtIndex)(from, index);
    LLVMAttributeRef *attributes = (LLVMAttributeRef *)allocate(count, sizeof(LLVMAttributeRef));
    (are_calls ? LLVMGetCallSiteAttributes : LLVMGetAttributesAtIndex)(from, index, attributes);
    for (unsigned i = 0; i < count; i++)
        (are_calls ? LLVMAddCallSiteAttribute : LLVMAddAttributeAtIndex)(to, index, attributes[i]);
}

LLVMValueRef ir_copy_call(LLVMValueRef call, LLVMTypeRef type, LLVMValueRef *arguments, unsigned count, unsigned kept) {
    insert_before(call);
    LLVMValueRef copy = LLVMBuildCall2(builder(), type, LLVMGetCalledValue(call), arguments, count, "");
    LLVMSetInstructionCallConv(copy, LLVMGetInstructionCallConv(call));
    LLVMSetTailCallKind(copy, LLVMGetTailCallKind(call));
    ir_copy_attributes(call, copy, LLVMAttributeFunctionIndex);
    for (unsigned index = 1; index <= kept; index++) ir_copy_attributes(call, copy, index);
    return copy;
}

void ir_move_body(LLVMValueRef from, LLVMValueRef to) {
    ir_copy_attributes(from, to, LLVMAttributeFunctionIndex);
    LLVMSetSubprogram(to, LLVMGetSubprogram(from));
    FOR_EACH_BLOCK(block, from) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(to, block);
    }
}

void ir_retype_function(LLVMValueRef function, LLVMTypeRef type) {
    char *name = format_text("%s", ir_name(function));
    LLVMValueRef retyped = LLVMAddFunction(LLVMGetGlobalParent(function), "", type);
    LLVMSetLinkage(retyped, LLVMGetLinkage(function));
    LLVMSetAlignment(retyped, LLVMGetAlignment(function));
    ir_move_body(function, retyped);
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        ir_copy_attributes(function, retyped, i + 1);
        if (LLVMGetFirstUse(LLVMGetParam(function, i)))
            LLVMReplaceAllUsesWith(LLVMGetParam(function, i), LLVMGetParam(retyped, i));
    }
    LLVMReplaceAllUsesWith(function, retyped);
    LLVMDeleteFunction(function);
    ir_rename(retyped, name);
}
