#include "host/context.h"

#include <gpu/interop.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_STACK_SIZE = 64 << 20, DEFAULT_CPU_WARP_SIZE = 32 };

gpu_status context_check(const gpu_context *context) {
    TRY(driver_check(context->device->driver));
    if (services_in_callback(context))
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

gpu_status context_wait_stream(gpu_context *context, gpu_stream *stream) {
    const struct backend *backend = context->backend;
    return backend->wait_stream ? BACKEND_CALL(backend, wait_stream, context, stream)
                                : BACKEND_CALL(backend, wait_context, context);
}

static gpu_status wait_for(gpu_context *context, gpu_stream *stream) {
    TRY(context_begin(context));
    return context_end(context, stream ? context_wait_stream(context, stream)
                                       : BACKEND_CALL(context->backend, wait_context, context));
}

void context_wait_quietly(gpu_context *context, gpu_stream *stream) { wait_for(context, stream); }

static gpu_status synchronize(gpu_context *context, gpu_stream *stream) {
    TRY(wait_for(context, stream));
    TRY(context_lock(context));
    gpu_status status = services_drain(context);
    return context_unlock(context, status == GPU_SUCCESS ? services_report(context) : status);
}

gpu_status gpu_context_synchronize(gpu_context *context) {
    REQUIRE(context);
    return synchronize(context, NULL);
}

gpu_status gpu_stream_synchronize(gpu_stream *stream) {
    REQUIRE(stream);
    return synchronize(stream->context, stream);
}

// Opening and closing

static gpu_status choose_warp_size(const gpu_context_desc *desc, const gpu_device *device, uint32_t *warp_size) {
    *warp_size = device->properties.warp_size;
    if (device->properties.backend != GPU_BACKEND_CPU) return GPU_SUCCESS;
    const char *text = desc->cpu_warp_size ? NULL : getenv("CGPU_CPU_WARP_SIZE");
    unsigned long width = desc->cpu_warp_size ? desc->cpu_warp_size : DEFAULT_CPU_WARP_SIZE;
    char *end = NULL;
    if (text && *text) width = strtoul(text, &end, 10);
    *warp_size = (uint32_t)width;
    if ((width == 8 || width == 16 || width == 32 || width == 64) && !(end && *end)) return GPU_SUCCESS;
    if (text) return fail(GPU_ERROR_INVALID_VALUE, "CGPU_CPU_WARP_SIZE is '%s', and must be 8, 16, 32 or 64", text);
    return fail(GPU_ERROR_INVALID_VALUE, "cpu_warp_size is %lu, and must be 8, 16, 32 or 64", width);
}

static gpu_status check_stack_size(size_t bytes) {
    if (bytes > 0 && bytes <= MAX_STACK_SIZE) return GPU_SUCCESS;
    return fail(GPU_ERROR_INVALID_VALUE, "GPU_LIMIT_STACK_SIZE must be from 1 to %d bytes, not %zu", MAX_STACK_SIZE,
                bytes);
}

static gpu_status start_context(gpu_context *context, const gpu_context_desc *desc) {
    struct context_state *state = context->state = malloc(sizeof *state);
    if (!state) return fail_out_of_host_memory();
    *state = (struct context_state){
        .lock = OS_MUTEX_INITIALIZER,
        .pinned_lock = OS_MUTEX_INITIALIZER,
        .recording_loss = ATOMIC_FLAG_INIT,
        .references = 1,
        .modules = {&state->modules, &state->modules},
        .buffers = {&state->buffers, &state->buffers},
        .streams = {&state->streams, &state->streams},
        .events = {&state->events, &state->events},
    };
    context->sleep_while_waiting = desc->sleep_while_waiting;
    context->stack_size = desc->stack_size ? desc->stack_size : DEFAULT_STACK_SIZE;
    TRY(check_stack_size(context->stack_size));
    TRY(choose_warp_size(desc, context->device, &context->warp_size));
    TRY(services_start(&state->services, desc));
    os_reserve_standard_descriptors();
    return BACKEND_CALL(context->backend, open_context, context);
}

static void free_context(gpu_context *context) {
    gpu_driver_close(context->device->driver);
    free(context->state);
    free(context);
}

gpu_status gpu_context_open(const gpu_context_desc *desc, gpu_context **context) {
    REQUIRE(context);
    static const gpu_context_desc defaults = {0};
    if (!desc) desc = &defaults;
    gpu_device *device;
    TRY(select_device(desc, &device));
    const struct backend *backend = device->driver->backend;
    gpu_context *opened = calloc(1, backend->context_size);
    if (!opened) {
        gpu_driver_close(device->driver);
        return fail_out_of_host_memory();
    }
    opened->backend = backend;
    opened->device = device;
    gpu_status status = start_context(opened, desc);
    if (status != GPU_SUCCESS) {
        free_context(opened);
        return status;
    }
    driver_note_context(device->driver);
    *context = opened;
    return GPU_SUCCESS;
}

void gpu_context_close(gpu_context *context) {
    if (!context || context_check(context) != GPU_SUCCESS) return;
    synchronize(context, NULL);
    streams_free_all(context);
    buffers_free_all(context);
    modules_free_all(context);
    services_stop(context);
    context_release(context);
}

void context_release(gpu_context *context) {
    if (--context->state->references > 0) return;
    BACKEND_CALL(context->backend, close_context, context);
    free_context(context);
}

gpu_device *gpu_context_device(const gpu_context *context) { return context ? context->device : NULL; }

uint32_t gpu_context_warp_size(const gpu_context *context) { return context ? context->warp_size : 0; }

void *gpu_context_native(const gpu_context *context) { return context ? context->native : NULL; }

// Limits and usage

static gpu_status fail_unknown_limit(gpu_limit limit) {
    return fail(GPU_ERROR_INVALID_VALUE, "%d is not a gpu_limit", (int)limit);
}

static gpu_status set_limit(gpu_context *context, gpu_limit limit, size_t bytes) {
    TRY(BACKEND_CALL(context->backend, wait_context, context));
    TRY(services_drain(context));
    switch (limit) {
    case GPU_LIMIT_STACK_SIZE:
        TRY(check_stack_size(bytes));
        if (context->backend->set_stack_size) TRY(BACKEND_CALL(context->backend, set_stack_size, context, bytes));
        context->stack_size = bytes;
        return services_publish(context);
    case GPU_LIMIT_PRINT_BUFFER_SIZE: return services_resize_print_buffer(context, bytes);
    case GPU_LIMIT_HEAP_SIZE: return services_resize_heap(context, bytes);
    }
    return fail_unknown_limit(limit);
}

gpu_status gpu_context_set_limit(gpu_context *context, gpu_limit limit, size_t bytes) {
    REQUIRE(context);
    TRY(context_lock(context));
    return context_unlock(context, set_limit(context, limit, bytes));
}

gpu_status gpu_context_get_limit(const gpu_context *context, gpu_limit limit, size_t *bytes) {
    REQUIRE(context);
    REQUIRE(bytes);
    if ((unsigned)limit > GPU_LIMIT_HEAP_SIZE) return fail_unknown_limit(limit);
    TRY(context_check(context));
    struct context_state *state = context->state;
    os_lock(&state->lock);
    *bytes = limit == GPU_LIMIT_STACK_SIZE  ? context->stack_size
             : limit == GPU_LIMIT_HEAP_SIZE ? state->services.heap_size
                                            : state->services.print_buffer_size;
    os_unlock(&state->lock);
    return GPU_SUCCESS;
}

gpu_failure gpu_context_failure(gpu_context *context) {
    gpu_failure failure = {.kind = GPU_FAILURE_NONE};
    if (!context || !context_lock_to_free(context)) return failure;
    failure = context->state->services.reported;
    context_unlock(context, GPU_SUCCESS);
    return failure;
}

static gpu_status get_usage(gpu_context *context, gpu_context_usage *usage) {
    gpu_context_usage found = {.prints_dropped = context->state->services.prints_dropped};
    TRY(BACKEND_CALL(context->backend, wait_context, context));
    if (context->backend->free_memory_size)
        TRY(BACKEND_CALL(context->backend, free_memory_size, context, &found.memory_free));
    TRY(services_read_heap(context, &found));
    *usage = found;
    return GPU_SUCCESS;
}

gpu_status gpu_context_get_usage(gpu_context *context, gpu_context_usage *usage) {
    REQUIRE(context);
    REQUIRE(usage);
    TRY(context_lock(context));
    return context_unlock(context, get_usage(context, usage));
}
