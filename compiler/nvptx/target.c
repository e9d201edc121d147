// NVIDIA GPUs: PTX text, which the driver compiles at load.
#include "compiler/ir/builder.h"
#include "compiler/nvptx/nvptx.h"
#include "compiler/passes/dots.h"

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
    {"sm_70", 73},  {"sm_72", 73},  {"sm_75", 73},  {"sm_80", 73},  {"sm_86", 73},
    {"sm_87", 74},  {"sm_88", 90},  {"sm_89", 78},  {"sm_90", 78},  {"sm_90a", 80},
    {"sm_100", 86}, {"sm_103", 88}, {"sm_110", 90}, {"sm_120", 87}, {"sm_121", 88},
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

static void retarget(struct job *job) {
    // Twice LLVM's own limit for this target, which unrolls small loops about as far as nvcc does.
    ir_set_llvm_option("-unroll-partial-threshold=150");
    // ptxas optimizes whatever it gets, and the unoptimized back end leaves every pointer generic.
    job->machine = ir_target_machine("nvptx64-nvidia-cuda", job->architecture,
                                     format_text("+ptx%d", find_architecture(job->architecture)->ptx),
                                     job->optimization ? job->optimization : 1);
    ir_retarget(job->module, job->machine);
}

/// struct_beside_array: in a function that has an alloca, ptxas can store a struct parameter through the frame pointer
/// before it has set that. Inlining may bring an array into any function, so no struct then goes by value.
static void pass_large_by_reference(LLVMModuleRef module) {
    LLVMValueRef take = LLVMGetNamedFunction(module, SYMBOL_STACK_TAKE);
    pass_by_reference(module, take && LLVMGetFirstUse(take) ? 0 : LARGE_ARGUMENT);
}

static void place_shared(LLVMModuleRef module) {
    FOR_EACH_GLOBAL(global, module)
        if (ir_is_shared(global)) ir_move_global(global, NVPTX_SHARED);
}

static void budget_inlining(struct job *job) { limit_inlining(job, 0); }

static LLVMValueRef build_dp4a(struct dot dot, LLVMValueRef addend) {
    static const char *const names[] = {"llvm.nvvm.idp4a.u.u", "llvm.nvvm.idp4a.s.u", "llvm.nvvm.idp4a.s.s"};
    return BUILD_CALL(names[dot.signed_count], word_type(), dot.words[0], dot.words[1], addend);
}

static void find_dot_products(LLVMModuleRef module) { form_dot_products(module, build_dp4a); }

/// LLVM's time grows with the square of a block's length, and the driver's with that of a function's blocks.
static void split_functions(struct job *job) {
    enum { MAX_WHOLE_BLOCKS = 2000 };
    outline_regions(job->module, job->folder, MAX_WHOLE_BLOCKS);
    FOR_EACH_FUNCTION(function, job->module)
        if (!multiplies_tiles(function)) cut_long_blocks(function, MAX_GPU_BLOCK_LENGTH);
}

static void measure_memory(struct job *job) {
    limit_shared_memory(job, NVPTX_SHARED, MAX_STATIC_SHARED, "CUDA", ": use gpu_dynamic_shared() for more");
}

static const struct stage stages[] = {
    STAGE(retarget),
    STAGE(strip_debug_info),
    STAGE(nvptx_mark_kernels),
    STAGE(pass_large_by_reference),
    STAGE(place_shared),
    STAGE(hide_internal_symbols),
    STAGE(nvptx_refuse_reserved_names),
    STAGE(share_pure_math),
    STAGE(nvptx_fold_block_sizes),
    STAGE(budget_inlining),
    STAGE(unroll_over_local_arrays),
    STAGE(optimize),
    STAGE(find_dot_products),
    STAGE(nvptx_lower_kernel_index),
    STAGE(nvptx_lower_atomics),
    STAGE(nvptx_widen_extremes),
    STAGE(nvptx_respell_idioms),
    STAGE(nvptx_avoid_faults),
    STAGE(nvptx_add_loop_exits),
    STAGE(cut_long_sums),
    STAGE(split_functions),
    STAGE(measure_memory),
    STAGE(nvptx_measure_deepest_chains),
    STAGE(use_machine_stack),
    STAGE(nvptx_mark_clashing_names),
    STAGE(cut_pointer_tables),
    STAGE(nvptx_simplify_initializers),
    STAGE(nvptx_order_initializers),
    STAGE(nvptx_pool_doubles),
    STAGE(nvptx_hide_self_calls),
    {0},
};

static void emit(struct job *job, struct text *code) {
    struct strings clashing = nvptx_clashing_names(job->module);
    struct text ptx = {0};
    nvptx_ask_for_separate_compilation(job, code);
    ir_emit(job->module, job->machine, LLVMAssemblyFile, &ptx);
    if (ptx.failed) fatal("out of memory");
    nvptx_tidy_text(ptx.data, &clashing, code);
}

const struct target nvptx_target = {
    .backend = GPU_BACKEND_CUDA,
    .layer = "nvptx.bc",
    .extension = "ptx",
    .architecture_option = "--cuda-arch",
    .default_architectures = "sm_75,sm_80,sm_90",
    .product_architecture = "sm_90a",
    .max_alignment = 256,
    .check_architecture = check_architecture,
    .stages = stages,
    .emit = emit,
};
