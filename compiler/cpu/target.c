// The CPU twin: a shared object that needs nothing but the mem* functions of the process that loads it.
#include "compiler/cpu/cpu.h"

#include <llvm-c/DebugInfo.h>

/// LLVM's loop vectorizer overrates gathers: a sparse product ran half as fast with them. Rows also keep its
/// default of 256-bit vectors, with which a stream through memory was faster.
#define AVX512_TUNING "+prefer-no-gather,+prefer-no-scatter"

static const struct architecture {
    const char *name, *triple, *processor, *features;
    bool has_fma;
    struct vector_unit unit; ///< Zeros where kernels keep to fibers.
} architectures[] = {
    {"x86_64-linux-gnu", "x86_64-unknown-linux-gnu", "x86-64-v2", "", false, {0}},
    {"x86_64-linux-gnu+avx2", "x86_64-unknown-linux-gnu", "x86-64-v3", "", true, {8, 4, false}},
    {"x86_64-linux-gnu+avx512", "x86_64-unknown-linux-gnu", "x86-64-v4", AVX512_TUNING, true, {16, 1, true}},
    {"aarch64-linux-gnu", "aarch64-unknown-linux-gnu", "generic", "+neon", true, {8, 0, false}},
};

static const struct architecture *find_architecture(const char *name) {
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        if (strcmp(architectures[i].name, name) == 0) return &architectures[i];
    fatal("unknown CPU architecture '%s': choose among %s, %s, %s and %s", name, architectures[0].name,
          architectures[1].name, architectures[2].name, architectures[3].name);
}

static uint32_t check_architecture(const char *name) {
    find_architecture(name);
    return 0;
}

/// On a CPU every atomic reaches the whole system.
static void merge_scopes(LLVMModuleRef module) {
    FOR_EACH_IN_MODULE(instruction, module)
        if (LLVMIsAtomic(instruction) && LLVMGetAtomicSyncScopeID(instruction) == ir_scope(SYSTEM_SCOPE))
            LLVMSetAtomicSyncScopeID(instruction, ir_scope(""));
}

static const struct stage early_stages[] = {
    STAGE(cpu_guard_divisions), STAGE(merge_scopes), STAGE(cpu_watch_accesses), STAGE(cpu_check_call_paths), {0},
};

static void retarget(struct job *job) {
    const struct architecture *architecture = find_architecture(job->architecture);
    job->machine =
        ir_target_machine(architecture->triple, architecture->processor, architecture->features, job->optimization);
    job->vectorizes = job->optimization >= 2;
    ir_retarget(job->module, job->machine);
    if (!job->sanitize_address) strip_debug_info(job);
}

static void lower_reals(struct job *job) {
    cpu_settle_half_conversions(job->module);
    if (!find_architecture(job->architecture)->has_fma) cpu_replace_fma_with_software(job->module);
}

static void lower_kernel_index(LLVMModuleRef module) {
    LLVMValueRef query = LLVMGetNamedFunction(module, SYMBOL_KERNEL_INDEX);
    if (query) LLVMReplaceAllUsesWith(query, LLVMGetNamedFunction(module, CPU_KERNEL_INDEX));
}

/// A block's threads share one OS thread, so its shared variables and the layer's state are that thread's own.
static void place_shared(LLVMModuleRef module) {
    FOR_EACH_GLOBAL(global, module) {
        if (!ir_is_shared(global) && !starts_with(ir_name(global), BUILTIN_PREFIX)) continue;
        LLVMSetInitializer(global, LLVMConstNull(LLVMGlobalGetValueType(global)));
        LLVMSetLinkage(global, LLVMInternalLinkage);
        // A gang's vectors then do not straddle cache lines.
        bool is_large = ir_size_of(module, LLVMGlobalGetValueType(global)) >= TWIN_GANG_ALIGNMENT;
        if (is_large && LLVMGetAlignment(global) < TWIN_GANG_ALIGNMENT) LLVMSetAlignment(global, TWIN_GANG_ALIGNMENT);
        LLVMSetSection(global, "");
        LLVMSetThreadLocalMode(global, LLVMLocalDynamicTLSModel);
    }
}

