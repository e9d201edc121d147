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
    LLVMBuildMemCpy(builder(), copy, LLVMGetAlignment(copy), parameter, stated ? LLVMGetAlignment(copy) : 1,
                    ir_i64(size));
    ir_remove_attribute(function, number, "byval");
}

/// packed_through_pointer: where a parameter is less aligned than its type, NVPTX's caller and callee disagree on its
/// place.
static bool goes_by_reference(LLVMAttributeRef byval, LLVMAttributeRef alignment, uint64_t least_size) {
    if (!byval) return false;
    LLVMTypeRef type = LLVMGetTypeAttributeValue(byval);
    return LLVMABISizeOfType(layout(), type) >= least_size ||
           (alignment && LLVMGetEnumAttributeValue(alignment) < LLVMABIAlignmentOfType(layout(), type));
}

void pass_by_reference(LLVMModuleRef module, uint64_t least_size) {
    unsigned byval = ir_attribute_kind("byval"), align = ir_attribute_kind("align");
    FOR_EACH_FUNCTION(function, module) {
        if (LLVMIsDeclaration(function) || LLVMGetFunctionCallConv(function) == LLVMPTXKernelCallConv) continue;
        for (unsigned number = 1; number <= LLVMCountParams(function); number++)
            if (goes_by_reference(ir_attribute(function, number, "byval"), ir_attribute(function, number, "align"),
                                  least_size))
                copy_parameter(function, number);
    }
    FOR_EACH_IN_MODULE(call, module)
        for (unsigned number = 1; LLVMIsACallInst(call) && number <= LLVMGetNumArgOperands(call); number++)
            if (goes_by_reference(LLVMGetCallSiteEnumAttribute(call, number, byval),
                                  LLVMGetCallSiteEnumAttribute(call, number, align), least_size))
                LLVMRemoveCallSiteEnumAttribute(call, number, byval);
}
