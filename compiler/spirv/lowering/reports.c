// Finds the code that reports a failure, once it has been inlined. No other thread reads what that writes, so it can
// wait until the kernel's end, and no barrier need order it.
#include "compiler/spirv/lowering/convergence.h"

#define REPORT_FLAG "cgpu.report"

void mark_failure_report(LLVMModuleRef module) {
    FOR_EACH_FUNCTION(function, module) {
        if (LLVMIsDeclaration(function) || !is_any_of(ir_name(function), SYMBOL_STOP_WITH "," SYMBOL_STOP_AT_ACCESS))
            continue;
        insert_at_entry(function);
        build_builtin(BUILTIN_REPORT, ir_void_type(), NULL, 0);
    }
}

void flag_reports(LLVMValueRef function) {
    struct value_set starts = {0};
    FOR_EACH_INSTRUCTION(instruction, function)
        if (builtin_of(instruction) == BUILTIN_REPORT) value_set_add(&starts, instruction);
    for (size_t i = 0; i < starts.count; i++) {
        FOR_EACH_(instruction, starts.items[i], LLVMGetNextInstruction) ir_set_flag(instruction, REPORT_FLAG);
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(starts.items[i]));
        for (unsigned j = 0; j < LLVMGetNumSuccessors(jump); j++)
            value_set_add(&starts, LLVMGetFirstInstruction(LLVMGetSuccessor(jump, j)));
    }
    value_set_free(&starts);
}

bool is_in_report(LLVMValueRef instruction) { return LLVMGetMetadata(instruction, ir_metadata_kind(REPORT_FLAG)); }
