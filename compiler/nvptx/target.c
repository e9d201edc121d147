// NVIDIA GPUs: PTX text, which the driver compiles at load.
#include "compiler/ir/builder.h"
#include "compiler/nvptx/nvptx.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

enum {
    MAX_STATIC_SHARED = 48 << 10,
    /// The back end copies an argument with an instruction for each word, and a driver can take minutes over those.
    LARGE_ARGUMENT = 512,
};

/// Each has the oldest PTX version that knows it, and at least 7.3, so that the oldest possible driver takes it.
static const struct architecture {
    const char *name;
    int ptx;
} architectures[] = {
    {"sm_70", 73}, {"sm_72", 73}, {"sm_75", 73},  {"sm_80", 73},  {"sm_86", 73},  {"sm_87", 74},  {"sm_88", 90},
    {"sm_89", 78}, {"sm_90", 78}, {"sm_100", 86}, {"sm_103", 88}, {"sm_110", 90}, {"sm_120", 87}, {"sm_121", 88},
};

static const struct architecture *find_architecture(const char *name) {
    struct text known = {0};
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        if (strcmp(architectures[i].name, name) == 0) return &architectures[i];
    for (size_t i = 0; i < COUNT_OF(architectures); i++) text_printf(&known, " %s", architectures[i].name);
    fatal("unknown CUDA architecture '%s'. A newer card runs an older one's code; these are known:%s", name,
          known.data);
}

static uint32_t check_architecture(const char *name) {
    return (uint32_t)strtoul(find_architecture(name)->name + strlen("sm_"), NULL, 10);
}

static void mark_kernel(struct job *job, size_t index) {
    const struct manifest_kernel *kernel = &job->manifest->kernels[index];
    LLVMValueRef function = kernel_function(job, index);
    LLVMSetFunctionCallConv(function, LLVMPTXKernelCallConv);
    if (kernel->block.x)
        ir_set_string_attribute(function, "nvvm.reqntid",
                                format_text("%u,%u,%u", kernel->block.x, kernel->block.y, kernel->block.z));
    else if (kernel->max_block_threads)
        ir_set_string_attribute(function, "nvvm.maxntid", format_text("%u", kernel->max_block_threads));
    if (job->min_blocks[index])
        ir_set_string_attribute(function, "nvvm.minctasm", format_text("%u", job->min_blocks[index]));
    struct value_set reached = ir_reachable(function);
    if (value_set_find(&reached, LLVMGetNamedFunction(job->module, SYMBOL_TARGET_STACK_EXHAUSTED)) >= 0) {
        insert_at_entry(function);
        build_call(NVPTX_MARK_STACK, ir_void_type(), NULL, 0);
    }
    value_set_free(&reached);
}

/// Tells the optimizer the block's size, and the range of a thread's index, where GPU_BLOCK_SIZE has fixed them.
static void fold_block_size(struct job *job, LLVMValueRef function, size_t kernel) {
    const char *size_prefix = "llvm.nvvm.read.ptx.sreg.ntid.", *index_prefix = "llvm.nvvm.read.ptx.sreg.tid.";
    gpu_dim3 block = job->manifest->kernels[kernel].block;
    if (!block.x) return;
    FOR_EACH_INSTRUCTION(call, function) {
        const char *name = ir_callee(call) ? ir_name(ir_callee(call)) : "";
        uint64_t lowest = 0, size = ends_with(name, "x") ? block.x : ends_with(name, "y") ? block.y : block.z;
        if (starts_with(name, size_prefix))
            ir_replace(call, ir_i32((uint32_t)size));
        else if (starts_with(name, index_prefix) && size == 1)
            ir_replace(call, ir_i32(0));
        else if (starts_with(name, index_prefix))
            LLVMAddCallSiteAttribute(
                call, LLVMAttributeReturnIndex,
                LLVMCreateConstantRangeAttribute(ir_context(), ir_attribute_kind("range"), 32, &lowest, &size));
    }
}

static void refuse_large_shared(const struct manifest *manifest) {
    for (const struct manifest_kernel *kernel = manifest->kernels; kernel < manifest->kernels + manifest->kernel_count;
         kernel++)
        if (kernel->shared_size > MAX_STATIC_SHARED)
            fatal_at(
                definition_site(kernel->name),
                "the kernel '%s' has %u bytes of GPU_SHARED variables, and CUDA allows %d: use gpu_dynamic_shared() "
                "for more",
                kernel->name, kernel->shared_size, MAX_STATIC_SHARED);
}

/// The host finds kernels and globals by name, so these cannot be renamed, and the driver would reject them at load.
static void refuse_reserved_names(LLVMModuleRef module) {
    const char *const reserved[] = {"_", "A7", "WARP_SZ", "function_name", "inlined_at"};
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (LLVMGetNamedFunction(module, reserved[i]) || LLVMGetNamedGlobal(module, reserved[i]))
            fatal_at(definition_site(reserved[i]), "PTX reserves the name '%s': rename that kernel or global",
                     reserved[i]);
}

static void compile(struct job *job, struct text *code) {
    LLVMModuleRef module = job->module;
    // Twice LLVM's own limit for this target, which unrolls small loops about as far as nvcc does.
    ir_set_llvm_option("-unroll-partial-threshold=150");
    // ptxas optimizes whatever it gets, and the unoptimized back end leaves every pointer generic.
    LLVMTargetMachineRef machine = ir_target_machine("nvptx64-nvidia-cuda", job->architecture,
                                                     format_text("+ptx%d", find_architecture(job->architecture)->ptx),
                                                     job->optimization ? job->optimization : 1);
    ir_retarget(module, machine);
    if (!job->debug) LLVMStripModuleDebugInfo(module);
    for (size_t i = 0; i < job->manifest->kernel_count; i++) mark_kernel(job, i);
    pass_by_reference(module, LARGE_ARGUMENT);
    FOR_EACH_GLOBAL(global, module)
        if (ir_is_shared(global)) ir_move_global(global, NVPTX_SHARED);
    hide_internal_symbols(job);
    refuse_reserved_names(module);
    ir_run_passes(module, "always-inline,globaldce", machine, false);
    for_each_owned_function(job, fold_block_size);
    optimize(job, machine, false);

    lower_kernel_index(job, NVPTX_SHARED);
    nvptx_lower_atomics(module);
    nvptx_avoid_faults(module);
    measure_kernels(job, NVPTX_SHARED);
    refuse_large_shared(job->manifest);
    struct strings clashing = nvptx_mark_clashing_names(module);
    nvptx_simplify_initializers(module);
    nvptx_order_initializers(module);

    struct text ptx = {0};
    ir_emit(module, machine, LLVMAssemblyFile, &ptx);
    if (ptx.failed) fatal("out of memory");
    nvptx_tidy_text(ptx.data, &clashing, code);
}

const struct target nvptx_target = {
    .backend = GPU_BACKEND_CUDA,
    .layer = "nvptx.bc",
    .extension = "ptx",
    .architecture_option = "--cuda-arch",
    .default_architectures = "sm_75,sm_80,sm_90",
    .max_alignment = 256,
    .check_architecture = check_architecture,
    .compile = compile,
};
