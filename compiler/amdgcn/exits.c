// The hardware can end only a whole wave. That will do for a failure, but after exit(0) the other lanes must go on.
// So such a thread returns from each of its callers in turn, as if it unwound:
//
//     void f(void) { exit(0); }             ->    void f(void) { *has_exited = true; return; }
//     void kernel(void) { f(); work(); }    ->    void kernel(void) { f(); if (*has_exited) return; work(); }
//
// The flag is a local of the kernel. Its address is the same in every thread, so a shared variable can hold that.
#include "compiler/amdgcn/amdgcn.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/call_graph.h"

#define EXIT_IF BUILTIN_PREFIX "exit_if"

static void mark_call(LLVMValueRef call) {
    LLVMValueRef status = LLVMGetOperand(call, 0);
    if (LLVMIsAConstantInt(status) && !LLVMIsNull(status)) return;
    insert_before(call);
    BUILD_CALL(EXIT_IF, ir_void_type(), build_compare_with(LLVMIntEQ, status, 0));
}

/// Calls through a pointer get a function that makes the direct call.
static void wrap(LLVMValueRef exit_function) {
    LLVMValueRef wrapper = ir_add_function(LLVMGetGlobalParent(exit_function), "__cgpu_exit_through_pointer",
                                           LLVMGlobalGetValueType(exit_function));
    LLVMReplaceAllUsesWith(exit_function, wrapper);
    LLVMValueRef status = LLVMGetParam(wrapper, 0);
    insert_at_end(LLVMGetFirstBasicBlock(wrapper));
    build_call_of(exit_function, &status);
    LLVMBuildRetVoid(builder());
}

void amdgcn_mark_exits(struct job *job) {
    static const char *const names[] = {"exit", "_Exit"};
    LLVMTypeRef status_type = word_type(), type = LLVMFunctionType(ir_void_type(), &status_type, 1, false);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        LLVMValueRef function = LLVMGetNamedFunction(job->module, names[i]);
        if (!function || !LLVMIsDeclaration(function) || LLVMGlobalGetValueType(function) != type) continue;
        if (ir_is_address_taken(function)) wrap(function);
        FOR_EACH_USE(use, function)
            if (LLVMGetCalledFunctionType(LLVMGetUser(use)) == type) mark_call(LLVMGetUser(use));
    }
}

/// The calls that may not come back.
static struct value_set find_exiting_calls(LLVMValueRef builtin) {
    struct value_set target = {0}, calls = {0};
    value_set_add(&target, builtin);
    struct callers callers = find_callers(target);
    FOR_EACH_IN_MODULE(instruction, LLVMGetGlobalParent(builtin))
        if (leads_to(&callers, instruction)) value_set_add(&calls, instruction);
    value_set_free(&callers.functions);
    return calls;
}

/// What the source promised of a function's return does not hold for a thread that has exited.
static void allow_return(LLVMValueRef call) {
    LLVMRemoveCallSiteEnumAttribute(call, LLVMAttributeFunctionIndex, ir_attribute_kind("noreturn"));
    LLVMRemoveCallSiteEnumAttribute(call, LLVMAttributeReturnIndex, ir_attribute_kind("noundef"));
    LLVMSetTailCallKind(call, LLVMTailCallKindNone);
    ir_remove_attribute(ir_function_of(call), LLVMAttributeFunctionIndex, "noreturn");
    ir_remove_attribute(ir_function_of(call), LLVMAttributeReturnIndex, "noundef");
}

/// Leaves the insertion point just before the new return.
static void return_if(LLVMValueRef condition, LLVMValueRef next) {
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(ir_function_of(next)));
    split_block_before(next);
    LLVMBasicBlockRef leaving = new_block();
    LLVMBuildCondBr(builder(), condition, leaving, LLVMGetInstructionParent(next));
    insert_at_end(leaving);
    insert_before(result == ir_void_type() ? LLVMBuildRetVoid(builder())
                                           : LLVMBuildRet(builder(), LLVMConstNull(result)));
}

static LLVMValueRef add_flag_address(LLVMModuleRef module) {
    LLVMValueRef address = LLVMAddGlobal(module, ir_pointer_type(SPACE_FLAT), "__cgpu_has_exited");
    LLVMSetLinkage(address, LLVMInternalLinkage);
    LLVMSetInitializer(address, LLVMGetUndef(ir_pointer_type(SPACE_FLAT)));
    LLVMSetSection(address, SHARED_SECTION);
    return address;
}

static LLVMValueRef find_flag(LLVMValueRef address) {
    return LLVMBuildLoad2(builder(), ir_pointer_type(SPACE_FLAT), address, "");
}

static void give_flag(LLVMValueRef kernel, LLVMValueRef address) {
    insert_before(ir_first_instruction(kernel));
    LLVMValueRef flag = LLVMBuildAlloca(builder(), word_type(), "has_exited");
    insert_at_entry(kernel);
    LLVMBuildStore(builder(), ir_i32(false), flag);
    LLVMBuildStore(builder(), flag, address);
}

void amdgcn_lower_exits(struct job *job) {
    LLVMValueRef builtin = LLVMGetNamedFunction(job->module, EXIT_IF);
    if (!builtin) return;
    struct value_set calls = find_exiting_calls(builtin), kernels_with_flags = {0};
    LLVMValueRef address = add_flag_address(job->module);
    for (size_t i = 0; i < calls.count; i++) {
        LLVMValueRef call = calls.items[i], next = LLVMGetNextInstruction(call), caller = ir_function_of(call);
        bool is_in_kernel = manifest_find_kernel(job->manifest, ir_name(caller));
        allow_return(call);
        if (ir_callee(call) == builtin) {
            return_if(LLVMGetOperand(call, 0), next);
            if (!is_in_kernel) LLVMBuildStore(builder(), ir_i32(true), find_flag(address));
            LLVMInstructionEraseFromParent(call);
        } else {
            if (is_in_kernel && value_set_add(&kernels_with_flags, caller)) give_flag(caller, address);
            insert_before(next);
            return_if(build_compare_with(LLVMIntNE, LLVMBuildLoad2(builder(), word_type(), find_flag(address), ""), 0),
                      next);
        }
    }
    value_set_free(&kernels_with_flags);
    value_set_free(&calls);
}
