// The CPU twin: a shared object that needs nothing but the mem* functions of the process that loads it.
#include "compiler/cpu/cpu.h"

#include <llvm-c/DebugInfo.h>

static const struct architecture {
    const char *name, *triple, *processor, *features;
    bool has_fma;
} architectures[] = {
    {"x86_64-linux-gnu", "x86_64-unknown-linux-gnu", "x86-64-v2", "", false},
    {"x86_64-linux-gnu+avx2", "x86_64-unknown-linux-gnu", "x86-64-v3", "", true},
    {"aarch64-linux-gnu", "aarch64-unknown-linux-gnu", "generic", "+neon", true},
};

/// The back end may call these, which are dropped where it cannot.
static const char *const half_conversions[] = {"__extendhfsf2", "__extendhfdf2", "__truncsfhf2", "__truncdfhf2",
                                               "__extendbfsf2", "__truncsfbf2",  "__truncdfbf2", NULL};

static const struct architecture *find_architecture(const char *name) {
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        if (strcmp(architectures[i].name, name) == 0) return &architectures[i];
    fatal("unknown CPU architecture '%s': choose among %s, %s and %s", name, architectures[0].name,
          architectures[1].name, architectures[2].name);
}

static uint32_t check_architecture(const char *name) {
    find_architecture(name);
    return 0;
}

static void prepare(struct job *job) {
    cpu_guard_divisions(job);
    FOR_EACH_IN_MODULE(instruction, job->module)
        if (LLVMIsAtomic(instruction) && LLVMGetAtomicSyncScopeID(instruction) == ir_scope(SYSTEM_SCOPE))
            LLVMSetAtomicSyncScopeID(instruction, ir_scope(""));
    if (!job->manifest->checked) return;
    cpu_watch_accesses(job);
    cpu_check_call_paths(job);
}

static void settle_half_conversions(LLVMModuleRef module) {
    struct strings names = {0};
    strings_add_all(&names, half_conversions);
    bool needed = false;
    FOR_EACH_FUNCTION(function, module)
        if (!strings_contain(&names, ir_name(function)))
            FOR_EACH_INSTRUCTION(instruction, function)
                needed |= is_short_real(ir_scalar_type(LLVMTypeOf(instruction)));
    for (size_t i = 0; i < names.count; i++) {
        LLVMValueRef function = LLVMGetNamedFunction(module, names.items[i]);
        if (needed)
            LLVMSetVisibility(function, LLVMHiddenVisibility);
        else
            LLVMSetLinkage(function, LLVMInternalLinkage);
    }
}

static void replace_fma_with_software(LLVMModuleRef module) {
    FOR_EACH_FUNCTION(function, module) {
        if (!starts_with(ir_name(function), "llvm.fma.")) continue;
        const char *name = ends_with(ir_name(function), "f64") ? CPU_FMA : CPU_FMAF;
        FOR_EACH_USE(use, function) replace_with_call(LLVMGetUser(use), name, true);
    }
}

/// A block's threads share one OS thread, so its shared variables and the layer's state are that thread's own.
static void make_thread_local(LLVMValueRef global) {
    if (!ir_is_shared(global) && !starts_with(ir_name(global), BUILTIN_PREFIX)) return;
    LLVMSetInitializer(global, LLVMConstNull(LLVMGlobalGetValueType(global)));
    LLVMSetLinkage(global, LLVMInternalLinkage);
    LLVMSetSection(global, "");
    LLVMSetThreadLocalMode(global, LLVMLocalDynamicTLSModel);
}

/// Older LeakSanitizers take thread-local storage that starts 16 bytes into a page for an old glibc's, and crash on it.
static void align_thread_local(LLVMValueRef global) {
    enum { ALIGNMENT = 32 };
    if (LLVMIsThreadLocal(global) && LLVMGetAlignment(global) < ALIGNMENT) LLVMSetAlignment(global, ALIGNMENT);
}

/// Symbolizers and profilers show the symbol's name. Only a name that the back end itself may call has to stay hidden.
static void restore_name(LLVMValueRef function) {
    if (!LLVMGetSubprogram(function) || !starts_with(ir_name(function), LOCAL_PREFIX)) return;
    const char *name = ir_name(function) + strlen(LOCAL_PREFIX);
    if (!starts_with(name, "mem") && !starts_with(name, "__")) ir_rename(function, format_text("%s", name));
}

// These register the globals' bounds. LLVM lists them in .ctors, which nothing reads, so the linker is told of them.
#define ASAN_CONSTRUCTOR "asan.module_ctor"
#define ASAN_DESTRUCTOR "asan.module_dtor"

static void sanitize_addresses(LLVMModuleRef module, LLVMTargetMachineRef machine) {
    ir_run_passes(module, "asan", machine, false);
    FOR_EACH_FUNCTION(function, module) {
        if (strcmp(ir_name(function), ASAN_CONSTRUCTOR) != 0 && strcmp(ir_name(function), ASAN_DESTRUCTOR) != 0)
            continue;
        LLVMSetLinkage(function, LLVMExternalLinkage);
        LLVMSetVisibility(function, LLVMHiddenVisibility);
    }
}

