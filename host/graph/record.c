#include "host/graph/record.h"

#include "host/memory/transfer.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 16, ARGUMENT_ALIGNMENT = 64, ADDRESS_SIZE = sizeof(uint64_t) };

/// Of a stream or of an event.
struct frontier {
    gpu_stream *stream;
    gpu_event *event;
    struct node_set nodes;
};

// Frontiers

static struct frontier *find_frontier(const gpu_graph *graph, const void *owner) {
    struct frontier *frontier = graph->state->frontiers;
    while (frontier->stream != owner && frontier->event != owner) frontier++;
    return frontier;
}

/// Takes over `frontier.nodes`, even if this fails.
static gpu_status add_frontier(gpu_graph *graph, struct frontier frontier) {
    struct graph_state *state = graph->state;
    struct frontier *frontiers = realloc(state->frontiers, (state->frontier_count + 1) * sizeof *frontiers);
    if (!frontiers) {
        free(frontier.nodes.indexes);
        return fail_out_of_host_memory();
    }
    state->frontiers = frontiers;
    frontiers[state->frontier_count++] = frontier;
    if (frontier.stream) frontier.stream->recording = graph;
    if (frontier.event) frontier.event->recording = graph;
    return GPU_SUCCESS;
}

static void remove_frontier(gpu_graph *graph, struct frontier *frontier) {
    if (frontier->stream) frontier->stream->recording = NULL;
    if (frontier->event) frontier->event->recording = NULL;
    free(frontier->nodes.indexes);
    *frontier = graph->state->frontiers[--graph->state->frontier_count];
}

static gpu_status unite(struct node_set a, struct node_set b, struct node_set *both) {
    *both = (struct node_set){malloc((a.count + b.count + 1) * sizeof(size_t)), 0};
    if (!both->indexes) return fail_out_of_host_memory();
    for (size_t i = 0, j = 0; i < a.count || j < b.count;) {
        size_t next = j == b.count || (i < a.count && a.indexes[i] < b.indexes[j]) ? a.indexes[i++] : b.indexes[j++];
        if (both->count == 0 || both->indexes[both->count - 1] != next) both->indexes[both->count++] = next;
    }
    return GPU_SUCCESS;
}

gpu_status record_event(gpu_event *event, gpu_stream *stream) {
    gpu_graph *graph = stream->recording;
    struct node_set nodes;
    TRY(unite(find_frontier(graph, stream)->nodes, (struct node_set){0}, &nodes));
    record_forget_event(event);
    TRY(add_frontier(graph, (struct frontier){.event = event, .nodes = nodes}));
    event->recorded = false;
    event->in_graph = true;
    return GPU_SUCCESS;
}

gpu_status record_wait(gpu_stream *stream, gpu_event *event) {
    gpu_graph *graph = event->recording;
    if (!graph && event->in_graph)
        return fail(GPU_ERROR_NOT_RECORDABLE, "cannot wait for an event of a recording that has ended");
    if (!graph && !event->recorded) return GPU_SUCCESS;
    if (!stream) return fail(GPU_ERROR_NOT_RECORDABLE, "the default stream cannot wait for an event of a recording");
    if (!graph || (stream->recording && stream->recording != graph))
        return fail(GPU_ERROR_NOT_RECORDABLE, "a recording cannot wait for an event from outside it");
    struct frontier *own = stream->recording ? find_frontier(graph, stream) : NULL;
    struct node_set nodes;
    TRY(unite(find_frontier(graph, event)->nodes, own ? own->nodes : (struct node_set){0}, &nodes));
    if (!own) return add_frontier(graph, (struct frontier){.stream = stream, .nodes = nodes});
    free(own->nodes.indexes);
    own->nodes = nodes;
    return GPU_SUCCESS;
}

void record_forget_event(gpu_event *event) {
    if (event->recording) remove_frontier(event->recording, find_frontier(event->recording, event));
}

