// AMD GPUs: one version 5 code object for each architecture, made with no ROCm. common/amd_families.h says how one
// serves a family.
#include "compiler/amdgcn/amdgcn.h"
#include "compiler/ir/flow.h"

#include <elf.h>

// ROCm 6.0 and 6.1 reject version 6. LLVM insists on it for generic code, though only the ELF header differs.
enum { CODE_OBJECT_VERSION = 500, GENERIC_OBJECT_VERSION = 600, ELF_ABI_OF_VERSION_5 = 3 };

static uint32_t check_architecture(const char *architecture) { return amdgcn_parse_target_id(architecture).number; }

void amdgcn_set_attributes(LLVMValueRef function) {
    // LLVM assumes that unoptimized code and calls through pointers use every service of the runtime. A kernel that
    // asks for the hostcall buffer cannot be launched without PCIe atomics.
    static const char *const unused[] = {"amdgpu-no-hostcall-ptr",       "amdgpu-no-heap-ptr",
                                         "amdgpu-no-multigrid-sync-arg", "amdgpu-no-default-queue",
                                         "amdgpu-no-completion-action",  "amdgpu-no-queue-ptr"};
    for (size_t i = 0; i < COUNT_OF(unused); i++) ir_set_string_attribute(function, unused[i], "");
    ir_set_string_attribute(function, "frame-pointer", "none");
}

/// amdgcn takes `byval` only on private pointers, which would change the type of every such function.
static void pass_all_by_reference(LLVMModuleRef module) { pass_by_reference(module, 0); }

/// One stage, since under amdgcn's data layout the module is valid only once its variables have moved.
static void retarget(struct job *job) {
    struct amdgcn_processor processor = amdgcn_parse_target_id(job->architecture);
    job->machine = ir_target_machine("amdgcn-amd-amdhsa", processor.name, amdgcn_safe_features(processor.features),
                                     job->optimization ? job->optimization : 1);
    job->vectorizes = job->optimization >= 2;
    ir_retarget(job->module, job->machine);
    amdgcn_place_memory(job->module);
}

static void add_attributes(struct job *job) {
    struct amdgcn_processor processor = amdgcn_parse_target_id(job->architecture);
    FOR_EACH_FUNCTION(function, job->module)
        if (!LLVMIsDeclaration(function)) amdgcn_set_attributes(function);
    amdgcn_keep_to_family(job->module, &processor);
    const char *flag = "amdhsa_code_object_version";
    LLVMAddModuleFlag(job->module, LLVMModuleFlagBehaviorError, flag, strlen(flag),
                      LLVMValueAsMetadata(ir_i32(processor.family ? GENERIC_OBJECT_VERSION : CODE_OBJECT_VERSION)));
}

static void budget_inlining(struct job *job) {
    enum { BONUS_FOR_LOCALS = 8800 }; // LLVM's amdgpu-inline-arg-alloca-cost.
    limit_inlining(job, BONUS_FOR_LOCALS);
}

static void measure_memory(struct job *job) {
    enum { GFX950 = 0x950 };
    limit_shared_memory(job, SPACE_SHARED, (check_architecture(job->architecture) == GFX950 ? 160 : 64) << 10, "AMD",
                        "");
}

static const struct stage early_stages[] = {STAGE(amdgcn_mark_exits), {0}};

static const struct stage stages[] = {
    STAGE(cut_pointer_tables),
    STAGE(hide_internal_symbols),
    STAGE(amdgcn_lower_exits),
    STAGE(pass_all_by_reference),
    STAGE(amdgcn_pin_layout),
    STAGE(retarget),
    STAGE(amdgcn_make_kernels),
    STAGE(amdgcn_lower_builtins),
    STAGE(add_attributes),
    STAGE(share_pure_math),
    STAGE(amdgcn_expose_warp_calls),
    STAGE(budget_inlining),
    STAGE(amdgcn_spare_optimizer),
    STAGE(optimize),
    STAGE(make_reducible),
    STAGE(amdgcn_converge_warps),
    STAGE(strip_debug_info),
    STAGE(amdgcn_avoid_faults),
    STAGE(make_reducible), // The code generator would do this itself, and get some values wrong.
    STAGE(cut_long_sums),
    STAGE(amdgcn_split_functions),
    STAGE(measure_memory),
    {0},
};

/// A kernel's descriptor starts with the sizes of its static shared memory and its stack.
static void note_sizes(void *state, const char *name, uint64_t value, const char *contents) {
    (void)value;
    if (!contents || !ends_with(name, ".kd")) return;
    struct manifest *manifest = state;
    const char *kernel_name = format_text("%.*s", (int)(strlen(name) - strlen(".kd")), name);
    struct manifest_kernel *kernel = (struct manifest_kernel *)manifest_find_kernel(manifest, kernel_name);
    if (!kernel) return;
    memcpy(&kernel->shared_size, contents, sizeof kernel->shared_size);
    memcpy(&kernel->private_size, contents + sizeof kernel->shared_size, sizeof kernel->private_size);
}

/// amd-families: gfx950 must wait one cycle longer than gfx942 for an MFMA's result, and generic code does not.
static bool uses_mfma(LLVMModuleRef module) {
    FOR_EACH_FUNCTION(function, module)
        if (starts_with(ir_name(function), "llvm.amdgcn.mfma.") && LLVMGetFirstUse(function)) return true;
    return false;
}

static void emit(struct job *job, struct text *code) {
    struct amdgcn_processor processor = amdgcn_parse_target_id(job->architecture);
    struct text object = {0};
    bool serves_family = processor.family && !uses_mfma(job->module);
    amdgcn_generate(job, &processor, &object);
    object.data[EI_ABIVERSION] = ELF_ABI_OF_VERSION_5;
    amdgcn_visit_symbols(&object, note_sizes, job->manifest);
    struct strings flags = {0};
    strings_add(&flags, "--no-undefined");
    link_shared_object(job, &object, &flags, code);
    job->manifest->architecture = format_text("%s", processor.label);
    if (serves_family) text_append(code, processor.family, strlen(processor.family));
}

const struct target amdgcn_target = {
    .backend = GPU_BACKEND_HIP,
    .layer = "amdgcn.bc",
    .extension = "hsaco",
    .architecture_option = "--amdgpu-arch",
    .default_architectures = "gfx90a,gfx9-4-generic,gfx10-3-generic,gfx11-generic,gfx12-generic",
    .tile_architecture = "gfx950",
    .max_alignment = 4096,
    .check_architecture = check_architecture,
    .early_stages = early_stages,
    .stages = stages,
    .emit = emit,
};
