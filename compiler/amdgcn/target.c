// AMD GPUs: one version 5 code object for each architecture, made with no ROCm.
#include "compiler/amdgcn/amdgcn.h"
#include "compiler/ir/flow.h"

#include <llvm-c/DebugInfo.h>

// ROCm 6.0 and 6.1 reject version 6, which is LLVM's default.
enum { CODE_OBJECT_VERSION = 500 };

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

static void retarget(struct job *job, const struct amdgcn_processor *processor, LLVMTargetMachineRef machine) {
    if (!job->debug) LLVMStripModuleDebugInfo(job->module);
    hide_internal_symbols(job);
    amdgcn_lower_exits(job);
    // amdgcn takes `byval` only on private pointers, which would change the type of every such function.
    pass_by_reference(job->module, 0);
    amdgcn_pin_layout(job->module);
    ir_retarget(job->module, machine);
    amdgcn_place_memory(job->module);
    amdgcn_make_kernels(job, processor);
    amdgcn_lower_builtins(job);
    FOR_EACH_FUNCTION(function, job->module)
        if (!LLVMIsDeclaration(function)) amdgcn_set_attributes(function);
    const char *flag = "amdhsa_code_object_version";
    LLVMAddModuleFlag(job->module, LLVMModuleFlagBehaviorError, flag, strlen(flag),
                      LLVMValueAsMetadata(ir_i32(CODE_OBJECT_VERSION)));
}

static void refuse_large_shared(struct job *job, const struct amdgcn_processor *processor) {
    enum { GFX950 = 0x950 };
    uint32_t limit = (processor->number == GFX950 ? 160 : 64) << 10;
    measure_kernels(job, SPACE_SHARED);
    for (size_t i = 0; i < job->manifest->kernel_count; i++) {
        const struct manifest_kernel *kernel = &job->manifest->kernels[i];
        if (kernel->shared_size > limit)
            fatal_at(definition_site(kernel->name),
                     "the kernel '%s' has %u bytes of GPU_SHARED variables, and AMD allows %u", kernel->name,
                     kernel->shared_size, limit);
    }
}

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

static void link_object(const struct job *job, const struct text *object, struct text *code) {
    const char *input = format_text("%s/kernels.o", job->folder),
               *output = format_text("%s/kernels.hsaco", job->folder);
    write_file(input, object->data, object->length);
    struct strings command = {0};
    STRINGS_ADD(&command, llvm_program("ld.lld"), "-shared", "--no-undefined", "--threads=1", input, "-o", output);
    run_program(&command);
    read_file(output, code);
}

static void compile(struct job *job, struct text *code) {
    struct amdgcn_processor processor = amdgcn_parse_target_id(job->architecture);
    int level = job->optimization ? job->optimization : 1;
    LLVMTargetMachineRef machine =
        ir_target_machine("amdgcn-amd-amdhsa", processor.name, amdgcn_safe_features(processor.features), level);
    retarget(job, &processor, machine);
    optimize(job, machine, level > 1);
    amdgcn_avoid_faults(job->module);
    // The code generator would do this itself, and get some values wrong.
    make_reducible(job->module);
    refuse_large_shared(job, &processor);
    struct text object = {0};
    amdgcn_generate(job, &processor, machine, &object);
    amdgcn_visit_symbols(&object, note_sizes, job->manifest);
    link_object(job, &object, code);
}

const struct target amdgcn_target = {
    .backend = GPU_BACKEND_HIP,
    .layer = "amdgcn.bc",
    .extension = "hsaco",
    .architecture_option = "--amdgpu-arch",
    .default_architectures = "gfx90a,gfx942,gfx1030,gfx1100,gfx1201",
    .max_alignment = 4096,
    .check_architecture = check_architecture,
    .prepare = amdgcn_mark_exits,
    .compile = compile,
};
