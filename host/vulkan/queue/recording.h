// Batches that are recorded once and submitted many times.
#pragma once

#include "host/vulkan/queue/batch.h"

/// Start from zeros. To record again, set `count` to zero once it is no longer running.
struct recording {
    struct batch *batches;
    size_t count, capacity;
    bool is_open; ///< The last batch takes more commands.
    /// Whether it names the first private buffer. It is stale once that has another generation.
    bool has_private_buffer;
    uint64_t private_generation;
};

/// The batch for the next command. No barrier is recorded.
gpu_status recording_next(struct vulkan_context *context, struct recording *recording, struct batch **batch);
/// Counts that command.
gpu_status recording_count(struct vulkan_context *context, struct recording *recording, uint64_t work);
gpu_status recording_finish(struct vulkan_context *context, struct recording *recording);
void recording_destroy(struct vulkan_context *context, struct recording *recording);
