#include "host/vulkan/pipelines/program.h"

#include <stdlib.h>
#include <string.h>

static size_t size_of(struct spirv code) { return code.count * sizeof *code.words; }

static struct program *take_retired(struct vulkan_context *context, struct spirv code) {
    for (struct program **link = &context->retired; *link; link = &(*link)->older) {
        struct program *program = *link;
        if (program->code.count != code.count || memcmp(program->code.words, code.words, size_of(code)) != 0) continue;
        *link = program->older;
        program->older = NULL;
        return program;
    }
    return NULL;
}

gpu_status program_open(struct vulkan_context *context, struct spirv code, const struct manifest *manifest,
                        struct program **program) {
    struct program *opened = take_retired(context, code);
    if (opened) {
        free(code.words);
        *program = opened;
        return GPU_SUCCESS;
    }
    opened = calloc(1, sizeof *opened + manifest->kernel_count * sizeof *opened->kernels);
    if (!opened) {
        free(code.words);
        return fail_out_of_host_memory();
    }
    opened->code = code;
    opened->kernel_count = manifest->kernel_count;
    gpu_status status = manifest_is_foreign(manifest) ? GPU_SUCCESS : index_read(&code, &opened->index);
    if (status == GPU_SUCCESS)
        *program = opened;
    else
        programs_destroy(context, opened);
    return status;
}

static bool is_worth_keeping(const struct program *program) {
    if (size_of(program->code) > MAX_RETIRED_CODE_SIZE) return false;
    for (size_t i = 0; i < program->kernel_count; i++)
        if (program->kernels[i].shader.handle) return true;
    return false;
}

/// Makes it the newest, and gives back the list of those that no longer fit.
static struct program *keep(struct vulkan_context *context, struct program *program) {
    program->older = context->retired;
    context->retired = program;
    size_t size = size_of(program->code);
    for (int count = 1; program->older && count < MAX_RETIRED_PROGRAMS; count++) {
        size += size_of(program->older->code);
        if (size > MAX_RETIRED_CODE_SIZE) break;
        program = program->older;
    }
    struct program *surplus = program->older;
    program->older = NULL;
    return surplus;
}

void program_retire(struct vulkan_context *context, struct program *program) {
    struct program *surplus = is_worth_keeping(program) ? keep(context, program) : program;
    if (surplus) queues_wait_idle(context);
    programs_destroy(context, surplus);
}

void programs_destroy(struct vulkan_context *context, struct program *program) {
    for (struct program *older; program; program = older) {
        older = program->older;
        for (size_t i = 0; i < program->kernel_count; i++) compiled_kernel_destroy(context, &program->kernels[i]);
        index_free(&program->index);
        free(program->code.words);
        free(program);
    }
}

void compiled_kernel_destroy(struct vulkan_context *context, struct compiled_kernel *kernel) {
    for (size_t i = 0; i < kernel->variant_count; i++)
        context->vk.DestroyPipeline(context->device, kernel->variants[i].pipeline, NULL);
    free(kernel->variants);
    context->vk.DestroyShaderModule(context->device, kernel->shader.handle, NULL);
    context->vk.DestroyShaderModule(context->device, kernel->buffer_shader.handle, NULL);
    free(kernel->buffer_entry_point);
    if (kernel->shader.layout != context->layout)
        context->vk.DestroyPipelineLayout(context->device, kernel->shader.layout, NULL);
    context->vk.DestroyDescriptorSetLayout(context->device, kernel->set_layout, NULL);
    *kernel = (struct compiled_kernel){0};
}
