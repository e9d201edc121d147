#include "host/vulkan/pipelines/dispatch.h"

#include "common/spirv_interface.h"

// Some drivers count a dispatch's threads in 32 bits.
#define MAX_DISPATCH_THREADS (UINT64_C(1) << 30)

void dispatch_bind(struct vulkan_context *context, struct batch *batch, VkPipeline pipeline) {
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

/// Comes before queue_begin, for a command that will call spill.
static gpu_status prepare_spill(struct vulkan_context *context) {
    if (context->spilled_arguments) return GPU_SUCCESS;
    return block_create(context, BLOCK_ARGUMENTS, QUEUE_DEPTH * BATCH_ARGUMENT_BYTES + ALLOCATION_ALIGNMENT,
                        &context->spilled_arguments);
}

/// Copies an argument block to where kernels can read it for as long as the open batch lives, and gives its address.
static uint64_t spill(struct vulkan_context *context, const void *arguments, uint32_t size) {
    struct queue *queue = &context->queue;
    const struct block *block = context->spilled_arguments;
    uint64_t slice = (uint64_t)(queue->open - queue->batches) * BATCH_ARGUMENT_BYTES;
    uint64_t address = round_up(block->address, ALLOCATION_ALIGNMENT) + slice + queue->open->argument_bytes;
    memcpy(block->host + (address - block->address), arguments, size);
    queue->open->argument_bytes += (uint32_t)round_up(size, SPIRV_SPILL_ALIGNMENT);
    return address;
}

gpu_status dispatch_grid(struct vulkan_context *context, VkPipeline pipeline, uint64_t data,
                         const struct launch *launch, uint32_t argument_size) {
    struct spirv_push_constants push = {.data = data,
                                        .grid = {launch->grid.x, launch->grid.y, launch->grid.z},
                                        .dynamic_shared_size = launch->dynamic_shared_size};
    bool spills = argument_size > SPIRV_INLINE_ARGUMENT_BYTES;
    if (spills) TRY(prepare_spill(context));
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
        if (spills) push.spilled_arguments = spill(context, launch->arguments, argument_size);
        dispatch_bind(context, batch, pipeline);
        context->vk.CmdPushConstants(batch->commands, context->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, push_size,
                                     &push);
        context->vk.CmdDispatch(batch->commands, part.x, part.y, part.z);
        TRY(queue_end(context, volume(part) * volume(launch->block)));
        kind = COMMAND_NONE;
    } while (advance(push.base_block, push.grid, most));
    return GPU_SUCCESS;
}
