// Opens a context, and closes it with everything that it owns.
#include "host/buffer.h"
#include "host/context_limits.h"
#include "host/drain.h"
#include "host/graph/graph.h"
#include "host/memory/staging.h"
#include "host/module.h"
#include "host/objects.h"
#include "host/select.h"
#include "host/services.h"
#include "host/stream.h"

#include <stdlib.h>

enum { DEFAULT_CPU_WARP_SIZE = 32 };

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
        .graphs = {&state->graphs, &state->graphs},
        .storage.live = {&state->storage.live, &state->storage.live},
        .pool = {.by_age = {&state->pool.by_age, &state->pool.by_age}, .limit = SIZE_MAX},
        .staging_busy = ATOMIC_FLAG_INIT,
    };
    context->sleep_while_waiting = desc->sleep_while_waiting;
    context->stack_size = desc->stack_size ? desc->stack_size : DEFAULT_STACK_SIZE;
    TRY(limits_check_stack_size(context->stack_size));
    TRY(choose_warp_size(desc, context->device, &context->warp_size));
    TRY(services_start(context, desc));
    os_reserve_standard_descriptors();
    return BACKEND_CALL(context->backend, open_context, context);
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
        context_free(opened);
        return status;
    }
    driver_note_context(device->driver);
    *context = opened;
    return GPU_SUCCESS;
}

void gpu_context_close(gpu_context *context) {
    if (!context || context_check(context) != GPU_SUCCESS) return;
    drain_and_report(context, NULL);
    context->state->closed = true;
    graphs_free_all(context);
    staging_free(context);
    streams_free_all(context);
    buffers_free_all(context);
    modules_free_all(context);
    objects_stop(context);
    services_stop(context);
    context_release(context);
}
