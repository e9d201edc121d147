// Makes each call through a pointer a switch over the functions of its type, whose addresses become small numbers.
#include "compiler/spirv/lowering/stages.h"

#include <stdlib.h>

/// Functions are numbered in steps that keep the alignment that the optimizer may have assumed.
enum { FUNCTION_ALIGNMENT = 16 };

/// The calls of one type share a switch if theirs would have more cases than this in all.
enum { MAX_COPIED_CASES = 128 };

static LLVMValueRef address_of_function(size_t index) {
    return LLVMConstIntToPtr(ir_i64((index + 1) * FUNCTION_ALIGNMENT), ir_pointer_type(0));
}

static LLVMValueRef build_direct_call(LLVMValueRef function, LLVMValueRef *arguments) {
    LLVMValueRef call = build_call_of(function, arguments);
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
    return call;
}

/// The arguments and then the callee, in a new array.
static LLVMValueRef *operands_of(LLVMValueRef call) {
    LLVMValueRef *operands = new_values((size_t)LLVMGetNumOperands(call));
    for (int i = 0; i < LLVMGetNumOperands(call); i++) operands[i] = LLVMGetOperand(call, i);
    return operands;
}

static void make_direct(LLVMValueRef call, const struct value_set *targets, LLVMValueRef bad_call) {
    split_block_before(call);
    LLVMBasicBlockRef unknown = new_block();
    LLVMValueRef choice =
        LLVMBuildSwitch(builder(), build_resize(build_bits(LLVMGetCalledValue(call)), WORD_BITS), unknown, 0);
    LLVMPositionBuilderAtEnd(builder(), unknown);
    build_direct_call(bad_call, NULL);
    LLVMBuildUnreachable(builder());

    insert_before(call);
    LLVMValueRef result = LLVMGetFirstUse(call) ? build_phi_before(call, LLVMTypeOf(call)) : NULL;
    LLVMValueRef *arguments = operands_of(call);
    for (size_t i = 0; i < targets->count; i++) {
        if (LLVMGlobalGetValueType(targets->items[i]) != LLVMGetCalledFunctionType(call)) continue;
        LLVMBasicBlockRef block = new_block();
        LLVMAddCase(choice, ir_i32((uint32_t)(i + 1) * FUNCTION_ALIGNMENT), block);
        LLVMPositionBuilderAtEnd(builder(), block);
        LLVMValueRef direct = build_direct_call(targets->items[i], arguments);
        jump_to(call);
        if (result) add_incoming(result, direct, block);
    }
    ir_replace(call, result);
}

/// Adds a function that calls its last parameter with the rest. Returns that call.
static LLVMValueRef add_selector(LLVMValueRef model) {
    LLVMTypeRef type = LLVMGetCalledFunctionType(model);
    unsigned count = LLVMCountParamTypes(type);
    LLVMTypeRef *types = (LLVMTypeRef *)allocate(count + 1, sizeof(LLVMTypeRef));
    LLVMGetParamTypes(type, types);
    types[count] = ir_pointer_type(0);
    LLVMValueRef selector = ir_add_function(LLVMGetGlobalParent(ir_function_of(model)), SELECTOR_PREFIX,
                                            LLVMFunctionType(LLVMTypeOf(model), types, count + 1, false));
    ir_add_attribute(selector, LLVMAttributeFunctionIndex, "convergent", 0);
    LLVMValueRef *parameters = new_values(count + 1);
    LLVMGetParams(selector, parameters);
    insert_at_end(LLVMGetEntryBasicBlock(selector));
    LLVMSetCurrentDebugLocation2(builder(), NULL);
    LLVMValueRef call = LLVMBuildCall2(builder(), type, parameters[count], parameters, count, "");
    LLVMBuildRet(builder(), LLVMTypeIsSized(LLVMTypeOf(call)) ? call : NULL);
    free((void *)types);
    return call;
}

static void make_all_direct(const struct value_set *calls, const struct value_set *targets, LLVMValueRef bad_call) {
    size_t cases = 0;
    for (size_t i = 0; i < targets->count; i++)
        cases += LLVMGlobalGetValueType(targets->items[i]) == LLVMGetCalledFunctionType(calls->items[0]);
    if ((calls->count - 1) * cases <= MAX_COPIED_CASES) {
        for (size_t i = 0; i < calls->count; i++) make_direct(calls->items[i], targets, bad_call);
        return;
    }
    LLVMValueRef shared = add_selector(calls->items[0]);
    for (size_t i = 0; i < calls->count; i++) {
        insert_before(calls->items[i]);
        ir_replace(calls->items[i], build_direct_call(ir_function_of(shared), operands_of(calls->items[i])));
    }
    make_direct(shared, targets, bad_call);
}

void make_calls_direct(LLVMModuleRef module, LLVMValueRef bad_call) {
    struct value_set targets = {0}, *calls = NULL; // The calls of each type.
    size_t type_count = 0;
    FOR_EACH_FUNCTION(function, module)
        if (ir_is_address_taken(function)) value_set_add(&targets, function);
    FOR_EACH_IN_MODULE(call, module) {
        if (!ir_is_indirect_call(call)) {
            ir_check_call(call); // Optimizing may have found a pointer's one target.
            continue;
        }
        size_t type = 0;
        while (type < type_count && LLVMGetCalledFunctionType(calls[type].items[0]) != LLVMGetCalledFunctionType(call))
            type++;
        if (type == type_count) APPEND(calls, type_count) = (struct value_set){0};
        value_set_add(&calls[type], call);
    }
    for (size_t type = 0; type < type_count; type++) {
        make_all_direct(&calls[type], &targets, bad_call);
        value_set_free(&calls[type]);
    }
    for (size_t i = 0; i < targets.count; i++) ir_replace_address(targets.items[i], address_of_function(i));
    value_set_free(&targets);
}
