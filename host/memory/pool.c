#include "host/memory/pool.h"

#include "host/fence.h"

enum {
    CLASS_BITS = 3, ///< Eight classes to each doubling, so an eighth of an allocation is wasted at most.
    SMALLEST_SIZE = 256,
    AGE_BITS = 48,
    SEARCH_DEPTH = 16,
    /// With this many allocations of a class still in use on other streams, a stream waits for one instead of growing.
    MAX_BUSY = 4,
    IDLE_SHARE = 4, ///< Of the device's memory.
};

static const double PRESSURE_PERIOD_SECONDS = 0.1;

static int step_bits(uint64_t size) { return 63 - __builtin_clzll(size) - CLASS_BITS; }

static size_t round_to_class(size_t size) {
    if (size <= SMALLEST_SIZE) return SMALLEST_SIZE;
    size_t last = (size - 1) | (((size_t)1 << step_bits(size)) - 1);
    return last == SIZE_MAX ? size : last + 1;
}

/// The least key of the largest class that `size` holds.
static uint64_t first_key(uint64_t size) {
    int bits = step_bits(size);
    return (((uint64_t)bits << CLASS_BITS) + (size >> bits)) << AGE_BITS;
}

static void remove_idle(struct buffer_pool *pool, struct storage *storage) {
    tree_remove(&pool->idle, storage->node.key);
    owned_remove(&storage->link);
    pool->idle_bytes -= storage->pooled_size;
    fence_free(storage->fence);
    storage->fence = NULL;
}

/// Retires the oldest until at most `bytes` are idle.
static void shrink(gpu_context *context, size_t bytes) {
    struct buffer_pool *pool = &context->state->pool;
    while (pool->idle_bytes > bytes) {
        struct storage *oldest = storage_of(pool->by_age.previous);
        remove_idle(pool, oldest);
        storage_retire(context, oldest);
    }
}

bool pool_reclaim(gpu_context *context) {
    bool has_any = context->state->pool.idle_bytes || context->state->storage.retired;
    shrink(context, 0);
    storage_release_retired(context);
    return has_any;
}

void pool_relieve_pressure(gpu_context *context) {
    struct buffer_pool *pool = &context->state->pool;
    if (!pool->idle_bytes || os_seconds() < pool->checked_at + PRESSURE_PERIOD_SECONDS) return;
    pool->checked_at = os_seconds();
    uint64_t left = 0;
    if (!context->backend->free_memory_size ||
        BACKEND_CALL(context->backend, free_memory_size, context, &left) != GPU_SUCCESS)
        return;
    if (left > 0 && left < pool->idle_bytes) pool_reclaim(context);
}

/// Sets `*found` to another stream's allocation if that stream is done with it, or else if `must_share`.
static gpu_status share(gpu_context *context, struct storage *candidate, gpu_stream *stream, bool must_share,
                        struct storage **found) {
    if (context_is_captured(candidate->freed_on)) return GPU_SUCCESS;
    if (!candidate->fence || !candidate->fence->recorded)
        TRY(fence_record(context, &candidate->fence, candidate->freed_on));
    bool reached;
    TRY(fence_query(candidate->fence, &reached));
    if (!reached && must_share) TRY(fence_order(candidate->fence, stream));
    if (reached || must_share) *found = candidate;
    return GPU_SUCCESS;
}

static gpu_status find_idle(gpu_context *context, size_t size, gpu_stream *stream, struct storage **found) {
    const struct buffer_pool *pool = &context->state->pool;
    uint64_t first = first_key(size), key = first + (UINT64_C(1) << AGE_BITS);
    struct storage *oldest = NULL;
    int busy = 0;
    for (; busy < SEARCH_DEPTH; busy++) {
        struct storage *next = (struct storage *)tree_floor(&pool->idle, key - 1);
        if (!next || next->node.key < first) break;
        if (next->settled || next->freed_on == stream) {
            *found = next;
            return GPU_SUCCESS;
        }
        oldest = next;
        key = next->node.key;
    }
    bool is_full = size > pool->limit - pool->used_bytes - pool->idle_bytes;
    return oldest ? share(context, oldest, stream, busy >= MAX_BUSY || is_full, found) : GPU_SUCCESS;
}

static gpu_status grow(gpu_context *context, size_t asked, size_t size, struct storage **storage) {
    const struct buffer_pool *pool = &context->state->pool;
    shrink(context, pool->limit - pool->used_bytes - size);
    // The twin keeps nothing idle, and its exact sizes let a sanitizer see each buffer's end.
    size_t allocated = context->backend->query_stream ? size : asked;
    gpu_status status = storage_allocate(context, MEMORY_DEVICE, allocated, storage);
    if (status == GPU_ERROR_OUT_OF_MEMORY && pool_reclaim(context))
        status = storage_allocate(context, MEMORY_DEVICE, allocated, storage);
    if (status == GPU_SUCCESS) (*storage)->pooled_size = size;
    if (status != GPU_ERROR_OUT_OF_MEMORY) return status;
    return fail_with_code(status, gpu_error_vendor_code(), "the pool cannot grow past the %zu bytes in use: %s",
                          pool->used_bytes, gpu_error_message());
}

gpu_status pool_take(gpu_context *context, size_t asked, gpu_stream *stream, struct storage **storage) {
    struct buffer_pool *pool = &context->state->pool;
    size_t size = round_to_class(asked);
    uint64_t largest = context->device->properties.max_buffer_size;
    bool has_class = !largest || size <= largest;
    if (!has_class) size = asked;
    if (pool->used_bytes > pool->limit || size > pool->limit - pool->used_bytes)
        return fail(GPU_ERROR_OUT_OF_MEMORY,
                    "the pool is exhausted: %zu bytes are in use, %zu more are needed, and GPU_LIMIT_POOL_SIZE is %zu",
                    pool->used_bytes, size, pool->limit);
    struct storage *found = NULL;
    if (has_class) TRY(find_idle(context, size, stream, &found));
    if (!found) return grow(context, asked, size, storage);
    remove_idle(pool, found);
    *storage = found;
    return GPU_SUCCESS;
}

void pool_put(gpu_context *context, struct storage *storage, gpu_stream *stream) {
    struct buffer_pool *pool = &context->state->pool;
    size_t size = storage->pooled_size;
    if (!context->backend->query_stream || size != round_to_class(size)) {
        storage_retire(context, storage);
        return;
    }
    storage->freed_on = stream;
    storage->settled = false;
    storage->node.key = first_key(size) + pool->free_count++ % (UINT64_C(1) << AGE_BITS);
    tree_insert(&pool->idle, &storage->node);
    owned_add(&pool->by_age, &storage->link);
    pool->idle_bytes += size;
    size_t room = pool->limit > pool->used_bytes ? pool->limit - pool->used_bytes : 0;
    size_t share_of_device = (size_t)(context->device->properties.memory_size / IDLE_SHARE);
    size_t most = share_of_device > size ? share_of_device : size;
    shrink(context, most < room ? most : room);
}

void pool_forget_stream(gpu_context *context, const gpu_stream *stream) {
    FOR_EACH_OWNED(link, &context->state->pool.by_age)
        if (storage_of(link)->freed_on == stream) storage_of(link)->settled = true;
}