static void add_attributes(const struct job *job, LLVMValueRef function) {
    enum { SYNCHRONOUS_TABLES = 1 };
    if (LLVMIsDeclaration(function)) return;
    ir_add_attribute(function, LLVMAttributeFunctionIndex, "uwtable", SYNCHRONOUS_TABLES);
    // A large frame must not step over a fiber's guard page.
    ir_set_string_attribute(function, "probe-stack", "inline-asm");
    if (job->debug || job->sanitize_address) ir_set_string_attribute(function, "frame-pointer", "all");
    if (job->sanitize_address) ir_add_attribute(function, LLVMAttributeFunctionIndex, "sanitize_address", 0);
}

/// aligned_variables: x86's prologue is skipped where it probes a frame that is aligned to a page, and has been moved
/// past an early return.
static void keep_aligned_prologues(LLVMModuleRef module) {
    enum { PAGE = 4096 };
    bool is_needed = false;
    FOR_EACH_IN_MODULE(instruction, module)
        is_needed |= LLVMIsAAllocaInst(instruction) && LLVMGetAlignment(instruction) >= PAGE;
    if (is_needed) ir_set_llvm_option("-enable-shrink-wrap=false");
}

static void link_shared_object(const struct job *job, const struct text *object, struct text *code) {
    const char *input = format_text("%s/kernels.o", job->folder), *output = format_text("%s/kernels.so", job->folder);
    write_file(input, object->data, object->length);
    struct strings command = {0};
    STRINGS_ADD(&command, llvm_program("ld.lld"), "-shared", "-Bsymbolic", "--eh-frame-hdr", "--threads=1", "-z",
                "noexecstack");
    if (job->sanitize_address)
        STRINGS_ADD(&command, "--init=" ASAN_CONSTRUCTOR, "--fini=" ASAN_DESTRUCTOR);
    else
        STRINGS_ADD(&command, "-z", "defs");
    if (!job->debug && !job->sanitize_address) strings_add(&command, "--strip-all");
    STRINGS_ADD(&command, input, "-o", output);
    run_program(&command);
    read_file(output, code);
}

static void compile(struct job *job, struct text *code) {
    LLVMModuleRef module = job->module;
    const struct architecture *architecture = find_architecture(job->architecture);
    LLVMTargetMachineRef machine =
        ir_target_machine(architecture->triple, architecture->processor, architecture->features, job->optimization);
    ir_retarget(module, machine);
    if (!job->debug && !job->sanitize_address) LLVMStripModuleDebugInfo(module);
    settle_half_conversions(module);
    if (!architecture->has_fma) replace_fma_with_software(module);
    LLVMValueRef query = LLVMGetNamedFunction(module, SYMBOL_KERNEL_INDEX);
    if (query) LLVMReplaceAllUsesWith(query, LLVMGetNamedFunction(module, CPU_KERNEL_INDEX));
    cpu_add_entry_points(job);
    FOR_EACH_GLOBAL(global, module) make_thread_local(global);
    FOR_EACH_FUNCTION(function, module) add_attributes(job, function);
    hide_internal_symbols(job);
    cpu_version_rows(job, machine);
    // A loop that sums reals can then be vectorized too: its terms are computed together, and added in their order.
    ir_set_llvm_option("-force-ordered-reductions");
    optimize(job, machine, job->optimization >= 2);

    FOR_EACH_FUNCTION(function, module) restore_name(function);
    FOR_EACH_GLOBAL(global, module) align_thread_local(global);
    if (job->sanitize_address) sanitize_addresses(module, machine);
    // The host may write to any global that it can name.
    FOR_EACH_GLOBAL(global, module)
        if (!ir_is_local(global) && !LLVMIsDeclaration(global)) LLVMSetGlobalConstant(global, false);
    // Weak, these may stay undefined while the linker refuses all else.
    const char *imports = ".weak memcpy, memmove, memset, __tls_get_addr\n";
    LLVMSetModuleInlineAsm2(module, imports, strlen(imports));
    keep_aligned_prologues(module);
    struct text object = {0};
    ir_emit(module, machine, LLVMObjectFile, &object);
    link_shared_object(job, &object, code);
}

const struct target cpu_target = {
    .backend = GPU_BACKEND_CPU,
    .layer = "cpu.bc",
    .extension = "so",
    .architecture_option = "--cpu-arch",
#ifdef __aarch64__
    .default_architectures = "aarch64-linux-gnu",
#else
    .default_architectures = "x86_64-linux-gnu,x86_64-linux-gnu+avx2",
#endif
    .check_architecture = check_architecture,
    .support_functions = half_conversions,
    .prepare = prepare,
    .compile = compile,
};
