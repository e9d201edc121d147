#include "host/hip/commands.h"

enum {
    /// Earlier ones cut a stack of unknown depth down to OLD_MAX_STACK_SIZE, with no error.
    FIRST_WITH_LARGE_STACKS = 6 * MAJOR_UNIT + 4 * MINOR_UNIT,
    OLD_MAX_STACK_SIZE = 16 << 10,
};

static gpu_status check_stack(const gpu_function *function) {
    const gpu_context *context = function->module->context;
    size_t frames = function->kernel->private_size;
    if (!(function->kernel->services & SERVICE_STACK) ||
        vendor_driver_of(context->device)->version >= FIRST_WITH_LARGE_STACKS ||
        (frames <= OLD_MAX_STACK_SIZE && context->stack_size <= OLD_MAX_STACK_SIZE))
        return GPU_SUCCESS;
    return fail(GPU_ERROR_UNSUPPORTED,
                "HIP before 6.4 gives recursion and calls through pointers at most %d bytes of stack, but the kernel "
                "needs %zu bytes and GPU_LIMIT_STACK_SIZE is %zu",
                OLD_MAX_STACK_SIZE, frames, context->stack_size);
}

static gpu_status check_launch(const gpu_function *function, const struct launch *launch) {
    gpu_dim3 grid = launch->grid, block = launch->block;
    if (grid.x > UINT32_MAX / block.x || grid.y > UINT32_MAX / block.y || grid.z > UINT32_MAX / block.z)
        return fail(GPU_ERROR_INVALID_VALUE, "HIP's limit is 2^32 - 1 threads along each axis of the grid");
    return check_stack(function);
}

#define ARGUMENT_BLOCK(launch, size) \
    {(void *)LAUNCH_BLOCK, (void *)(launch)->arguments, (void *)LAUNCH_BLOCK_SIZE, size, (void *)LAUNCH_END}

gpu_status hip_launch(gpu_function *function, const struct launch *launch) {
    TRY(check_launch(function, launch));
    size_t size = function->kernel->argument_size;
    void *extra[] = ARGUMENT_BLOCK(launch, &size);
    return vendor_launch(function, launch, NULL, extra);
}

static struct hip_copy_parameters describe_copy(const struct copy *copy) {
    static const int directions[] = {
        [COPY_WITHIN] = DEVICE_TO_DEVICE, [COPY_FROM_HOST] = HOST_TO_DEVICE, [COPY_TO_HOST] = DEVICE_TO_HOST};
    return (struct hip_copy_parameters){
        .from = {.address = copy->from, .pitch = copy->from_pitch, .width = copy->width, .height = copy->height},
        .to = {.address = copy->to, .pitch = copy->to_pitch, .width = copy->width, .height = copy->height},
        .width = copy->width,
        .height = copy->height,
        .depth = 1,
        .direction = directions[copy->direction],
    };
}

gpu_status hip_copy_rows(gpu_context *context, const struct copy *copy, gpu_stream *stream) {
    struct hip_copy_parameters parameters = describe_copy(copy);
    RETURN_VENDOR_CALL(context, copy_rows, (&parameters, native_stream(stream)));
}

static gpu_status put_launch(const struct vendor_driver *driver, const struct node_call *call) {
    const gpu_function *function = call->node->function;
    const struct launch *launch = &call->node->launch;
    TRY(check_launch(function, launch));
    size_t size = function->kernel->argument_size;
    void *extra[] = ARGUMENT_BLOCK(launch, &size);
    struct hip_launch_parameters parameters = {.function = function->native,
                                               .grid = {launch->grid.x, launch->grid.y, launch->grid.z},
                                               .block = {launch->block.x, launch->block.y, launch->block.z},
                                               .shared_size = launch->dynamic_shared_size,
                                               .extra = size ? extra : NULL};
    if (call->executable) return VENDOR_CALL(driver, set_launch, (call->executable, *call->handle, &parameters));
    return VENDOR_CALL(driver, add_launch,
                       (call->handle, call->graph, call->after, call->node->after.count, &parameters));
}

gpu_status hip_put_node(const gpu_context *context, const struct node_call *call) {
    const struct vendor_driver *driver = vendor_driver_of(context->device);
    const struct graph_node *node = call->node;
    if (node->kind == NODE_LAUNCH) return put_launch(driver, call);
    if (call->executable) return fail(GPU_ERROR_UNSUPPORTED, "a graph whose copy or fill has moved is built anew");
    if (node->kind == NODE_COPY) {
        struct hip_copy_parameters copy = describe_copy(&node->copy);
        return VENDOR_CALL(driver, add_hip_copy, (call->handle, call->graph, call->after, node->after.count, &copy));
    }
    unsigned unit = fills_bytes(&node->fill) ? 1 : sizeof node->fill.word;
    struct hip_fill_parameters fill = {.address = node->fill.address,
                                       .value = unit == 1 ? (uint8_t)node->fill.word : node->fill.word,
                                       .unit = unit,
                                       .width = node->fill.size / unit,
                                       .height = 1};
    return VENDOR_CALL(driver, add_hip_fill, (call->handle, call->graph, call->after, node->after.count, &fill));
}
