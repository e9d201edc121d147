// A struct that is passed by value can go as a pointer instead, from which the callee makes its own copy.
#include "compiler/ir/builder.h"
#include "compiler/passes/lowering.h"

static void copy_parameter(LLVMValueRef function, unsigned number) {
    LLVMTypeRef type = ir_byval_type(function, number - 1);
    LLVMAttributeRef stated = ir_attribute(function, number, "align");
    LLVMValueRef parameter = LLVMGetParam(function, number - 1);
    insert_before(ir_first_instruction(function));
    LLVMValueRef copy = LLVMBuildAlloca(builder(), type, "");
    if (stated) LLVMSetAlignment(copy, (unsigned)LLVMGetEnumAttributeValue(stated));
    LLVMReplaceAllUsesWith(parameter, copy);
    uint64_t size = ir_size_of(LLVMGetGlobalParent(function), type);
    insert_at_entry(function);
    LLVMBuildMemCpy(builder(), copy, LLVMGetAlignment(copy), parameter, 1, ir_i64(size));
    ir_remove_attribute(function, number, "byval");
}

static bool is_large(LLVMModuleRef module, LLVMAttributeRef byval, uint64_t least_size) {
    return byval && ir_size_of(module, LLVMGetTypeAttributeValue(byval)) >= least_size;
}

void pass_by_reference(LLVMModuleRef module, uint64_t least_size) {
    unsigned byval = ir_attribute_kind("byval");
    FOR_EACH_FUNCTION(function, module) {
        if (LLVMIsDeclaration(function) || LLVMGetFunctionCallConv(function) == LLVMPTXKernelCallConv) continue;
        for (unsigned number = 1; number <= LLVMCountParams(function); number++)
            if (is_large(module, ir_attribute(function, number, "byval"), least_size)) copy_parameter(function, number);
    }
    FOR_EACH_IN_MODULE(call, module)
        for (unsigned number = 1; LLVMIsACallInst(call) && number <= LLVMGetNumArgOperands(call); number++)
            if (is_large(module, LLVMGetCallSiteEnumAttribute(call, number, byval), least_size))
                LLVMRemoveCallSiteEnumAttribute(call, number, byval);
}
