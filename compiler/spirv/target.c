// The Vulkan target. Each kernel, and each routine that a kernel calls, is lowered and emitted in a module of its own.
#include "compiler/passes/lowering.h"
#include "compiler/spirv/emission/emit.h"

#include <string.h>

#define ARCHITECTURE "vulkan1.2"

static uint32_t check_architecture(const char *architecture) {
    if (strcmp(architecture, ARCHITECTURE) != 0) fatal("unknown Vulkan version '%s'", architecture);
    return 12;
}

static const struct stage stages[] = {
    STAGE(refuse_system_scope), STAGE(mark_failure_report),  STAGE(prepare_for_optimizer),
    STAGE(share_pure_math),     STAGE(keep_recursive_loops), STAGE(unroll_over_local_arrays),
    STAGE(optimize_module),     STAGE(place_data),           {0}};

static const struct stage kernel_stages[] = {
    STAGE(add_entry),
    STAGE(fuse_products),
    STAGE(lower_halves),
    STAGE(inline_calls),
    STAGE(defer_copies),
    STAGE(find_dot_products),
    STAGE(merge_accesses),
    STAGE(share_variables),
    STAGE(simplify_loops),
    STAGE(expose_return_addresses),
    STAGE(spill_across_calls),
    STAGE(lay_out_frames),
    STAGE(lower_copies),
    STAGE(lower_variables),
    STAGE(locate_tiles),
    STAGE(choose_private_memory),
    STAGE(lower_memory),
    STAGE(share_reciprocals),
    STAGE(lower_reals),
    STAGE(lower_intrinsics),
    STAGE(flatten_calls),
    STAGE(split_values),
    STAGE(interpret_kernel),
    STAGE(simplify_loops),
    STAGE(converge_barriers),
    STAGE(narrow_barriers),
    STAGE(hide_from_nvidia),
    STAGE(hide_from_honeykrisp),
    STAGE(share_exit_values),
    STAGE(use_private_buffer),
    {0},
};

static const struct stage routine_stages[] = {
    STAGE(lower_memory),
    STAGE(find_doubles),
    STAGE(lower_intrinsics),
    STAGE(split_values),
    STAGE(simplify_loops),
    STAGE(hide_from_nvidia),
    {0},
};

static void lower(const struct job *job, struct unit *unit, const struct stage *table, const char *name) {
    const char *label = format_text("%s, %s %s", job->architecture, unit->kernel ? "kernel" : "routine", name);
    run_stages(table, &(struct subject){job->inspection, label, &unit->module, .unit = unit});
}

static struct unit lower_routine(const struct job *job, const char *name) {
    struct unit unit = {0};
    unit.module = support_module(name, &unit.function);
    lower(job, &unit, routine_stages, name);
    return unit;
}

/// The support function has an underscore in place of the suffix's dot.
static void compile_form(const struct job *job, struct writer *writer, enum spirv_routine routine, const char *suffix) {
    struct unit unit = lower_routine(job, format_text("%s_%s", routine_name(routine), suffix + 1));
    emit_form(writer, &unit, format_text("%s%s", routine_name(routine), suffix));
    LLVMDisposeModule(unit.module);
}

static void compile_routine(const struct job *job, struct writer *writer, enum spirv_routine routine) {
    struct unit unit = lower_routine(job, routine_name(routine));
    emit_routine(writer, &unit, routine);
    LLVMDisposeModule(unit.module);
    if (routine >= SPIRV_DIVIDE32 && routine <= SPIRV_SQRT64) compile_form(job, writer, routine, SPIRV_REFINED_SUFFIX);
    if (routine == SPIRV_SQRT32) compile_form(job, writer, routine, SPIRV_STEPPED_SUFFIX);
    if (routine == SPIRV_FMA32) compile_form(job, writer, routine, SPIRV_WIDENED_SUFFIX);
    if (routine == SPIRV_FMA32) compile_form(job, writer, routine, SPIRV_SPLIT_SUFFIX);
}

/// Only the launch knows the stack's size, which may be too much for the driver.
static void add_buffer_entry(const struct job *job, struct writer *writer, struct unit *unit) {
    unit->has_private_buffer = true;
    lower(job, unit, (const struct stage[]){STAGE(use_private_buffer), {0}}, unit->kernel->name);
    emit_entry_point(writer, unit, format_text("%s" SPIRV_BUFFER_SUFFIX, unit->kernel->name));
}

static void compile_kernel(const struct job *job, struct writer *writer, LLVMModuleRef module, size_t index) {
    struct unit unit = {.module = module,
                        .kernel = &job->manifest->kernels[index],
                        .kernel_index = (uint32_t)index,
                        .interpretation = job->interpretation,
                        .bytecode_offset = size_of_data(&writer->data)};
    lower(job, &unit, kernel_stages, unit.kernel->name);
    extend_data(&writer->data, &unit.bytecode);
    FOR_EACH_INSTRUCTION(instruction, unit.function) {
        enum spirv_routine routine = routine_for(instruction);
        if (routine != SPIRV_ROUTINE_COUNT && !writer->routines[routine]) compile_routine(job, writer, routine);
        if (builtin_of(instruction) == BUILTIN_TILE) emit_tile_function(writer, tile_function_of(instruction));
    }
    emit_kernel(writer, &unit);
    if (unit.has_stack && !unit.has_private_buffer && !unit.is_interpreted && uses_private_memory(&unit))
        add_buffer_entry(job, writer, &unit);
    // A call through a pointer to no function is a failure here.
    if (unit.kernel->services & SERVICE_STACK) unit.kernel->services |= SERVICE_FAILURE;
}

/// Gives each kernel a module of its own by halving, which copies less than one copy of the whole for each would.
static void compile_kernels(const struct job *job, struct writer *writer, LLVMModuleRef module, size_t first,
                            size_t end) {
    if (end - first == 1) compile_kernel(job, writer, module, first);
    size_t bounds[] = {first, first + (end - first) / 2, end};
    for (size_t half = 0; end - first > 1 && half < 2; half++) {
        LLVMModuleRef part = LLVMCloneModule(module);
        for (size_t other = bounds[1 - half]; other < bounds[2 - half]; other++)
            LLVMSetLinkage(LLVMGetNamedFunction(part, job->manifest->kernels[other].name), LLVMInternalLinkage);
        run_gpu_passes(part, "globaldce");
        compile_kernels(job, writer, part, bounds[half], bounds[half + 1]);
    }
    LLVMDisposeModule(module);
}

static void emit(struct job *job, struct text *code) {
    struct writer writer = {.bound = SPIRV_FIRST_OWNED_ID};
    write_data(job->module, &writer.data);
    compile_kernels(job, &writer, job->module, 0, job->manifest->kernel_count);
    job->module = NULL;
    finish_module(&writer, code);
    text_free(&writer.data);
}

const struct target spirv_target = {
    .backend = GPU_BACKEND_VULKAN,
    .layer = "spirv.bc",
    .extension = "spv",
    .default_architectures = ARCHITECTURE,
    .check_architecture = check_architecture,
    .stages = stages,
    .emit = emit,
    .kernel_stages = kernel_stages,
};
