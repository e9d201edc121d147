#include "host/context_limits.h"

#include "host/drain.h"
#include "host/memory/pool.h"
#include "host/services.h"

enum { MAX_STACK_SIZE = 64 << 20 };

gpu_status limits_check_stack_size(size_t bytes) {
    if (bytes > 0 && bytes <= MAX_STACK_SIZE) return GPU_SUCCESS;
    return fail(GPU_ERROR_INVALID_VALUE, "GPU_LIMIT_STACK_SIZE must be from 1 to %d bytes, not %zu", MAX_STACK_SIZE,
                bytes);
}

static gpu_status fail_unknown_limit(gpu_limit limit) {
    return fail(GPU_ERROR_INVALID_VALUE, "%d is not a gpu_limit", (int)limit);
}

static gpu_status set_limit(gpu_context *context, gpu_limit limit, size_t bytes) {
    TRY(BACKEND_CALL(context->backend, wait_context, context));
    TRY(drain(context));
    switch (limit) {
    case GPU_LIMIT_STACK_SIZE:
        TRY(limits_check_stack_size(bytes));
        if (context->backend->set_stack_size) TRY(BACKEND_CALL(context->backend, set_stack_size, context, bytes));
        context->stack_size = bytes;
        return services_publish(context);
    case GPU_LIMIT_PRINT_BUFFER_SIZE: return services_resize_print_buffer(context, bytes);
    case GPU_LIMIT_HEAP_SIZE: return services_resize_heap(context, bytes);
    case GPU_LIMIT_POOL_SIZE:
        context->state->pool.limit = bytes;
        pool_reclaim(context);
        return GPU_SUCCESS;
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
    if ((unsigned)limit > GPU_LIMIT_POOL_SIZE) return fail_unknown_limit(limit);
    TRY(context_check(context));
    struct context_state *state = context->state;
    os_lock(&state->lock);
    *bytes = limit == GPU_LIMIT_STACK_SIZE  ? context->stack_size
             : limit == GPU_LIMIT_HEAP_SIZE ? state->services->heap_size
             : limit == GPU_LIMIT_POOL_SIZE ? state->pool.limit
                                            : state->services->print_buffer_size;
    os_unlock(&state->lock);
    return GPU_SUCCESS;
}

static gpu_status get_usage(gpu_context *context, gpu_context_usage *usage) {
    gpu_context_usage found = {.prints_dropped = context->state->services->prints_dropped};
    TRY(BACKEND_CALL(context->backend, wait_context, context));
    storage_release_retired(context);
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

gpu_status gpu_context_trim(gpu_context *context) {
    REQUIRE(context);
    TRY(context_wait(context, NULL));
    TRY(context_lock(context));
    pool_reclaim(context);
    context_unlock(context, GPU_SUCCESS);
    storage_flush(context);
    return context_wait(context, NULL);
}
