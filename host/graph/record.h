// Turns the work given to a recording stream into a graph's nodes. The caller holds the context's lock.
//
// Each stream and event of a recording has a frontier: the nodes that whatever follows it must come after. A new node
// comes after its stream's frontier and replaces it, an event copies it, and a wait adds the event's to the stream's.
#pragma once

#include "host/buffer.h"

/// What a node keeps alive, or needs loaded, for one address.
struct hold {
    struct storage *storage;
    gpu_module *module;
};

/// A launch has a hold for each 8 bytes of its arguments. A copy or fill has these two.
enum { HOLD_TO, HOLD_FROM, TRANSFER_HOLDS };

struct node_holds {
    struct hold *holds;
    size_t count;
};

struct graph_state {
    struct node_holds *held; ///< For each node.
    size_t capacity;
    char unloaded[128]; ///< What it has lost to an unloaded module, or empty.
    bool has_checked_kernels;

    // While it is being recorded.
    gpu_stream *origin;
    struct frontier *frontiers;
    size_t frontier_count;

    // Afterwards.
    bool built, changed;
    size_t stack_size; ///< The context's, when it was built.
    gpu_event *fence;  ///< After the latest replay.
};

/// Takes the lock and gives the recording, if `stream` is being recorded. Otherwise gives NULL, with no lock.
GPU_MUST_CHECK gpu_status record_lock(gpu_stream *stream, gpu_graph **recording);

GPU_MUST_CHECK gpu_status record_begin(gpu_stream *stream);
/// Sets the graph's streams and events free.
void record_end(gpu_graph *graph);
/// Frees a graph that the backend no longer has, and drops what it holds.
void record_free(gpu_graph *graph);

/// `args` are those from which the launch's block was made.
GPU_MUST_CHECK gpu_status record_launch(gpu_function *function, const struct launch *launch, const gpu_arg *args);
GPU_MUST_CHECK gpu_status record_copy(gpu_stream *stream, const struct copy *copy, const gpu_buffer *to,
                                      const gpu_buffer *from);
GPU_MUST_CHECK gpu_status record_fill(gpu_stream *stream, struct fill fill, const gpu_buffer *to);
/// Takes back the nodes from index `first` on, all of which are this stream's.
void record_undo(gpu_stream *stream, size_t first);

GPU_MUST_CHECK gpu_status record_event(gpu_event *event, gpu_stream *stream);
/// The stream or the event is part of a recording.
GPU_MUST_CHECK gpu_status record_wait(gpu_stream *stream, gpu_event *event);

// Each takes an object out of the recording that it is part of, if any. Without its first stream, that is abandoned.
void record_forget_event(gpu_event *event);
void record_forget_stream(gpu_stream *stream);

/// Makes `hold` stand for `buffer`, or if that is NULL for whichever allocation `address` lies in.
void hold_set(gpu_context *context, struct hold *hold, const gpu_buffer *buffer, uint64_t address);
/// Sets the holds of one parameter of a launch, whose block already has `arg`.
void hold_argument(gpu_graph *graph, size_t node, const struct manifest_parameter *parameter, const gpu_arg *arg);
