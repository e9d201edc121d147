// The Vulkan target: runs the stages of stages.h for each kernel, and for each routine that a kernel calls.
#include "compiler/spirv/emission/emit.h"

#include <string.h>

#define ARCHITECTURE "vulkan1.2"

static uint32_t check_architecture(const char *architecture) {
    if (strcmp(architecture, ARCHITECTURE) != 0) fatal("unknown Vulkan version '%s'", architecture);
    return 0;
}

static void compile_routine(struct writer *writer, enum spirv_routine routine) {
    struct unit unit = {0};
    unit.module = support_module(routine_name(routine), &unit.function);
    lower_memory(&unit);
    lower_intrinsics(&unit);
    split_values(&unit);
    simplify_loops(&unit);
    emit_routine(writer, &unit, routine);
    LLVMDisposeModule(unit.module);
}

static void compile_kernel(struct writer *writer, LLVMModuleRef module, struct manifest *manifest, size_t index) {
    struct unit unit = {.module = module, .kernel = &manifest->kernels[index]};
    add_entry(&unit, (uint32_t)index);
    inline_calls(&unit);
    share_variables(&unit);
    simplify_loops(&unit);
    lay_out_frames(&unit);
    lower_copies(&unit);
    lower_variables(&unit);
    lower_memory(&unit);
    lower_reals(&unit);
    lower_intrinsics(&unit);
    flatten_calls(&unit);
    split_values(&unit);
    simplify_loops(&unit);
    converge_barriers(&unit);
    narrow_barriers(&unit);

    FOR_EACH_INSTRUCTION(instruction, unit.function) {
        enum spirv_routine routine = routine_of(instruction);
        if (routine != SPIRV_ROUTINE_COUNT && !writer->routines[routine]) compile_routine(writer, routine);
    }
    emit_kernel(writer, &unit);
    // A call through a pointer to no function is a failure here.
    if (unit.kernel->services & SERVICE_STACK) unit.kernel->services |= SERVICE_FAILURE;
}

/// Gives each kernel a module of its own by halving, which copies less than one copy of the whole for each would.
static void compile_kernels(struct writer *writer, LLVMModuleRef module, struct manifest *manifest, size_t first,
                            size_t end) {
    if (end - first == 1) compile_kernel(writer, module, manifest, first);
    size_t bounds[] = {first, first + (end - first) / 2, end};
    for (size_t half = 0; end - first > 1 && half < 2; half++) {
        LLVMModuleRef part = LLVMCloneModule(module);
        for (size_t other = bounds[1 - half]; other < bounds[2 - half]; other++)
            LLVMSetLinkage(LLVMGetNamedFunction(part, manifest->kernels[other].name), LLVMInternalLinkage);
        run_gpu_passes(part, "globaldce");
        compile_kernels(writer, part, manifest, bounds[half], bounds[half + 1]);
    }
    LLVMDisposeModule(module);
}

static void compile(struct job *job, struct text *code) {
    struct writer writer = {.bound = SPIRV_FIRST_OWNED_ID};
    struct text data = {0};
    set_layout(job->module);
    optimize_module(job);
    lay_out_data(job, &data);
    compile_kernels(&writer, job->module, job->manifest, 0, job->manifest->kernel_count);
    job->module = NULL;
    finish_module(&writer, &data, code);
    text_free(&data);
}

const struct target spirv_target = {
    .backend = GPU_BACKEND_VULKAN,
    .layer = "spirv.bc",
    .extension = "spv",
    .default_architectures = ARCHITECTURE,
    .check_architecture = check_architecture,
    .compile = compile,
};
