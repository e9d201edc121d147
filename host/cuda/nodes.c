#include "host/cuda/nodes.h"

#include "host/cuda/ptx.h"

static struct cuda_copy_end describe_end(const struct copy *copy, uint64_t address, size_t pitch, bool is_host) {
    // A single row has no pitch, and may be longer than any.
    struct cuda_copy_end end = {0};
    if (copy->height > 1) end = (struct cuda_copy_end){.pitch = pitch, .height = copy->height};
    end.memory = is_host ? IN_HOST_MEMORY : IN_DEVICE_MEMORY;
    end.host = is_host ? (void *)(uintptr_t)address : NULL;
    end.device = is_host ? 0 : address;
    return end;
}

static struct cuda_copy_parameters describe_copy(const struct copy *copy) {
    return (struct cuda_copy_parameters){
        .from = describe_end(copy, copy->from, copy->from_pitch, copy->direction == COPY_FROM_HOST),
        .to = describe_end(copy, copy->to, copy->to_pitch, copy->direction == COPY_TO_HOST),
        .width = copy->width,
        .height = copy->height,
        .depth = 1,
    };
}

gpu_status cuda_copy_rows(gpu_context *context, const struct copy *copy, gpu_stream *stream) {
    struct cuda_copy_parameters parameters = describe_copy(copy);
    RETURN_VENDOR_CALL(context, copy_rows, (&parameters, native_stream(stream)));
}

static gpu_status put_copy(const struct vendor_driver *driver, vendor_context context, const struct node_call *call) {
    struct cuda_copy_parameters parameters = describe_copy(&call->node->copy);
    if (call->executable)
        return VENDOR_CALL(driver, set_cuda_copy, (call->executable, *call->handle, &parameters, context));
    return VENDOR_CALL(driver, add_cuda_copy,
                       (call->handle, call->graph, call->after, call->node->after.count, &parameters, context));
}

static gpu_status put_fill(const struct vendor_driver *driver, vendor_context context, const struct node_call *call) {
    const struct fill *fill = &call->node->fill;
    unsigned unit = fills_bytes(fill) ? 1 : sizeof fill->word;
    struct cuda_fill_parameters parameters = {.address = fill->address,
                                              .value = unit == 1 ? (uint8_t)fill->word : fill->word,
                                              .unit = unit,
                                              .width = fill->size / unit,
                                              .height = 1};
    if (call->executable)
        return VENDOR_CALL(driver, set_cuda_fill, (call->executable, *call->handle, &parameters, context));
    return VENDOR_CALL(driver, add_cuda_fill,
                       (call->handle, call->graph, call->after, call->node->after.count, &parameters, context));
}

static gpu_status put_launch(const struct vendor_driver *driver, const struct node_call *call) {
    const gpu_function *function = call->node->function;
    const struct manifest_kernel *kernel = function->kernel;
    const struct launch *launch = &call->node->launch;
    void *pointers[kernel->parameter_count + 1];
    for (size_t i = 0; i < kernel->parameter_count; i++)
        pointers[i] = (char *)launch->arguments + kernel->parameters[i].offset;
    struct cuda_launch_parameters parameters = {.function = function->native,
                                                .grid = {launch->grid.x, launch->grid.y, launch->grid.z},
                                                .block = {launch->block.x, launch->block.y, launch->block.z},
                                                .shared_size = launch->dynamic_shared_size,
                                                .pointers = kernel->parameter_count ? pointers : NULL};
    if (call->executable) return VENDOR_CALL(driver, set_launch, (call->executable, *call->handle, &parameters));
    const bool *waits = ((const struct vendor_loaded_module *)function->module)->waits;
    bool starts_early = waits && waits[kernel - function->module->manifest.kernels] && ptx_grid_waits(launch->grid);
    if (!call->follows_launch || !starts_early)
        return VENDOR_CALL(driver, add_launch,
                           (call->handle, call->graph, call->after, call->node->after.count, &parameters));
    static const struct cuda_edge programmatic = {.from_port = PORT_PROGRAMMATIC, .type = EDGE_PROGRAMMATIC};
    TRY(VENDOR_CALL(driver, add_launch, (call->handle, call->graph, NULL, 0, &parameters)));
    return VENDOR_CALL(driver, add_edges, (call->graph, call->after, call->handle, &programmatic, 1));
}

gpu_status cuda_put_node(const gpu_context *context, const struct node_call *call) {
    const struct vendor_driver *driver = vendor_driver_of(context->device);
    if (call->node->kind == NODE_COPY) return put_copy(driver, context->native, call);
    if (call->node->kind == NODE_FILL) return put_fill(driver, context->native, call);
    return put_launch(driver, call);
}
