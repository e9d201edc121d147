#include "host/context.h"

#include <gpu/interop.h>
#include <stdio.h>
#include <stdlib.h>

static _Thread_local char this_thread;

void context_set_in_callback(gpu_context *context, bool inside) {
    context->state->callback_thread = inside ? &this_thread : NULL;
}

gpu_status context_check(const gpu_context *context) {
    TRY(driver_check(context->device->driver));
    const void *thread = atomic_load_explicit(&context->state->callback_thread, memory_order_relaxed);
    if (thread && thread == &this_thread)
        return fail(GPU_ERROR_INVALID_VALUE, "a print callback must not call into its own context");
    return GPU_SUCCESS;
}

static gpu_status check_usable(const gpu_context *context) {
    TRY(context_check(context));
    const struct context_state *state = context->state;
    if (state->lost) return fail_with_code(GPU_ERROR_DEVICE_LOST, state->loss_vendor_code, "%s", state->loss);
    return GPU_SUCCESS;
}

static gpu_status note_loss(struct context_state *state, gpu_status status) {
    if (status == GPU_ERROR_DEVICE_LOST && !atomic_flag_test_and_set(&state->recording_loss)) {
        snprintf(state->loss, sizeof state->loss, "%s", gpu_error_message());
        state->loss_vendor_code = gpu_error_vendor_code();
        state->lost = true;
    }
    return status;
}

gpu_status context_lock(gpu_context *context) {
    TRY(check_usable(context));
    os_lock(&context->state->lock);
    return GPU_SUCCESS;
}

bool context_lock_to_free(gpu_context *context) {
    if (context_check(context) != GPU_SUCCESS) return false;
    os_lock(&context->state->lock);
    return true;
}

gpu_status context_unlock(gpu_context *context, gpu_status status) {
    note_loss(context->state, status);
    os_unlock(&context->state->lock);
    return status;
}

gpu_status context_begin(gpu_context *context) {
    return context->backend->thread_safe ? check_usable(context) : context_lock(context);
}

gpu_status context_end(gpu_context *context, gpu_status status) {
    return context->backend->thread_safe ? note_loss(context->state, status) : context_unlock(context, status);
}

gpu_status context_check_stream(const gpu_context *context, const gpu_stream *stream) {
    if (!stream || stream->context == context) return GPU_SUCCESS;
    return fail(GPU_ERROR_INVALID_VALUE, "the stream belongs to another context");
}

bool context_is_captured(gpu_stream *stream) {
    return stream && stream->adopted && BACKEND_CALL(stream->context->backend, is_captured, stream);
}

gpu_status context_wait_stream(gpu_context *context, gpu_stream *stream) {
    const struct backend *backend = context->backend;
    return backend->wait_stream ? BACKEND_CALL(backend, wait_stream, context, stream)
                                : BACKEND_CALL(backend, wait_context, context);
}

gpu_status context_wait(gpu_context *context, gpu_stream *stream) {
    TRY(context_begin(context));
    return context_end(context, stream ? context_wait_stream(context, stream)
                                       : BACKEND_CALL(context->backend, wait_context, context));
}

void context_free(gpu_context *context) {
    gpu_driver_close(context->device->driver);
    if (context->state) free(context->state->services);
    free(context->state);
    free(context);
}

void context_release(gpu_context *context) {
    if (--context->state->references > 0) return;
    BACKEND_CALL(context->backend, close_context, context);
    context_free(context);
}

gpu_device *gpu_context_device(const gpu_context *context) { return context ? context->device : NULL; }

uint32_t gpu_context_warp_size(const gpu_context *context) { return context ? context->warp_size : 0; }

void *gpu_context_native(const gpu_context *context) { return context ? context->native : NULL; }
