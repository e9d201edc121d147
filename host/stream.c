#include "host/stream.h"

#include "host/graph/record.h"
#include "host/memory/pool.h"

#include <gpu/interop.h>
#include <stdlib.h>

static gpu_status add_stream(gpu_context *context, bool adopted, void *native, gpu_stream **stream) {
    const struct backend *backend = context->backend;
    gpu_stream *added = calloc(1, backend->stream_size ? backend->stream_size : sizeof *added);
    if (!added) return fail_out_of_host_memory();
    *added = (gpu_stream){.context = context, .adopted = adopted, .native = native};
    os_reserve_standard_descriptors();
    gpu_status status = !adopted && backend->create_stream ? BACKEND_CALL(backend, create_stream, added) : GPU_SUCCESS;
    if (status != GPU_SUCCESS) {
        free(added);
        return status;
    }
    owned_add(&context->state->streams, &added->owned);
    *stream = added;
    return GPU_SUCCESS;
}

gpu_status gpu_stream_create(gpu_context *context, gpu_stream **stream) {
    REQUIRE(context);
    REQUIRE(stream);
    TRY(context_lock(context));
    return context_unlock(context, add_stream(context, false, NULL, stream));
}

gpu_status gpu_stream_adopt(gpu_context *context, void *native, gpu_stream **stream) {
    REQUIRE(context);
    REQUIRE(stream);
    if (!context->backend->adopts_streams)
        return fail(GPU_ERROR_UNSUPPORTED, "the %s backend has no streams of its own to adopt",
                    gpu_backend_name(context->backend->id));
    TRY(context_lock(context));
    return context_unlock(context, add_stream(context, true, native, stream));
}

static void free_stream(gpu_stream *stream) {
    const struct backend *backend = stream->context->backend;
    record_forget_stream(stream);
    pool_forget_stream(stream->context, stream);
    owned_remove(&stream->owned);
    if (!stream->adopted && backend->destroy_stream) BACKEND_CALL(backend, destroy_stream, stream);
    free(stream);
}

void gpu_stream_destroy(gpu_stream *stream) {
    if (!stream) return;
    gpu_context *context = stream->context;
    context_wait(context, stream);
    if (!context_lock_to_free(context)) return;
    free_stream(stream);
    context_unlock(context, GPU_SUCCESS);
}

void *gpu_stream_native(const gpu_stream *stream) { return stream ? stream->native : NULL; }

static gpu_status add_event(gpu_context *context, gpu_event **event) {
    const struct backend *backend = context->backend;
    gpu_event *added = calloc(1, backend->event_size);
    if (!added) return fail_out_of_host_memory();
    added->context = context;
    gpu_status status = backend->create_event ? BACKEND_CALL(backend, create_event, added) : GPU_SUCCESS;
    if (status != GPU_SUCCESS) {
        free(added);
        return status;
    }
    owned_add(&context->state->events, &added->owned);
    *event = added;
    return GPU_SUCCESS;
}

gpu_status gpu_event_create(gpu_context *context, gpu_event **event) {
    REQUIRE(context);
    REQUIRE(event);
    TRY(context_lock(context));
    return context_unlock(context, add_event(context, event));
}

static void free_event(gpu_event *event) {
    record_forget_event(event);
    if (event->context->backend->destroy_event) BACKEND_CALL(event->context->backend, destroy_event, event);
    free(event);
}

void gpu_event_destroy(gpu_event *event) {
    if (!event || !context_lock_to_free(event->context)) return;
    gpu_context *context = event->context;
    owned_remove(&event->owned);
    free_event(event);
    context_unlock(context, GPU_SUCCESS);
}

void streams_free_all(gpu_context *context) {
    struct context_state *state = context->state;
    FOR_EACH_OWNED(event, &state->events) free_event((gpu_event *)event);
    FOR_EACH_OWNED(stream, &state->streams) free_stream((gpu_stream *)stream);
}

gpu_status gpu_event_record(gpu_event *event, gpu_stream *stream) {
    REQUIRE(event);
    gpu_context *context = event->context;
    TRY(context_check_stream(context, stream));
    TRY(context_lock(context));
    if (stream && stream->recording) return context_unlock(context, record_event(event, stream));
    gpu_status status = BACKEND_CALL(context->backend, record_event, event, stream);
    if (status == GPU_SUCCESS) {
        record_forget_event(event);
        event->recorded = true;
        event->in_graph = false;
    }
    return context_unlock(context, status);
}

static gpu_status check_observable(const gpu_event *event) {
    if (!event->in_graph) return GPU_SUCCESS;
    return fail(GPU_ERROR_NOT_RECORDABLE, "the host cannot wait for an event of a recording, or ask about it");
}

/// An event that was never recorded counts as reached.
static gpu_status is_recorded(gpu_event *event, bool *recorded) {
    TRY(context_lock(event->context));
    *recorded = event->recorded;
    return context_unlock(event->context, check_observable(event));
}

gpu_status gpu_event_synchronize(gpu_event *event) {
    REQUIRE(event);
    bool recorded;
    TRY(is_recorded(event, &recorded));
    if (!recorded) return GPU_SUCCESS;
    TRY(context_begin(event->context));
    return context_end(event->context, BACKEND_CALL(event->context->backend, wait_event, event));
}

gpu_status gpu_stream_wait_event(gpu_stream *stream, gpu_event *event) {
    REQUIRE(event);
    gpu_context *context = event->context;
    TRY(context_check_stream(context, stream));
    TRY(context_lock(context));
    if (event->in_graph || (stream && stream->recording)) return context_unlock(context, record_wait(stream, event));
    bool needed = event->recorded && context->backend->order_after_event;
    return context_unlock(context,
                          needed ? BACKEND_CALL(context->backend, order_after_event, event, stream) : GPU_SUCCESS);
}

gpu_status gpu_event_query(gpu_event *event, bool *reached) {
    REQUIRE(event);
    REQUIRE(reached);
    gpu_context *context = event->context;
    bool answer = true;
    TRY(context_lock(context));
    TRY(context_unlock(context, event->recorded ? BACKEND_CALL(context->backend, query_event, event, &answer)
                                                : check_observable(event)));
    *reached = answer;
    return GPU_SUCCESS;
}

gpu_status gpu_event_elapsed(gpu_event *start, gpu_event *end, double *seconds) {
    REQUIRE(start);
    REQUIRE(end);
    REQUIRE(seconds);
    gpu_context *context = start->context;
    if (end->context != context) return fail(GPU_ERROR_INVALID_VALUE, "the events belong to different contexts");
    bool start_recorded, end_recorded;
    TRY(is_recorded(start, &start_recorded));
    TRY(is_recorded(end, &end_recorded));
    if (!start_recorded || !end_recorded)
        return fail(GPU_ERROR_INVALID_VALUE, "the %s event has not been recorded", start_recorded ? "end" : "start");
    TRY(gpu_event_synchronize(start));
    TRY(gpu_event_synchronize(end));
    double elapsed = 0;
    TRY(context_begin(context));
    TRY(context_end(context, BACKEND_CALL(context->backend, elapsed, start, end, &elapsed)));
    *seconds = elapsed;
    return GPU_SUCCESS;
}

void *gpu_event_native(const gpu_event *event) { return event ? event->native : NULL; }
