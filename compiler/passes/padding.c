// LLVM moves a struct field by field and skips its padding. But clang gives a union the type of one member, whose
// padding is another member's data. So the types that cross a call get fields in their gaps:
//
//     { i8, double }      ->      { i8, [7 x i8], double }
#include "compiler/ir/builder.h"
#include "compiler/passes/passes.h"

#include <llvm-c/Target.h>

static uint64_t size_of(LLVMTypeRef type) { return LLVMABISizeOfType(layout(), type); }

static LLVMTypeRef filled(LLVMTypeRef type);

static LLVMTypeRef filled_struct(LLVMTypeRef type) {
    LLVMTypeRef *fields = NULL;
    size_t count = 0, original_count = member_count(type);
    bool changes = false;
    for (unsigned i = 0; i < original_count; i++) {
        LLVMTypeRef field = member_type(type, i);
        APPEND(fields, count) = filled(field);
        uint64_t end = LLVMOffsetOfElement(layout(), type, i) + size_of(field);
        uint64_t next = i + 1 < original_count ? LLVMOffsetOfElement(layout(), type, i + 1) : size_of(type);
        changes |= fields[count - 1] != field || next > end;
        if (next > end) APPEND(fields, count) = LLVMArrayType2(ir_integer_type(8), next - end);
    }
    if (changes) type = LLVMStructTypeInContext(ir_context(), fields, (unsigned)count, LLVMIsPackedStruct(type));
    return type;
}

/// A type of the same size and alignment that moves every bit. It is `type` itself where that does.
static LLVMTypeRef filled(LLVMTypeRef type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMStructTypeKind: return filled_struct(type);
    case LLVMArrayTypeKind: return LLVMArrayType2(filled(LLVMGetElementType(type)), LLVMGetArrayLength2(type));
    case LLVMVectorTypeKind:
        return LLVMVectorType(filled(LLVMGetElementType(type)),
                              (unsigned)(size_of(type) / size_of(LLVMGetElementType(type))));
    // A processor with no 16-bit reals may move one as a float, which changes a NaN.
    case LLVMHalfTypeKind:
    case LLVMBFloatTypeKind:
    case LLVMIntegerTypeKind: return ir_integer_type(8 * (unsigned)size_of(type));
    default: return type;
    }
}

/// `byval` is an attribute of that kind, or NULL. Returns the one to use.
static LLVMAttributeRef filled_byval(LLVMAttributeRef byval) {
    if (!byval) return NULL;
    return LLVMCreateTypeAttribute(ir_context(), ir_attribute_kind("byval"), filled(LLVMGetTypeAttributeValue(byval)));
}

static LLVMTypeRef with_filled_result(LLVMTypeRef function) {
    LLVMTypeRef result = LLVMGetReturnType(function);
    if (LLVMGetTypeKind(result) != LLVMStructTypeKind) return function;
    unsigned count = LLVMCountParamTypes(function);
    LLVMTypeRef *parameters = new_types(count);
    LLVMGetParamTypes(function, parameters);
    function = LLVMFunctionType(filled(result), parameters, count, LLVMIsFunctionVarArg(function));
    return function;
}

/// clang stores a struct that a call returns field by field. The first of those stores now takes all of it.
static void store_whole(LLVMValueRef call, LLVMValueRef whole) {
    FOR_EACH_USE(use, call) {
        LLVMValueRef field = LLVMGetUser(use);
        if (!LLVMIsAExtractValueInst(field)) {
            LLVMSetOperand(field, 0, whole);
            continue;
        }
        LLVMValueRef store = LLVMGetUser(LLVMGetFirstUse(field));
        if (LLVMGetIndices(field)[0] == 0)
            LLVMSetOperand(store, 0, whole);
        else
            LLVMInstructionEraseFromParent(store);
        LLVMInstructionEraseFromParent(field);
    }
    LLVMInstructionEraseFromParent(call);
}

static void fill_call(LLVMValueRef call) {
    unsigned count = LLVMGetNumArgOperands(call);
    for (unsigned i = 1; i <= count; i++) {
        LLVMAttributeRef byval = filled_byval(LLVMGetCallSiteEnumAttribute(call, i, ir_attribute_kind("byval")));
        if (byval) LLVMAddCallSiteAttribute(call, i, byval);
    }
    LLVMTypeRef type = with_filled_result(LLVMGetCalledFunctionType(call));
    if (type == LLVMGetCalledFunctionType(call)) return;
    LLVMValueRef *arguments = new_values(count);
    for (unsigned i = 0; i < count; i++) arguments[i] = LLVMGetOperand(call, i);
    store_whole(call, ir_copy_call(call, type, arguments, count, count));
}

/// clang returns a struct by loading it from a variable.
static void return_whole(LLVMValueRef instruction, LLVMTypeRef type) {
    LLVMValueRef value = LLVMGetOperand(instruction, 0), whole = LLVMGetUndef(type);
    if (LLVMTypeOf(value) == type) return;
    if (LLVMIsALoadInst(value)) {
        insert_before(value);
        whole = LLVMBuildLoad2(builder(), type, LLVMGetOperand(value, 0), "");
        LLVMSetAlignment(whole, LLVMGetAlignment(value));
    }
    LLVMSetOperand(instruction, 0, whole);
    if (LLVMIsALoadInst(value)) LLVMInstructionEraseFromParent(value);
}

static void fill_function(LLVMValueRef function) {
    for (unsigned i = 1; i <= LLVMCountParams(function); i++) {
        LLVMAttributeRef byval = filled_byval(ir_attribute(function, i, "byval"));
        if (byval) LLVMAddAttributeAtIndex(function, i, byval);
    }
    LLVMTypeRef type = with_filled_result(LLVMGlobalGetValueType(function));
    if (type == LLVMGlobalGetValueType(function)) return;
    FOR_EACH_INSTRUCTION(instruction, function)
        if (LLVMIsAReturnInst(instruction)) return_whole(instruction, LLVMGetReturnType(type));
    ir_retype_function(function, type);
}

void keep_padding(LLVMModuleRef module) {
    struct value_set calls = {0};
    FOR_EACH_IN_MODULE(instruction, module) {
        LLVMValueRef callee = ir_callee(instruction);
        if (callee ? !LLVMIsDeclaration(callee) : ir_is_indirect_call(instruction)) value_set_add(&calls, instruction);
    }
    for (size_t i = 0; i < calls.count; i++) fill_call(calls.items[i]);
    value_set_free(&calls);
    FOR_EACH_FUNCTION(function, module)
        if (!LLVMIsDeclaration(function)) fill_function(function);
}
