#include "host/vulkan/launch.h"

#include "host/vulkan/foreign.h"

// Some drivers count a dispatch's threads in 32 bits.
#define MAX_DISPATCH_THREADS (UINT64_C(1) << 30)

static uint64_t volume(gpu_dim3 size) { return (uint64_t)size.x * size.y * size.z; }

static void bind_pipeline(struct vulkan_context *context, struct batch *batch, VkPipeline pipeline) {
    if (batch->bound_pipeline == pipeline) return;
    context->vk.CmdBindPipeline(batch->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    batch->bound_pipeline = pipeline;
}

/// The largest part of the grid that one dispatch can take.
static gpu_dim3 largest_part(const struct adapter *adapter, const struct launch *launch) {
    const uint32_t *limit = adapter->properties.limits.maxComputeWorkGroupCount;
    uint32_t blocks = (uint32_t)(MAX_DISPATCH_THREADS / volume(launch->block));
    gpu_dim3 part;
    part.x = (uint32_t)smaller(smaller(launch->grid.x, limit[0]), blocks);
    part.y = (uint32_t)smaller(smaller(launch->grid.y, limit[1]), blocks / part.x);
    part.z = (uint32_t)smaller(smaller(launch->grid.z, limit[2]), blocks / part.x / part.y);
    return part;
}

/// Moves `base` to the next part of the grid. False after the last.
static bool advance(uint32_t base[3], const uint32_t grid[3], gpu_dim3 part) {
    const uint32_t step[3] = {part.x, part.y, part.z};
    for (int axis = 0; axis < 3; axis++) {
        base[axis] = grid[axis] - base[axis] > step[axis] ? base[axis] + step[axis] : 0;
        if (base[axis]) return true;
    }
    return false;
}

gpu_status launch_pipeline(struct vulkan_context *context, VkPipeline pipeline, uint64_t data,
                           const struct launch *launch, uint32_t argument_size) {
    struct spirv_push_constants push = {.data = data,
                                        .grid = {launch->grid.x, launch->grid.y, launch->grid.z},
                                        .dynamic_shared_size = launch->dynamic_shared_size};
    bool spills = argument_size > SPIRV_INLINE_ARGUMENT_BYTES;
    if (spills) TRY(queue_prepare_spill(context));
    if (!spills && argument_size) memcpy(push.arguments, launch->arguments, argument_size);
    uint32_t push_size = offsetof(struct spirv_push_constants, arguments) +
                         (uint32_t)round_up(spills ? sizeof push.spilled_arguments : argument_size, sizeof(uint64_t));
    gpu_dim3 most = largest_part(context->adapter, launch);
    enum command_kind kind = COMMAND_COMPUTE;
    do {
        gpu_dim3 part = {(uint32_t)smaller(most.x, push.grid[0] - push.base_block[0]),
                         (uint32_t)smaller(most.y, push.grid[1] - push.base_block[1]),
                         (uint32_t)smaller(most.z, push.grid[2] - push.base_block[2])};
        struct batch *batch = NULL;
        TRY(queue_begin(context, kind, &batch));
        if (spills) push.spilled_arguments = queue_spill(context, launch->arguments, argument_size);
        bind_pipeline(context, batch, pipeline);
        context->vk.CmdPushConstants(batch->commands, context->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, push_size,
                                     &push);
        context->vk.CmdDispatch(batch->commands, part.x, part.y, part.z);
        TRY(queue_end(context, volume(part) * volume(launch->block)));
        kind = COMMAND_NONE;
    } while (advance(push.base_block, push.grid, most));
    return GPU_SUCCESS;
}

/// Another compiler's kernel has no base block to add, so its grid cannot be split.
static gpu_status launch_foreign(struct vulkan_context *context, const struct vulkan_function *function,
                                 VkPipeline pipeline, const struct launch *launch) {
    const uint32_t *limit = context->adapter->properties.limits.maxComputeWorkGroupCount;
    gpu_dim3 grid = launch->grid;
    if (grid.x > limit[0] || grid.y > limit[1] || grid.z > limit[2])
        return fail(GPU_ERROR_INVALID_VALUE,
                    "a grid of %u x %u x %u exceeds the device's limit of %u x %u x %u for another compiler's kernel",
                    grid.x, grid.y, grid.z, limit[0], limit[1], limit[2]);
    VkDescriptorBufferInfo buffers[MAX_STORAGE_BINDINGS];
    TRY(foreign_find_buffers(context, function, launch->arguments, buffers));
    struct batch *batch = NULL;
    TRY(queue_begin(context, COMMAND_COMPUTE, &batch));
    bind_pipeline(context, batch, pipeline);
    gpu_status status = foreign_record_arguments(context, batch, function, launch->arguments, buffers);
    if (status == GPU_SUCCESS) context->vk.CmdDispatch(batch->commands, grid.x, grid.y, grid.z);
    TRY(queue_end(context, smaller(volume(grid), MAX_BATCH_WORK) * volume(launch->block)));
    return status;
}

gpu_status vulkan_launch(gpu_function *base, const struct launch *launch) {
    struct vulkan_function *function = (struct vulkan_function *)base;
    struct vulkan_context *context = vulkan_context(base->module->context);
    struct variant *variant = NULL;
    TRY(vulkan_find_variant(function, launch, &variant));
    if (variant->drain_count != context->queue.drain_count) queue_expect_new_work(context);
    variant->drain_count = context->queue.drain_count;
    if (function->foreign) return launch_foreign(context, function, variant->pipeline, launch);
    uint64_t data = ((struct vulkan_module *)base->module)->data.address;
    return launch_pipeline(context, variant->pipeline, data, launch, base->kernel->argument_size);
}
