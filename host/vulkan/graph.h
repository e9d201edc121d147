// A graph is a recording: command buffers that are submitted again for each replay.
#pragma once

#include "host/backend.h"

gpu_status vulkan_build_graph(gpu_graph *graph);
gpu_status vulkan_update_graph(gpu_graph *graph);
gpu_status vulkan_replay_graph(gpu_graph *graph, gpu_stream *stream);
void vulkan_destroy_graph(gpu_graph *graph);
