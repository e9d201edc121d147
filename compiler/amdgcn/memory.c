// Where variables live on an AMD GPU, and how far atomics reach.
#include "compiler/amdgcn/amdgcn.h"
#include "compiler/ir/builder.h"

static void place_global(LLVMValueRef global) {
    if (ir_is_shared(global)) {
        ir_move_global(global, SPACE_SHARED);
        return;
    }
    LLVMValueRef moved = ir_move_global(global, LLVMIsGlobalConstant(global) ? SPACE_CONSTANT : SPACE_GLOBAL);
    // The runtime finds only the symbols that are exported.
    if (LLVMGetLinkage(moved) == LLVMExternalLinkage) LLVMSetVisibility(moved, LLVMProtectedVisibility);
}

/// The builder takes an alloca's address space from the module's data layout.
static void place_alloca(LLVMValueRef alloca) {
    LLVMTypeRef type = amdgcn_pinned_type(LLVMGetAllocatedType(alloca));
    insert_before(alloca);
    LLVMValueRef placed = LLVMBuildArrayAlloca(builder(), type, LLVMGetOperand(alloca, 0), "");
    LLVMSetAlignment(placed, LLVMGetAlignment(alloca));
    // The inliner moves a run of allocas to the caller's start, so the cast comes after the run.
    LLVMValueRef after = alloca;
    while (LLVMIsAAllocaInst(after)) after = LLVMGetNextInstruction(after);
    insert_before(after);
    LLVMValueRef flat = LLVMBuildAddrSpaceCast(builder(), placed, ir_pointer_type(SPACE_FLAT), "");
    // These two take only an alloca itself.
    FOR_EACH_USE(use, alloca) {
        LLVMValueRef user = LLVMGetUser(use);
        bool starts = is_intrinsic(user, "lifetime.start");
        if (!starts && !is_intrinsic(user, "lifetime.end")) continue;
        insert_before(user);
        BUILD_CALL(starts ? "llvm.lifetime.start.p5" : "llvm.lifetime.end.p5", ir_void_type(), placed);
        LLVMInstructionEraseFromParent(user);
    }
    LLVMReplaceAllUsesWith(alloca, flat);
    LLVMInstructionEraseFromParent(alloca);
}

/// By default an atomic reaches the host too, and most of them become compare-and-swap loops that can cross PCIe.
static void confine_to_device(LLVMValueRef atomic) {
    bool is_system_wide = LLVMGetAtomicSyncScopeID(atomic) == ir_scope(SYSTEM_SCOPE);
    LLVMSetAtomicSyncScopeID(atomic, ir_scope(is_system_wide ? "" : "agent"));
    if (is_system_wide || !LLVMIsAAtomicRMWInst(atomic)) return;
    ir_set_flag(atomic, "amdgpu.no.fine.grained.memory");
    ir_set_flag(atomic, "amdgpu.no.remote.memory");
}

void amdgcn_place_memory(LLVMModuleRef module) {
    FOR_EACH_GLOBAL(global, module)
        if (LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == SPACE_FLAT && LLVMGetInitializer(global))
            place_global(global);
    struct value_set allocas = {0};
    FOR_EACH_FUNCTION(function, module) {
        FOR_EACH_INSTRUCTION(instruction, function) {
            if (LLVMIsAAllocaInst(instruction))
                value_set_add(&allocas, instruction);
            else if (LLVMIsAtomic(instruction))
                confine_to_device(instruction);
        }
    }
    for (size_t i = 0; i < allocas.count; i++) place_alloca(allocas.items[i]);
    value_set_free(&allocas);
}
