// An event is a copy of its stream's clock, and a timestamp that the device writes on reaching it.
#pragma once

#include "host/vulkan/queue/queue.h"

struct vulkan_event {
    gpu_event base;
    struct clock clock;
    struct timestamp *timestamp;
};

/// Each recording takes a fresh query, so that none is reset on the device, within the time being measured.
struct timestamps {
    struct timestamp_pool *pools;
    struct timestamp *oldest, *newest; ///< Those that no event holds, in the order of their release.
};

struct vulkan_context;

void event_destroy(gpu_event *event);
gpu_status event_record(gpu_event *event, gpu_stream *stream);
gpu_status event_order(gpu_event *event, gpu_stream *stream);
gpu_status event_wait(gpu_event *event);
gpu_status event_query(gpu_event *event, bool *reached);
gpu_status event_elapsed(gpu_event *start, gpu_event *end, double *seconds);
void timestamps_close(struct vulkan_context *context);
