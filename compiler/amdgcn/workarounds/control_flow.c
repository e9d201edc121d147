// The code generator, stopped just before its structurizer so that four miscompilations of LLVM 22 can be kept out of
// it. Its own earlier passes make the shapes that go wrong, so they cannot be removed before it starts.
// Each has the test that its comment names, in test/compiler/stages or test/amd.
#include "compiler/amdgcn/amdgcn.h"
#include "compiler/ir/builder.h"

/// pinned_values: the structurizer hoists a free instruction, such as `pointer + 1`, out of what it takes for the else
/// of an if. Where more than two paths merge, some lanes then get an undefined value (llvm-project's pull request
/// 183792 corrects it). It moves only what a phi names, and only if the operands come from outside the block, so a
/// freeze stops it.
static void pin_incoming_values(LLVMValueRef phi) {
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef value = LLVMGetIncomingValue(phi, i);
        LLVMBasicBlockRef block = LLVMGetIncomingBlock(phi, i);
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
        if (LLVMIsAInstruction(value) && !LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == block &&
            LLVMGetNumSuccessors(branch) == 1) {
            insert_before(branch);
            LLVMSetOperand(phi, i, LLVMBuildFreeze(builder(), value, ""));
        }
    }
}

void amdgcn_prepare_for_structurizer(LLVMValueRef function) {
    // one_back_edge: a loop with two back edges becomes two loops with one header, and the lanes that leave the inner
    // one early lose the conditions that they computed in it.
    ir_run_function_passes(function, "loop-simplify,unify-loop-exits");
    FOR_EACH_INSTRUCTION(instruction, function)
        if (LLVMIsAPHINode(instruction)) pin_incoming_values(instruction);
}

static bool has_scope(LLVMValueRef atomic, const char *scope) {
    return LLVMGetAtomicSyncScopeID(atomic) == ir_scope(scope);
}

/// amd-objects: a fence waits for earlier accesses. LLVM drops the wait where it sees none, before it has looked at a
/// loop's back edge (pull request 220356 shows it), and a barrier then overtakes the last round's stores. It cannot
/// drop assembly.
static void spell_out_wait(LLVMValueRef atomic, const struct amdgcn_processor *processor) {
    LLVMAtomicOrdering ordering =
        LLVMIsAAtomicCmpXchgInst(atomic) ? LLVMGetCmpXchgSuccessOrdering(atomic) : LLVMGetOrdering(atomic);
    bool releases = ordering >= LLVMAtomicOrderingRelease;
    if (releases && has_scope(atomic, "workgroup")) {
        insert_before(atomic);
        amdgcn_assemble(processor->block_wait);
    } else if ((releases || LLVMIsAFenceInst(atomic)) && (has_scope(atomic, "agent") || has_scope(atomic, ""))) {
        insert_before(atomic);
        amdgcn_assemble(processor->device_wait);
    }
}

static bool feeds_product_in_block(LLVMValueRef value) {
    FOR_EACH_USE(use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMGetInstructionParent(user) == LLVMGetInstructionParent(value) && is_intrinsic(user, "amdgcn.wmma"))
            return true;
    }
    return false;
}

/// amd-matrix: a WMMA is not marked as convergent (pull request 178314 corrects it), so it sinks into a branch where
/// only some lanes use the result, and the others never make their operands. A use in its own block holds it there.
static void pin_product(LLVMValueRef product) {
    if (feeds_product_in_block(product)) return;
    insert_after(product);
    build_assembly(ir_void_type(), "", "v,~{memory}", &product, 1);
}

void amdgcn_emit(LLVMModuleRef module, const struct amdgcn_processor *processor, LLVMTargetMachineRef machine,
                 struct text *object) {
    amdgcn_keep_to_family(module, processor); // For the functions that have been added since the optimizer.
    struct text unwanted = {0};
    ir_set_llvm_option("-start-before=");
    // LLVM knows a pass by its name only once it has used it.
    LLVMModuleRef empty = LLVMModuleCreateWithNameInContext("", ir_context());
    ir_retarget(empty, machine);
    ir_emit(empty, machine, LLVMAssemblyFile, &unwanted);
    ir_set_llvm_option("-stop-before=structurizecfg");
    ir_emit(module, machine, LLVMAssemblyFile, &unwanted);
    text_free(&unwanted);

    FOR_EACH_FUNCTION(function, module)
        if (!LLVMIsDeclaration(function)) amdgcn_prepare_for_structurizer(function);
    // The second half has little alias analysis, so the loads that the scalar unit can do are marked now. This pass
    // also marks what is uniform, which may not stay true.
    ir_run_passes(module, "function(amdgpu-annotate-uniform)", machine, false);
    unsigned uniform = ir_metadata_kind("amdgpu.uniform");
    FOR_EACH_FUNCTION(function, module) {
        FOR_EACH_INSTRUCTION(instruction, function) {
            LLVMSetMetadata(instruction, uniform, NULL);
            if (LLVMIsAtomic(instruction)) spell_out_wait(instruction, processor);
            if (is_intrinsic(instruction, "amdgcn.wmma")) pin_product(instruction);
        }
    }

    ir_set_llvm_option("-stop-before=");
    ir_set_llvm_option("-start-before=structurizecfg");
    ir_emit(module, machine, LLVMObjectFile, object);
}
