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
static gpu_dim3 largest_part(const struct adapter *adapter, const struct launch *launch, uint32_t most_blocks) {
    const uint32_t *limit = adapter->properties.limits.maxComputeWorkGroupCount;
    uint32_t blocks = (uint32_t)smaller(MAX_DISPATCH_THREADS / volume(launch->block), most_blocks);
    gpu_dim3 part;
    part.x = (uint32_t)smaller(smaller(launch->grid.x, limit[0]), blocks);
    // NOLINTBEGIN(clang-analyzer-core.DivideZero): no grid, limit or buffer is empty.
    part.y = (uint32_t)smaller(smaller(launch->grid.y, limit[1]), blocks / part.x);
    part.z = (uint32_t)smaller(smaller(launch->grid.z, limit[2]), blocks / part.x / part.y);
    // NOLINTEND(clang-analyzer-core.DivideZero)
    return part;
}

bool dispatch_is_whole(const struct adapter *adapter, const struct launch *launch) {
    return volume(largest_part(adapter, launch, UINT32_MAX)) == volume(launch->grid);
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

gpu_status dispatch_grid(struct vulkan_context *context, const struct dispatch *dispatch) {
    const struct launch *launch = dispatch->launch;
    uint32_t argument_size = dispatch->argument_size;
    bool has_buffer = dispatch->private_buffer != 0;
    struct spirv_push_constants push = {.data = dispatch->data,
                                        .grid = {launch->grid.x, launch->grid.y, launch->grid.z},
                                        .dynamic_shared_size = launch->dynamic_shared_size};
    bool spills = spirv_spills_arguments(argument_size, has_buffer);
    if (!spills && argument_size) memcpy(push.arguments, launch->arguments, argument_size);
    uint32_t push_size = offsetof(struct spirv_push_constants, arguments) +
                         (uint32_t)round_up(spills ? sizeof push.spilled_arguments : argument_size, sizeof(uint64_t));
    if (has_buffer) {
        memcpy((char *)&push + SPIRV_PRIVATE_BUFFER_OFFSET, &dispatch->private_buffer, sizeof(uint64_t));
        push_size = sizeof push;
    }
    gpu_dim3 most = largest_part(context->adapter, launch, has_buffer ? dispatch->buffer_blocks : UINT32_MAX);
    enum command_kind kind = COMMAND_COMPUTE;
    do {
        gpu_dim3 part = {(uint32_t)smaller(most.x, push.grid[0] - push.base_block[0]),
                         (uint32_t)smaller(most.y, push.grid[1] - push.base_block[1]),
                         (uint32_t)smaller(most.z, push.grid[2] - push.base_block[2])};
        struct command command;
        TRY(command_begin(context, launch->stream, kind, &command));
        struct batch *batch = command.batch;
        gpu_status status = GPU_SUCCESS;
        if (spills) status = batch_spill(context, batch, launch->arguments, argument_size, &push.spilled_arguments);
        if (status == GPU_SUCCESS) {
            // A recording has barriers only between a graph's levels.
            if (has_buffer && command.stream->recording) batch_order(context, batch, true);
            dispatch_bind(context, batch, dispatch->pipeline);
            context->vk.CmdPushConstants(batch->commands, context->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, push_size,
                                         &push);
            context->vk.CmdDispatch(batch->commands, part.x, part.y, part.z);
        }
        TRY(command_end(context, &command, volume(part) * volume(launch->block)));
        TRY(status);
        kind = has_buffer ? COMMAND_COMPUTE : COMMAND_NONE;
    } while (advance(push.base_block, push.grid, most));
    return GPU_SUCCESS;
}
