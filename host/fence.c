#include "host/fence.h"

#include <stdlib.h>

static gpu_status create(gpu_context *context, gpu_event **fence) {
    const struct backend *backend = context->backend;
    gpu_event *made = calloc(1, backend->event_size);
    if (!made) return fail_out_of_host_memory();
    *made = (gpu_event){.context = context, .untimed = true};
    gpu_status status = backend->create_event ? BACKEND_CALL(backend, create_event, made) : GPU_SUCCESS;
    if (status == GPU_SUCCESS)
        *fence = made;
    else
        free(made);
    return status;
}

gpu_status fence_record(gpu_context *context, gpu_event **fence, gpu_stream *stream) {
    if (!*fence) TRY(create(context, fence));
    TRY(BACKEND_CALL(context->backend, record_event, *fence, stream));
    (*fence)->recorded = true;
    return GPU_SUCCESS;
}

static bool is_recorded(const gpu_event *fence) { return fence && fence->recorded; }

gpu_status fence_wait(gpu_event *fence) {
    return is_recorded(fence) ? BACKEND_CALL(fence->context->backend, wait_event, fence) : GPU_SUCCESS;
}

gpu_status fence_query(gpu_event *fence, bool *reached) {
    *reached = true;
    return is_recorded(fence) ? BACKEND_CALL(fence->context->backend, query_event, fence, reached) : GPU_SUCCESS;
}

gpu_status fence_order(gpu_event *fence, gpu_stream *stream) {
    if (!is_recorded(fence) || !fence->context->backend->order_after_event) return GPU_SUCCESS;
    return BACKEND_CALL(fence->context->backend, order_after_event, fence, stream);
}

void fence_free(gpu_event *fence) {
    if (fence && fence->context->backend->destroy_event) BACKEND_CALL(fence->context->backend, destroy_event, fence);
    free(fence);
}