void record_forget_stream(gpu_stream *stream) {
    gpu_graph *graph = stream->recording;
    if (graph && graph->state->origin == stream)
        record_free(graph);
    else if (graph)
        remove_frontier(graph, find_frontier(graph, stream));
}

// Holds

static void hold_replace(gpu_context *context, struct hold *hold, struct hold fresh) {
    if (fresh.storage) storage_retain(context, fresh.storage);
    storage_drop(context, hold->storage);
    *hold = fresh;
}

void hold_set(gpu_context *context, struct hold *hold, const gpu_buffer *buffer, uint64_t address) {
    struct storage *storage = buffer && buffer->storage ? buffer->storage : storage_find(context, address);
    hold_replace(context, hold, (struct hold){storage, buffer ? buffer->module : NULL});
}

/// A struct's fields are not known, so each of its words that could be a pointer into a buffer counts as one.
void hold_argument(gpu_graph *graph, size_t node, const struct manifest_parameter *parameter, const gpu_arg *arg) {
    if (parameter->offset % ADDRESS_SIZE != 0) return;
    const char *block = graph->nodes[node].launch.arguments;
    size_t size = parameter->kind == PARAMETER_VALUE ? parameter->size : ADDRESS_SIZE;
    for (size_t at = parameter->offset; at + ADDRESS_SIZE <= parameter->offset + size; at += ADDRESS_SIZE) {
        uint64_t address;
        memcpy(&address, block + at, sizeof address);
        hold_set(graph->context, &graph->state->held[node].holds[at / ADDRESS_SIZE],
                 arg->kind == GPU_ARG_BUFFER ? arg->as.buffer : NULL, address);
    }
}

// Nodes

static gpu_status make_room(gpu_graph *graph) {
    struct graph_state *state = graph->state;
    if (graph->node_count < state->capacity) return GPU_SUCCESS;
    size_t capacity = state->capacity ? 2 * state->capacity : FIRST_CAPACITY;
    struct graph_node *nodes = realloc(graph->nodes, capacity * sizeof *nodes);
    if (!nodes) return fail_out_of_host_memory();
    graph->nodes = nodes;
    struct node_holds *held = realloc(state->held, capacity * sizeof *held);
    if (!held) return fail_out_of_host_memory();
    state->held = held;
    state->capacity = capacity;
    return GPU_SUCCESS;
}

/// Gives the new node's holds, which are empty. `extra` bytes follow them, and are freed with them.
static gpu_status append(gpu_stream *stream, struct graph_node node, size_t hold_count, size_t extra,
                         struct hold **holds) {
    gpu_graph *graph = stream->recording;
    TRY(make_room(graph));
    size_t *self = malloc(sizeof *self);
    *holds = self ? calloc(1, hold_count * sizeof **holds + extra) : NULL;
    if (!*holds) {
        free(self);
        return fail_out_of_host_memory();
    }
    struct frontier *frontier = find_frontier(graph, stream);
    *self = graph->node_count++;
    node.after = frontier->nodes;
    frontier->nodes = (struct node_set){self, 1};
    graph->nodes[*self] = node;
    graph->state->held[*self] = (struct node_holds){*holds, hold_count};
    return GPU_SUCCESS;
}

/// Gives what the node came after.
static struct node_set remove_last(gpu_graph *graph) {
    struct node_holds held = graph->state->held[--graph->node_count];
    for (size_t i = 0; i < held.count; i++) storage_drop(graph->context, held.holds[i].storage);
    free(held.holds);
    return graph->nodes[graph->node_count].after;
}

void record_undo(gpu_stream *stream, size_t first) {
    gpu_graph *graph = stream->recording;
    struct frontier *frontier = find_frontier(graph, stream);
    while (graph->node_count > first) {
        free(frontier->nodes.indexes);
        frontier->nodes = remove_last(graph);
    }
}

