// LLVM 22 miscompiles some branches for amdgcn. Its structurizer hoists a free instruction, such as `pointer + 1`, out
// of what it takes for the else of an if; where more than two paths merge, some lanes then get an undefined value.
// (llvm-project pull request 183792 corrects it.) The code generator's own passes make such instructions too, so it is
// stopped just before the structurizer, the instructions are pinned down, and it goes on.
#include "tools/cgpu-cc/amdgcn/amdgcn.h"

/// Only the instruction that a phi names is hoisted, and only if its operands come from outside its block.
static void pin_incoming_values(LLVMValueRef phi) {
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef value = LLVMGetIncomingValue(phi, i);
        LLVMBasicBlockRef block = LLVMGetIncomingBlock(phi, i);
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
        if (LLVMIsAInstruction(value) && !LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == block &&
            LLVMGetNumSuccessors(branch) == 1)
            LLVMSetOperand(phi, i, LLVMBuildFreeze(ir_before(branch), value, ""));
    }
}

void amdgcn_emit(LLVMModuleRef module, LLVMTargetMachineRef machine, struct text *object) {
    struct text unwanted = {0};
    ir_set_llvm_option("-start-before=");
    // LLVM knows a pass by its name only once it has used it.
    LLVMModuleRef empty = LLVMModuleCreateWithNameInContext("", ir_context());
    ir_retarget(empty, machine);
    ir_emit(empty, machine, LLVMAssemblyFile, &unwanted);
    ir_set_llvm_option("-stop-before=structurizecfg");
    ir_emit(module, machine, LLVMAssemblyFile, &unwanted);
    text_free(&unwanted);

    // The second half has little alias analysis, so the loads that the scalar unit can do are marked now. This pass
    // also marks what is uniform, which may not stay true.
    ir_run_passes(module, "function(amdgpu-annotate-uniform)", machine, false);
    unsigned uniform = ir_metadata_kind("amdgpu.uniform");
    FOR_EACH_FUNCTION(function, module) {
        FOR_EACH_INSTRUCTION(instruction, function) {
            LLVMSetMetadata(instruction, uniform, NULL);
            if (LLVMIsAPHINode(instruction)) pin_incoming_values(instruction);
        }
    }

    ir_set_llvm_option("-stop-before=");
    ir_set_llvm_option("-start-before=structurizecfg");
    ir_emit(module, machine, LLVMObjectFile, object);
}
