// clang made the code for nvptx64, and said so on every function.
#include "compiler/passes/passes.h"

/// String attributes name a processor or its modes. "no-builtins" stops the optimizer from inventing library calls.
static void neutralize(LLVMValueRef function) {
    unsigned count = LLVMGetAttributeCountAtIndex(function, LLVMAttributeFunctionIndex);
    LLVMAttributeRef *attributes = (LLVMAttributeRef *)allocate(count, sizeof(LLVMAttributeRef));
    LLVMGetAttributesAtIndex(function, LLVMAttributeFunctionIndex, attributes);
    for (unsigned i = 0, length; i < count; i++) {
        if (!LLVMIsStringAttribute(attributes[i])) continue;
        const char *key = LLVMGetStringAttributeKind(attributes[i], &length);
        if (length == strlen(NO_TABLES_ATTRIBUTE) && memcmp(key, NO_TABLES_ATTRIBUTE, length) == 0) continue;
        LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, key, length);
    }
    if (!LLVMIsDeclaration(function)) ir_set_string_attribute(function, "no-builtins", "");
}

void neutralize_attributes(LLVMModuleRef module) {
    FOR_EACH_FUNCTION(function, module) neutralize(function);
}