gpu_status record_launch(gpu_function *function, const struct launch *launch, const gpu_arg *args) {
    const struct manifest_kernel *kernel = function->kernel;
    gpu_graph *graph = launch->stream->recording;
    size_t index = graph->node_count, hold_count = kernel->argument_size / ADDRESS_SIZE;
    struct graph_node node = {.kind = NODE_LAUNCH, .function = function, .launch = *launch};
    struct hold *holds;
    TRY(append(launch->stream, node, hold_count, kernel->argument_size + ARGUMENT_ALIGNMENT, &holds));
    char *block = (char *)(holds + hold_count);
    block += (0 - (uintptr_t)block) % ARGUMENT_ALIGNMENT;
    graph->nodes[index].launch.arguments = memcpy(block, launch->arguments, kernel->argument_size);
    graph->nodes[index].launch.stream = NULL;
    graph->state->has_checked_kernels |= function->module->manifest.checked;
    for (size_t i = 0; i < kernel->parameter_count; i++) hold_argument(graph, index, &kernel->parameters[i], &args[i]);
    return GPU_SUCCESS;
}

gpu_status record_copy(gpu_stream *stream, const struct copy *copy, const gpu_buffer *to, const gpu_buffer *from) {
    gpu_context *context = stream->context;
    struct hold pinned = {0}, *holds;
    if (copy->direction != COPY_WITHIN) pinned.storage = pinned_find(context, copy_host_end(copy));
    if (copy->direction != COPY_WITHIN && !pinned.storage)
        return fail(GPU_ERROR_NOT_RECORDABLE, "a copy in a graph needs host memory from gpu_pinned_alloc");
    TRY(append(stream, (struct graph_node){.kind = NODE_COPY, .copy = *copy}, TRANSFER_HOLDS, 0, &holds));
    if (copy->direction == COPY_TO_HOST)
        hold_replace(context, &holds[HOLD_TO], pinned);
    else
        hold_set(context, &holds[HOLD_TO], to, copy->to);
    if (copy->direction == COPY_FROM_HOST)
        hold_replace(context, &holds[HOLD_FROM], pinned);
    else
        hold_set(context, &holds[HOLD_FROM], from, copy->from);
    return GPU_SUCCESS;
}

gpu_status record_fill(gpu_stream *stream, struct fill fill, const gpu_buffer *to) {
    struct hold *holds;
    TRY(append(stream, (struct graph_node){.kind = NODE_FILL, .fill = fill}, TRANSFER_HOLDS, 0, &holds));
    hold_set(stream->context, &holds[HOLD_TO], to, fill.address);
    return GPU_SUCCESS;
}

// Recordings

gpu_status record_lock(gpu_stream *stream, gpu_graph **recording) {
    *recording = NULL;
    if (!stream || !stream->recording) return GPU_SUCCESS;
    TRY(context_lock(stream->context));
    *recording = stream->recording;
    return *recording ? GPU_SUCCESS : context_unlock(stream->context, GPU_SUCCESS);
}

gpu_status record_begin(gpu_stream *stream) {
    if (stream->recording) return fail(GPU_ERROR_INVALID_VALUE, "the stream is already being recorded");
    struct {
        gpu_graph graph;
        struct graph_state state;
    } *made = calloc(1, sizeof *made);
    if (!made) return fail_out_of_host_memory();
    made->graph = (gpu_graph){.context = stream->context, .state = &made->state};
    made->state.origin = stream;
    owned_add(&stream->context->state->graphs, &made->graph.owned);
    gpu_status status = add_frontier(&made->graph, (struct frontier){.stream = stream});
    if (status != GPU_SUCCESS) record_free(&made->graph);
    return status;
}

void record_end(gpu_graph *graph) {
    struct graph_state *state = graph->state;
    while (state->frontier_count) remove_frontier(graph, &state->frontiers[state->frontier_count - 1]);
    free(state->frontiers);
    state->frontiers = NULL;
    state->origin = NULL;
}

void record_free(gpu_graph *graph) {
    record_end(graph);
    while (graph->node_count) free(remove_last(graph).indexes);
    owned_remove(&graph->owned);
    free(graph->state->held);
    free(graph->nodes);
    free(graph);
}
