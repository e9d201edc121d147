// Nodes are recorded level by level, with one barrier before each level, so that independent branches overlap.
// A command buffer keeps its push constants, so a change is recorded into another while the first may still run.
#include "host/vulkan/graph.h"

#include "host/vulkan/modules/launch.h"

#include <stdlib.h>

enum { VERSIONS = 3 };

struct step {
    size_t level; ///< The number of nodes on the longest path that leads to it.
    const struct graph_node *node;
};

struct vulkan_graph {
    struct version {
        struct recording recording;
        struct clock replayed;
    } versions[VERSIONS];
    size_t current;
    struct step steps[]; ///< By level.
};

static int compare_steps(const void *left, const void *right) {
    const struct step *a = left, *b = right;
    if (a->level != b->level) return a->level < b->level ? -1 : 1;
    return (a->node > b->node) - (a->node < b->node);
}

static void find_levels(const gpu_graph *graph, struct step *steps) {
    for (size_t i = 0; i < graph->node_count; i++) {
        const struct node_set *after = &graph->nodes[i].after;
        steps[i].node = &graph->nodes[i];
        for (size_t j = 0; j < after->count; j++)
            steps[i].level = larger(steps[i].level, steps[after->indexes[j]].level + 1);
    }
    qsort(steps, graph->node_count, sizeof *steps, compare_steps);
}

static gpu_status record_node(gpu_context *context, const struct graph_node *node, gpu_stream *stream) {
    if (node->kind == NODE_COPY) return vulkan_copy_rows(context, &node->copy, stream);
    if (node->kind == NODE_FILL) return vulkan_fill(context, &node->fill, stream);
    struct launch launch = node->launch;
    launch.stream = stream;
    return vulkan_launch(node->function, &launch);
}

static gpu_status record_steps(const gpu_graph *graph, const struct step *steps, struct recording *recording) {
    struct vulkan_context *context = vulkan_context(graph->context);
    struct vulkan_stream stream = {.recording = recording};
    recording->count = 0;
    recording->is_open = recording->has_private_buffer = false;
    bool computed = false; // Whether the level before has only launches.
    for (size_t first = 0, end = 0; first < graph->node_count; first = end) {
        bool computes = true;
        while (end < graph->node_count && steps[end].level == steps[first].level)
            computes &= steps[end++].node->kind == NODE_LAUNCH;
        struct batch *batch = NULL;
        TRY(recording_next(context, recording, &batch));
        batch_order(context, batch, computed && computes);
        for (size_t i = first; i < end; i++) TRY(record_node(graph->context, steps[i].node, &stream.base));
        computed = computes;
    }
    return recording_finish(context, recording);
}

static bool is_stale(const struct vulkan_context *context, const struct recording *recording) {
    return recording->has_private_buffer && recording->private_generation != context->private_buffers[0].generation;
}

/// A node that makes the private buffer grow takes it from under those before it. A failure leaves the recording stale.
static gpu_status record(const gpu_graph *graph, const struct step *steps, struct recording *recording) {
    struct vulkan_context *context = vulkan_context(graph->context);
    gpu_status status;
    do status = record_steps(graph, steps, recording);
    while (status == GPU_SUCCESS && is_stale(context, recording));
    if (status == GPU_SUCCESS) return status;
    recording->has_private_buffer = true;
    recording->private_generation = UINT64_MAX;
    return status;
}

gpu_status vulkan_build_graph(gpu_graph *graph) {
    struct vulkan_graph *built = calloc(1, sizeof *built + graph->node_count * sizeof *built->steps);
    if (!built) return fail_out_of_host_memory();
    graph->backend_data = built;
    find_levels(graph, built->steps);
    gpu_status status = record(graph, built->steps, &built->versions[0].recording);
    if (status != GPU_SUCCESS) vulkan_destroy_graph(graph);
    return status;
}

gpu_status vulkan_update_graph(gpu_graph *graph) {
    struct vulkan_graph *built = graph->backend_data;
    built->current = (built->current + 1) % VERSIONS;
    struct version *oldest = &built->versions[built->current];
    TRY(queues_wait_unlocked(vulkan_context(graph->context), oldest->replayed));
    return record(graph, built->steps, &oldest->recording);
}

gpu_status vulkan_replay_graph(gpu_graph *graph, gpu_stream *stream) {
    struct vulkan_context *context = vulkan_context(graph->context);
    struct vulkan_graph *built = graph->backend_data;
    if (is_stale(context, &built->versions[built->current].recording)) TRY(vulkan_update_graph(graph));
    struct version *version = &built->versions[built->current];
    struct private_buffer *buffer = version->recording.has_private_buffer ? &context->private_buffers[0] : NULL;
    if (buffer) private_buffer_acquire(context, buffer, stream);
    gpu_status status = stream_submit(context, stream, &version->recording);
    if (buffer) private_buffer_release(context, buffer, stream);
    clock_merge(&version->replayed, stream_clock(context, stream));
    return status;
}

void vulkan_destroy_graph(gpu_graph *graph) {
    struct vulkan_context *context = vulkan_context(graph->context);
    struct vulkan_graph *built = graph->backend_data;
    for (size_t i = 0; i < VERSIONS; i++) {
        // The front end's wait may have failed.
        if (!queues_have_reached(context, &built->versions[i].replayed)) queues_wait_idle(context);
        recording_destroy(context, &built->versions[i].recording);
    }
    free(built);
    graph->backend_data = NULL;
}
