#include "host/graph/graph.h"

#include "host/fence.h"
#include "host/memory/transfer.h"
#include "host/objects.h"

#include <stdio.h>

gpu_status graph_check(const gpu_graph *graph) {
    if (!*graph->state->unloaded) return GPU_SUCCESS;
    return fail(GPU_ERROR_MODULE_UNLOADED, "the graph uses %s, whose module has been unloaded", graph->state->unloaded);
}

/// Waits for the replays, and destroys the backend's form of the graph.
static void unbuild(gpu_graph *graph) {
    if (graph->backend_data) {
        fence_wait(graph->state->fence);
        BACKEND_CALL(graph->context->backend, destroy_graph, graph);
    }
    graph->backend_data = NULL;
    graph->state->built = false;
}

/// Brings the backend's form of the graph up to date.
static gpu_status prepare(gpu_graph *graph) {
    const struct backend *backend = graph->context->backend;
    struct graph_state *state = graph->state;
    TRY(graph_check(graph));
    if (state->stack_size != graph->context->stack_size) unbuild(graph);
    if (state->built && !state->changed) return GPU_SUCCESS;
    if (graph->backend_data && BACKEND_CALL(backend, update_graph, graph) != GPU_SUCCESS) unbuild(graph);
    if (!state->built && graph->node_count && backend->build_graph) TRY(BACKEND_CALL(backend, build_graph, graph));
    for (size_t i = 0; i < graph->node_count; i++) graph->nodes[i].changed = false;
    state->built = true;
    state->changed = false;
    state->stack_size = graph->context->stack_size;
    return GPU_SUCCESS;
}

gpu_status gpu_graph_begin(gpu_stream *stream) {
    if (!stream) return fail(GPU_ERROR_NOT_RECORDABLE, "the default stream cannot be recorded: use gpu_stream_create");
    TRY(context_lock(stream->context));
    return context_unlock(stream->context, record_begin(stream));
}

static gpu_status end(gpu_stream *stream, gpu_graph **graph) {
    gpu_graph *recorded = stream->recording;
    if (!recorded || recorded->state->origin != stream)
        return fail(GPU_ERROR_INVALID_VALUE, "no recording began on this stream");
    record_end(recorded);
    gpu_status status = prepare(recorded);
    if (status == GPU_SUCCESS)
        *graph = recorded;
    else
        record_free(recorded);
    return status;
}

gpu_status gpu_graph_end(gpu_stream *stream, gpu_graph **graph) {
    REQUIRE(stream);
    REQUIRE(graph);
    TRY(context_lock(stream->context));
    return context_unlock(stream->context, end(stream, graph));
}

static gpu_status queue_node(gpu_context *context, const struct graph_node *node, gpu_stream *stream) {
    if (node->kind == NODE_COPY) return transfer_copy(context, &node->copy, stream);
    if (node->kind == NODE_FILL) return transfer_fill(context, node->fill, stream);
    struct launch launch = node->launch;
    launch.stream = stream;
    return BACKEND_CALL(context->backend, launch, node->function, &launch);
}

static gpu_status queue(gpu_graph *graph, gpu_stream *stream) {
    if (graph->backend_data) return BACKEND_CALL(graph->context->backend, replay_graph, graph, stream);
    // The order of recording is one in which every node follows those that it must.
    for (size_t i = 0; i < graph->node_count; i++) TRY(queue_node(graph->context, &graph->nodes[i], stream));
    return GPU_SUCCESS;
}

static gpu_status replay(gpu_graph *graph, gpu_stream *stream) {
    gpu_context *context = graph->context;
    if ((stream && stream->recording) || context_is_captured(stream))
        return fail(GPU_ERROR_NOT_RECORDABLE, "a graph cannot be replayed into another graph");
    TRY(prepare(graph));
    if (graph->state->has_checked_kernels) TRY(objects_publish(context));
    TRY(fence_order(graph->state->fence, stream));
    gpu_status status = queue(graph, stream);
    if (status == GPU_SUCCESS) status = fence_record(context, &graph->state->fence, stream);
    // With no fence after it, nothing could tell when this replay is over.
    if (status != GPU_SUCCESS && status != GPU_ERROR_DEVICE_LOST) (void)context_wait_stream(context, stream);
    return status;
}

gpu_status gpu_graph_replay(gpu_graph *graph, gpu_stream *stream) {
    REQUIRE(graph);
    TRY(context_check_stream(graph->context, stream));
    // As for a launch, the lock keeps kernels from starting while a drain resets the control block.
    TRY(context_lock(graph->context));
    return context_unlock(graph->context, replay(graph, stream));
}

void gpu_graph_destroy(gpu_graph *graph) {
    if (!graph) return;
    gpu_context *context = graph->context;
    if (context_begin(context) == GPU_SUCCESS) context_end(context, fence_wait(graph->state->fence));
    if (!context_lock_to_free(context)) return;
    unbuild(graph);
    fence_free(graph->state->fence);
    record_free(graph);
    context_unlock(context, GPU_SUCCESS);
    storage_collect(context);
}

void graphs_free_all(gpu_context *context) {
    FOR_EACH_OWNED(graph, &context->state->graphs) gpu_graph_destroy((gpu_graph *)graph);
}

static void forget_module(gpu_graph *graph, const gpu_module *module) {
    struct graph_state *state = graph->state;
    for (size_t i = 0; i < graph->node_count && !*state->unloaded; i++) {
        const gpu_function *function = graph->nodes[i].function;
        for (size_t j = 0; j < state->held[i].count; j++)
            if (state->held[i].holds[j].module == module) snprintf(state->unloaded, sizeof state->unloaded, "a global");
        if (function && function->module == module)
            snprintf(state->unloaded, sizeof state->unloaded, "kernel '%s'", function->kernel->name);
    }
    if (*state->unloaded) unbuild(graph);
}

void graphs_forget_module(const gpu_module *module) {
    FOR_EACH_OWNED(graph, &module->context->state->graphs) forget_module((gpu_graph *)graph, module);
}
