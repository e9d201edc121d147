// What device/amdgcn asks for and C cannot say.
#include "compiler/amdgcn/amdgcn.h"
#include "compiler/ir/builder.h"

enum { DYNAMIC_SHARED_ALIGNMENT = 16 };

static const struct fence {
    const char *name, *scope;
    LLVMAtomicOrdering ordering;
} fences[] = {
    {AMDGCN_RELEASE_BLOCK, "workgroup", LLVMAtomicOrderingRelease},
    {AMDGCN_ACQUIRE_BLOCK, "workgroup", LLVMAtomicOrderingAcquire},
    {AMDGCN_FENCE_BLOCK, "workgroup", LLVMAtomicOrderingSequentiallyConsistent},
    {AMDGCN_RELEASE_WAVE, "wavefront", LLVMAtomicOrderingRelease},
    {AMDGCN_ACQUIRE_WAVE, "wavefront", LLVMAtomicOrderingAcquire},
};

/// Starts the body of a builtin. Returns false if the module does not use it.
static bool define(LLVMValueRef builtin) {
    if (!builtin) return false;
    LLVMSetLinkage(builtin, LLVMInternalLinkage);
    ir_add_attribute(builtin, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    insert_at_end(ir_add_block(builtin));
    return true;
}

static void define_fence(LLVMModuleRef module, const struct fence *fence) {
    if (!define(LLVMGetNamedFunction(module, fence->name))) return;
    unsigned scope = ir_scope(fence->scope);
    LLVMBuildFenceSyncScope(builder(), fence->ordering, scope, "");
    LLVMBuildRetVoid(builder());
}

void amdgcn_assemble(const char *code) {
    LLVMAddCallSiteAttribute(build_assembly(ir_void_type(), code, "~{memory}", NULL, 0), LLVMAttributeFunctionIndex,
                             LLVMCreateEnumAttribute(ir_context(), ir_attribute_kind("convergent"), 0));
}

// LLVM's intrinsic for this claims to touch no memory, so the record of the failure could be written after it.
static void define_end_wave(LLVMModuleRef module) {
    if (!define(LLVMGetNamedFunction(module, AMDGCN_END_WAVE))) return;
    amdgcn_assemble("s_endpgm");
    LLVMBuildRetVoid(builder());
}

// The code generator defines a descriptor, "name.kd", for each kernel. Comparing those costs nothing until a failure.
static void define_find_kernel(const struct job *job) {
    LLVMValueRef builtin = LLVMGetNamedFunction(job->module, AMDGCN_FIND_KERNEL), index = ir_i32(0);
    if (!define(builtin)) return;
    for (uint32_t i = 1; i < job->manifest->kernel_count; i++) {
        const char *name = format_text("%s.kd", job->manifest->kernels[i].name);
        LLVMValueRef descriptor = LLVMAddGlobalInAddressSpace(job->module, ir_integer_type(8), name, SPACE_CONSTANT);
        LLVMSetVisibility(descriptor, LLVMProtectedVisibility);
        LLVMValueRef address = LLVMConstPtrToInt(descriptor, ir_integer_type(64));
        LLVMValueRef matches = LLVMBuildICmp(builder(), LLVMIntEQ, LLVMGetParam(builtin, 0), address, "");
        index = LLVMBuildSelect(builder(), matches, ir_i32(i), index, "");
    }
    LLVMBuildRet(builder(), index);
}

void amdgcn_lower_builtins(struct job *job) {
    for (size_t i = 0; i < COUNT_OF(fences); i++) define_fence(job->module, &fences[i]);
    define_end_wave(job->module);
    define_find_kernel(job);
    // The code generator puts an external shared array of no length after the static ones.
    LLVMValueRef dynamic_shared = LLVMGetNamedGlobal(job->module, AMDGCN_DYNAMIC_SHARED);
    if (dynamic_shared) LLVMSetAlignment(ir_move_global(dynamic_shared, SPACE_SHARED), DYNAMIC_SHARED_ALIGNMENT);
}