/// Debuggers, sanitizers and the race detector follow one thread at a time, so their builds keep to fibers.
static void vectorize_gangs(struct job *job) {
    const struct vector_unit *unit = &find_architecture(job->architecture)->unit;
    bool is_watched = job->debug || job->sanitize_address || job->manifest->checked;
    if (unit->width && job->vectorizes && !is_watched) cpu_vectorize_gangs(job, unit);
}

static void add_attributes(struct job *job) {
    enum { SYNCHRONOUS_TABLES = 1 };
    FOR_EACH_FUNCTION(function, job->module) {
        if (LLVMIsDeclaration(function)) continue;
        ir_add_attribute(function, LLVMAttributeFunctionIndex, "uwtable", SYNCHRONOUS_TABLES);
        // A large frame must not step over a fiber's guard page.
        ir_set_string_attribute(function, "probe-stack", "inline-asm");
        if (job->debug || job->sanitize_address) ir_set_string_attribute(function, "frame-pointer", "all");
        if (job->sanitize_address) ir_add_attribute(function, LLVMAttributeFunctionIndex, "sanitize_address", 0);
    }
}

/// A loop that sums reals can then be vectorized too: its terms are computed together, and added in their order.
static void optimize_for_cpu(struct job *job) {
    ir_set_llvm_option("-force-ordered-reductions");
    optimize(job);
}

/// Symbolizers and profilers show the symbol's name. Only a name that the back end itself may call has to stay hidden.
static void restore_function_names(LLVMModuleRef module) {
    FOR_EACH_FUNCTION(function, module) {
        if (!LLVMGetSubprogram(function) || !starts_with(ir_name(function), LOCAL_PREFIX)) continue;
        const char *name = ir_name(function) + strlen(LOCAL_PREFIX);
        if (!starts_with(name, "mem") && !starts_with(name, "__")) ir_rename(function, format_text("%s", name));
    }
}

static void settle_symbols(LLVMModuleRef module) {
    // The host may write to any global that it can name.
    FOR_EACH_GLOBAL(global, module)
        if (!ir_is_local(global) && !LLVMIsDeclaration(global)) LLVMSetGlobalConstant(global, false);
    // Weak, these may stay undefined while the linker refuses all else.
    const char *imports = ".weak memcpy, memmove, memset, __tls_get_addr\n";
    LLVMSetModuleInlineAsm2(module, imports, strlen(imports));
}

static const struct stage stages[] = {
    STAGE(cpu_mark_user_functions),
    STAGE(retarget),
    STAGE(lower_reals),
    STAGE(lower_kernel_index),
    STAGE(cpu_add_entry_points),
    STAGE(place_shared),
    STAGE(hide_internal_symbols),
    STAGE(share_pure_math),
    STAGE(vectorize_gangs),
    STAGE(add_attributes),
    STAGE(cpu_version_rows),
    STAGE(optimize_for_cpu),
    STAGE(use_machine_stack),
    STAGE(restore_function_names),
    STAGE(cpu_avoid_faults),
    STAGE(cpu_sanitize_addresses),
    STAGE(cpu_cut_long_code),
    STAGE(settle_symbols),
    {0},
};

static void emit(struct job *job, struct text *code) {
    struct text object = {0};
    ir_emit(job->module, job->machine, LLVMObjectFile, &object);
    struct strings flags = {0};
    STRINGS_ADD(&flags, "-Bsymbolic", "--eh-frame-hdr", "-z", "noexecstack");
    if (job->sanitize_address)
        cpu_add_sanitizer_flags(&flags);
    else
        STRINGS_ADD(&flags, "-z", "defs");
    if (!job->debug && !job->sanitize_address) strings_add(&flags, "--strip-all");
    link_shared_object(job, &object, &flags, code);
}

const struct target cpu_target = {
    .backend = GPU_BACKEND_CPU,
    .layer = "cpu.bc",
    .extension = "so",
    .architecture_option = "--cpu-arch",
#ifdef __aarch64__
    .default_architectures = "aarch64-linux-gnu",
#else
    .default_architectures = "x86_64-linux-gnu,x86_64-linux-gnu+avx2,x86_64-linux-gnu+avx512",
#endif
    .check_architecture = check_architecture,
    .support_functions = cpu_half_conversions,
    .early_stages = early_stages,
    .stages = stages,
    .emit = emit,
};
