// LLVM's AMD back end takes a time that grows with the square of a function's blocks, and its scheduler is the worst.
#include "compiler/amdgcn/amdgcn.h"
#include "compiler/ir/flow.h"

enum { MAX_SCHEDULED_BLOCKS = 500, MAX_WHOLE_BLOCKS = 1000, MAX_BLOCKS = 15000 };

void amdgcn_spare_optimizer(LLVMModuleRef module) {
    // This pass analyzes each function's divergence several times, for a few calls that it may then drop.
    FOR_EACH_FUNCTION(function, module)
        if (LLVMCountBasicBlocks(function) > MAX_SCHEDULED_BLOCKS)
            ir_set_llvm_option("-amdgpu-enable-uniform-intrinsic-combine=false");
}

/// A piece has its kernel's attributes, and LLVM says that a kernel needs none of these, since it always gets them.
static void ask_for_first_indexes(LLVMValueRef piece) {
    static const char *const claims[] = {"amdgpu-no-workitem-id-x", "amdgpu-no-workgroup-id-x",
                                         "amdgpu-no-cluster-id-x"};
    for (size_t i = 0; i < COUNT_OF(claims); i++)
        LLVMRemoveStringAttributeAtIndex(piece, LLVMAttributeFunctionIndex, claims[i], (unsigned)strlen(claims[i]));
}

void amdgcn_split_functions(struct job *job) {
    outline_regions(job->module, job->folder, MAX_WHOLE_BLOCKS);
    FOR_EACH_FUNCTION(function, job->module) {
        const char *name = ir_name(function);
        unsigned count = LLVMCountBasicBlocks(function);
        if (count > MAX_BLOCKS)
            fatal("'%s' has %u basic blocks that cannot be split, and the limit for hip is %d: make it smaller, or "
                  "leave hip out of --target",
                  starts_with(name, LOCAL_PREFIX) ? name + strlen(LOCAL_PREFIX) : name, count, MAX_BLOCKS);
        if (is_outlined(function)) ask_for_first_indexes(function);
        if (multiplies_tiles(function)) continue;
        if (count > MAX_SCHEDULED_BLOCKS) forbid_optimizing(function);
        cut_long_blocks(function, MAX_GPU_BLOCK_LENGTH);
    }
}
