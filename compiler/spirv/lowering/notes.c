// Notes tell the user, through `cgpu inspect`, which line made a kernel slow.
#include "compiler/spirv/lowering/stages.h"

/// What the optimizer has made has no line of its own. A branch then takes its condition's, or else the next one.
static LLVMValueRef nearest_with_line(LLVMValueRef instruction) {
    if (!LLVMGetDebugLocLine(instruction) && LLVMIsABranchInst(instruction) && LLVMIsConditional(instruction)) {
        LLVMValueRef condition = LLVMIsAInstruction(LLVMGetCondition(instruction));
        if (condition && LLVMGetDebugLocLine(condition)) return condition;
    }
    while (instruction && !LLVMGetDebugLocLine(instruction)) instruction = ir_next_instruction(instruction);
    return instruction;
}

void add_note(struct unit *unit, LLVMValueRef instruction, const char *text) {
    LLVMValueRef blamed = nearest_with_line(instruction);
    const char *site = blamed ? ir_site(blamed) : definition_site(unit->kernel->name);
    strings_add(&unit->notes, format_text("%s: %s", site, text));
}
