#include "host/vulkan/modules/launch.h"

#include "host/vulkan/modules/foreign.h"
#include "host/vulkan/pipelines/dispatch.h"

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
    struct command command;
    TRY(command_begin(context, launch->stream, COMMAND_COMPUTE, &command));
    struct batch *batch = command.batch;
    dispatch_bind(context, batch, pipeline);
    gpu_status status = foreign_record_arguments(context, batch, function, launch->arguments, buffers);
    if (status == GPU_SUCCESS) context->vk.CmdDispatch(batch->commands, grid.x, grid.y, grid.z);
    TRY(command_end(context, &command, smaller(volume(grid), MAX_BATCH_WORK) * volume(launch->block)));
    return status;
}

static gpu_status launch_with_buffer(struct vulkan_context *context, const struct manifest_kernel *kernel,
                                     const struct variant_key *key, struct dispatch dispatch) {
    const struct launch *launch = dispatch.launch;
    struct private_buffer *buffer = private_buffer_of(context, launch->stream);
    uint64_t block_size = key->region_size * volume(launch->block);
    uint64_t blocks = smaller((uint64_t)launch->grid.x * launch->grid.y, MAX_BUFFER_BLOCKS) * launch->grid.z;
    gpu_status status = private_buffer_reserve(context, buffer, block_size, smaller(blocks, MAX_BUFFER_BLOCKS));
    if (status != GPU_SUCCESS)
        return fail_with_code(status, gpu_error_vendor_code(),
                              "each of a block's %u threads needs %u bytes of local variables and %u of "
                              "GPU_LIMIT_STACK_SIZE: %s",
                              (uint32_t)volume(launch->block), kernel->private_size, key->stack_size,
                              gpu_error_message());
    dispatch.private_buffer = buffer->allocation.address;
    dispatch.buffer_blocks = (uint32_t)smaller(buffer->size / block_size, MAX_BUFFER_BLOCKS);
    private_buffer_acquire(context, buffer, launch->stream);
    status = dispatch_grid(context, &dispatch);
    private_buffer_release(context, buffer, launch->stream);
    return status;
}

gpu_status vulkan_launch(gpu_function *base, const struct launch *launch) {
    struct vulkan_function *function = (struct vulkan_function *)base;
    struct vulkan_context *context = vulkan_context(base->module->context);
    struct variant *variant = NULL;
    TRY(vulkan_find_variant(function, launch, &variant));
    if (variant->drain_count != context->queues.drain_count) queues_expect_new_work(context);
    variant->drain_count = context->queues.drain_count;
    if (function->foreign) return launch_foreign(context, function, variant->pipeline, launch);
    struct dispatch dispatch = {.pipeline = variant->pipeline,
                                .launch = launch,
                                .data = ((struct vulkan_module *)base->module)->data.address,
                                .argument_size = base->kernel->argument_size};
    if (variant->key.region_size) return launch_with_buffer(context, base->kernel, &variant->key, dispatch);
    return dispatch_grid(context, &dispatch);
}
