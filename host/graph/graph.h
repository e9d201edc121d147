// Graphs that have been recorded.
#pragma once

#include "host/graph/record.h"

/// Fails if the graph has lost a module. The caller holds the context's lock.
GPU_MUST_CHECK gpu_status graph_check(const gpu_graph *graph);
/// Marks the graphs that use a module which is about to be unloaded. The caller holds the lock.
void graphs_forget_module(const gpu_module *module);
/// Frees those that a closing context still owns.
void graphs_free_all(gpu_context *context);
