#include "host/vulkan/queue/event.h"

#include "host/vulkan/context.h"

#include <stdlib.h>

enum { POOL_SIZE = 256 };

struct timestamp {
    VkQueryPool pool;
    uint32_t index;
    struct clock written;
    struct timestamp *next;
};

struct timestamp_pool {
    VkQueryPool handle;
    struct timestamp timestamps[POOL_SIZE];
    struct timestamp_pool *next;
};

static struct vulkan_event *vulkan_event(gpu_event *event) { return (struct vulkan_event *)event; }

static gpu_status add_pool(struct vulkan_context *context) {
    struct timestamps *all = &context->timestamps;
    struct timestamp_pool *pool = calloc(1, sizeof *pool);
    if (!pool) return fail_out_of_host_memory();
    VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                  .queryCount = POOL_SIZE};
    gpu_status status = DEVICE_CALL(context, CreateQueryPool, &info, NULL, &pool->handle);
    if (status != GPU_SUCCESS) {
        free(pool);
        return status;
    }
    pool->next = all->pools;
    all->pools = pool;
    if (!all->oldest) all->newest = &pool->timestamps[0];
    for (uint32_t i = 0; i < POOL_SIZE; i++) {
        pool->timestamps[i] = (struct timestamp){.pool = pool->handle, .index = i, .next = all->oldest};
        all->oldest = &pool->timestamps[i];
    }
    return GPU_SUCCESS;
}

/// Makes the oldest free timestamp one that the device has finished with, and resets it.
static gpu_status prepare_timestamp(struct vulkan_context *context) {
    struct timestamps *all = &context->timestamps;
    if (!all->oldest || !queues_have_reached(context, &all->oldest->written)) TRY(add_pool(context));
    context->vk.ResetQueryPool(context->device, all->oldest->pool, all->oldest->index, 1);
    return GPU_SUCCESS;
}

static void release_timestamp(struct timestamps *all, struct timestamp *timestamp) {
    if (!timestamp) return;
    timestamp->next = NULL;
    *(all->oldest ? &all->newest->next : &all->oldest) = timestamp;
    all->newest = timestamp;
}

void event_destroy(gpu_event *event) {
    release_timestamp(&vulkan_context(event->context)->timestamps, vulkan_event(event)->timestamp);
}

gpu_status event_record(gpu_event *base, gpu_stream *stream) {
    struct vulkan_context *context = vulkan_context(base->context);
    struct vulkan_event *event = vulkan_event(base);
    if (base->untimed || context->adapter->timestamp_bits == 0) {
        event->clock = *stream_clock(context, stream);
        return GPU_SUCCESS;
    }
    TRY(prepare_timestamp(context));
    struct command command;
    TRY(command_begin(context, stream, COMMAND_NONE, &command));
    struct timestamp *timestamp = context->timestamps.oldest;
    context->timestamps.oldest = timestamp->next;
    context->vk.CmdWriteTimestamp(command.batch->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamp->pool,
                                  timestamp->index);
    release_timestamp(&context->timestamps, event->timestamp);
    event->timestamp = timestamp;
    gpu_status status = command_end(context, &command, 0);
    event->clock = timestamp->written = command.stream->clock;
    return status;
}

gpu_status event_order(gpu_event *event, gpu_stream *stream) {
    clock_merge(stream_clock(vulkan_context(event->context), stream), &vulkan_event(event)->clock);
    return GPU_SUCCESS;
}

gpu_status event_wait(gpu_event *event) {
    return queues_wait_unlocked(vulkan_context(event->context), vulkan_event(event)->clock);
}

gpu_status event_query(gpu_event *event, bool *reached) {
    return queues_poll(vulkan_context(event->context), &vulkan_event(event)->clock, reached);
}

static gpu_status read_ticks(struct vulkan_context *context, const struct timestamp *timestamp, uint64_t *ticks) {
    // Some drivers wait on the queue here, which the flusher must not use meanwhile.
    os_lock(&context->queues.mutex);
    gpu_status status = DEVICE_CALL(context, GetQueryPoolResults, timestamp->pool, timestamp->index, 1, sizeof *ticks,
                                    ticks, sizeof *ticks, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    os_unlock(&context->queues.mutex);
    return status;
}

gpu_status event_elapsed(gpu_event *start, gpu_event *end, double *seconds) {
    struct vulkan_context *context = vulkan_context(start->context);
    const struct adapter *adapter = context->adapter;
    if (adapter->timestamp_bits == 0)
        return fail(GPU_ERROR_UNSUPPORTED, "the device's compute queue has no timestamps");
    uint64_t first = 0, last = 0;
    TRY(read_ticks(context, vulkan_event(start)->timestamp, &first));
    TRY(read_ticks(context, vulkan_event(end)->timestamp, &last));
    // The counter wraps at its width, and the end may have been recorded before the start.
    uint64_t mask = UINT64_MAX >> (64 - adapter->timestamp_bits), ticks = (last - first) & mask;
    double signed_ticks = ticks > mask / 2 ? -(double)((first - last) & mask) : (double)ticks;
    *seconds = signed_ticks * adapter->properties.limits.timestampPeriod * 1e-9;
    return GPU_SUCCESS;
}

void timestamps_close(struct vulkan_context *context) {
    while (context->timestamps.pools) {
        struct timestamp_pool *pool = context->timestamps.pools;
        context->timestamps.pools = pool->next;
        context->vk.DestroyQueryPool(context->device, pool->handle, NULL);
        free(pool);
    }
}
