#include "test/compiler/stages/stages.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/ExecutionEngine.h>
#include <llvm-c/IRReader.h>

void assert_valid(LLVMModuleRef module) {
    char *message;
    ck_assert_msg(!LLVMVerifyModule(module, LLVMReturnStatusAction, &message), "%.1500s", message);
}

LLVMModuleRef parse(const char *text) {
    LLVMModuleRef module;
    char *message;
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(text, strlen(text), "test");
    ck_assert_msg(!LLVMParseIRInContext2(ir_context(), buffer, &module, &message), "%s", message);
    assert_valid(module);
    ir_retarget(module, ir_target_machine("nvptx64-nvidia-cuda", "sm_75", "", 2));
    set_layout(module);
    return module;
}

LLVMValueRef parse_function(const char *text) { return LLVMGetNamedFunction(parse(text), "f"); }

LLVMValueRef named_instruction(LLVMValueRef function, const char *name) {
    FOR_EACH_INSTRUCTION(instruction, function)
        if (strcmp(ir_name(instruction), name) == 0) return instruction;
    ck_abort_msg("there is no %%%s", name);
}

struct value_set calls_in(LLVMValueRef function, const char *callee) {
    struct value_set calls = {0};
    FOR_EACH_INSTRUCTION(instruction, function)
        if (ir_calls(instruction, callee)) value_set_add(&calls, instruction);
    return calls;
}

binary_function *compile_natively(LLVMValueRef function) {
    LLVMModuleRef module = LLVMGetGlobalParent(function);
    assert_valid(module);
    ir_retarget(module, ir_target_machine(LLVMGetDefaultTargetTriple(), "", "", 0));
    LLVMExecutionEngineRef engine;
    char *message;
    ck_assert_msg(!LLVMCreateJITCompilerForModule(&engine, module, 0, &message), "%s", message);
    return (binary_function *)(uintptr_t)LLVMGetFunctionAddress(engine, ir_name(function));
}

void add_tests(TCase *tests) {
    add_flow_tests(tests);
    add_analysis_tests(tests);
    add_rewrite_tests(tests);
    add_workaround_tests(tests);
}
