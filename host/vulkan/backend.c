// The backend's table. Each slot that touches a context's state holds its mutex, which the waits give up meanwhile.
#include "host/vulkan/driver.h"
#include "host/vulkan/graph.h"
#include "host/vulkan/lifecycle.h"
#include "host/vulkan/modules/launch.h"

#define LOCKED(slot, context, parameters, arguments)       \
    static gpu_status locked_##slot parameters {           \
        os_mutex *mutex = &vulkan_context(context)->mutex; \
        os_lock(mutex);                                    \
        gpu_status status = slot arguments;                \
        os_unlock(mutex);                                  \
        return status;                                     \
    }

#define LOCKED_RELEASE(slot, context, parameters, arguments) \
    static void locked_##slot parameters {                   \
        os_mutex *mutex = &vulkan_context(context)->mutex;   \
        os_lock(mutex);                                      \
        slot arguments;                                      \
        os_unlock(mutex);                                    \
    }

/// The private buffers are only a cache, so they make way.
static gpu_status allocate(gpu_context *context, struct allocation *allocation) {
    gpu_status status = memory_allocate(context, allocation);
    bool may_fit = status == GPU_ERROR_OUT_OF_MEMORY && private_buffers_free(vulkan_context(context));
    return may_fit ? memory_allocate(context, allocation) : status;
}

// clang-format off
LOCKED(vulkan_wait_context, context, (gpu_context *context), (context))
LOCKED(allocate, context, (gpu_context *context, struct allocation *allocation), (context, allocation))
LOCKED(memory_check_range, context, (gpu_context *context, uint64_t address, size_t size), (context, address, size))
LOCKED(vulkan_copy_from_host, context,
       (gpu_context *context, uint64_t to, const void *from, size_t size, gpu_stream *stream), (context, to, from, size, stream))
LOCKED(vulkan_copy_to_host, context, (gpu_context *context, void *to, uint64_t from, size_t size, gpu_stream *stream),
       (context, to, from, size, stream))
LOCKED(vulkan_copy_within, context, (gpu_context *context, uint64_t to, uint64_t from, size_t size, gpu_stream *stream),
       (context, to, from, size, stream))
LOCKED(vulkan_copy_rows, context, (gpu_context *context, const struct copy *copy, gpu_stream *stream),
       (context, copy, stream))
LOCKED(vulkan_fill, context, (gpu_context *context, const struct fill *fill, gpu_stream *stream), (context, fill, stream))
LOCKED(vulkan_peek, context, (gpu_context *context, void *to, uint64_t from, size_t size), (context, to, from, size))
LOCKED(stream_create, stream->context, (gpu_stream *stream), (stream))
LOCKED(stream_query, context, (gpu_context *context, gpu_stream *stream, bool *idle), (context, stream, idle))
LOCKED(vulkan_wait_stream, context, (gpu_context *context, gpu_stream *stream), (context, stream))
LOCKED(vulkan_build_graph, graph->context, (gpu_graph *graph), (graph))
LOCKED(vulkan_update_graph, graph->context, (gpu_graph *graph), (graph))
LOCKED(vulkan_replay_graph, graph->context, (gpu_graph *graph, gpu_stream *stream), (graph, stream))
LOCKED(event_order, event->context, (gpu_event *event, gpu_stream *stream), (event, stream))
LOCKED(vulkan_load_module, module->context, (gpu_module *module, gpu_image code, struct text *log), (module, code, log))
LOCKED(vulkan_open_function, function->module->context, (gpu_function *function), (function))
LOCKED(vulkan_launch, function->module->context, (gpu_function *function, const struct launch *launch),
       (function, launch))
LOCKED(event_record, event->context, (gpu_event *event, gpu_stream *stream), (event, stream))
LOCKED(event_wait, event->context, (gpu_event *event), (event))
LOCKED(event_query, event->context, (gpu_event *event, bool *reached), (event, reached))
LOCKED(event_elapsed, start->context, (gpu_event *start, gpu_event *end, double *seconds), (start, end, seconds))
LOCKED_RELEASE(memory_release, context, (gpu_context *context, struct allocation *allocation), (context, allocation))
LOCKED_RELEASE(vulkan_unload_module, module->context, (gpu_module *module), (module))
LOCKED_RELEASE(event_destroy, event->context, (gpu_event *event), (event))
LOCKED_RELEASE(stream_destroy, stream->context, (gpu_stream *stream), (stream))
LOCKED_RELEASE(vulkan_destroy_graph, graph->context, (gpu_graph *graph), (graph))
// clang-format on

static bool wants_staging(gpu_context *base, const void *host) {
    struct vulkan_context *context = vulkan_context(base);
    struct location pinned;
    os_lock(&context->mutex);
    bool is_pinned = memory_locate_pinned(context, host, 1, &pinned);
    os_unlock(&context->mutex);
    return !is_pinned && memory_caches_pinned(context->adapter);
}

const struct backend vulkan_backend = {
    .id = GPU_BACKEND_VULKAN,
    .thread_safe = true,
    .driver_size = sizeof(struct vulkan_driver),
    .context_size = sizeof(struct vulkan_context),
    .module_size = sizeof(struct vulkan_module),
    .function_size = sizeof(struct vulkan_function),
    .stream_size = sizeof(struct vulkan_stream),
    .event_size = sizeof(struct vulkan_event),
    .open_driver = vulkan_open_driver,
    .close_driver = vulkan_close_driver,
    .rank_image = vulkan_rank_image,
    .open_context = vulkan_open_context,
    .close_context = vulkan_close_context,
    .free_memory_size = memory_free_size,
    .wait_context = locked_vulkan_wait_context,
    .allocate = locked_allocate,
    .release = locked_memory_release,
    .check_adopted = locked_memory_check_range,
    .copy_from_host = locked_vulkan_copy_from_host,
    .copy_to_host = locked_vulkan_copy_to_host,
    .copy = locked_vulkan_copy_within,
    .fill = locked_vulkan_fill,
    .copy_rows = locked_vulkan_copy_rows,
    .wants_staging = wants_staging,
    .peek = locked_vulkan_peek,
    .load_module = locked_vulkan_load_module,
    .unload_module = locked_vulkan_unload_module,
    .find_global = vulkan_find_global,
    .open_function = locked_vulkan_open_function,
    .launch = locked_vulkan_launch,
    .create_stream = locked_stream_create,
    .destroy_stream = locked_stream_destroy,
    .wait_stream = locked_vulkan_wait_stream,
    .query_stream = locked_stream_query,
    .destroy_event = locked_event_destroy,
    .record_event = locked_event_record,
    .order_after_event = locked_event_order,
    .wait_event = locked_event_wait,
    .query_event = locked_event_query,
    .elapsed = locked_event_elapsed,
    .build_graph = locked_vulkan_build_graph,
    .update_graph = locked_vulkan_update_graph,
    .replay_graph = locked_vulkan_replay_graph,
    .destroy_graph = locked_vulkan_destroy_graph,
};
