// The backend's table. Each slot that touches a context's state holds its mutex, which the two waits give up meanwhile.
#include "host/vulkan/driver.h"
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

// clang-format off
LOCKED(vulkan_wait_context, context, (gpu_context *context), (context))
LOCKED(memory_allocate, context, (gpu_context *context, struct allocation *allocation), (context, allocation))
LOCKED(memory_check_range, context, (gpu_context *context, uint64_t address, size_t size), (context, address, size))
LOCKED(transfer_from_host, context,
       (gpu_context *context, uint64_t to, const void *from, size_t size, gpu_stream *stream), (context, to, from, size, stream))
LOCKED(transfer_to_host, context, (gpu_context *context, void *to, uint64_t from, size_t size, gpu_stream *stream),
       (context, to, from, size, stream))
LOCKED(transfer_within, context, (gpu_context *context, uint64_t to, uint64_t from, size_t size, gpu_stream *stream),
       (context, to, from, size, stream))
LOCKED(transfer_zero, context, (gpu_context *context, uint64_t address, size_t size, gpu_stream *stream),
       (context, address, size, stream))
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
// clang-format on

const struct backend vulkan_backend = {
    .id = GPU_BACKEND_VULKAN,
    .thread_safe = true,
    .driver_size = sizeof(struct vulkan_driver),
    .context_size = sizeof(struct vulkan_context),
    .module_size = sizeof(struct vulkan_module),
    .function_size = sizeof(struct vulkan_function),
    .stream_size = sizeof(gpu_stream),
    .event_size = sizeof(struct vulkan_event),
    .open_driver = vulkan_open_driver,
    .close_driver = vulkan_close_driver,
    .rank_image = vulkan_rank_image,
    .open_context = vulkan_open_context,
    .close_context = vulkan_close_context,
    .free_memory_size = memory_free_size,
    .wait_context = locked_vulkan_wait_context,
    .allocate = locked_memory_allocate,
    .release = locked_memory_release,
    .check_adopted = locked_memory_check_range,
    .copy_from_host = locked_transfer_from_host,
    .copy_to_host = locked_transfer_to_host,
    .copy = locked_transfer_within,
    .zero = locked_transfer_zero,
    .load_module = locked_vulkan_load_module,
    .unload_module = locked_vulkan_unload_module,
    .find_global = vulkan_find_global,
    .open_function = locked_vulkan_open_function,
    .launch = locked_vulkan_launch,
    .create_stream = vulkan_create_stream,
    .destroy_event = locked_event_destroy,
    .record_event = locked_event_record,
    .wait_event = locked_event_wait,
    .query_event = locked_event_query,
    .elapsed = locked_event_elapsed,
};
