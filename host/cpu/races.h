// Watches the shared memory of a checked image: poisons it for each block, and finds two threads that use one byte with
// nothing to order them, where one writes.
//
// A block's threads run one at a time, so one clock can date every access and everything that orders them.
#pragma once

#include "common/twin.h"
#include "host/cpu/platform.h"

#include <gpu/host.h>

struct worker;

/// Starts as zeros.
struct races {
    struct shared_variable *variables;
    size_t variable_count, variable_capacity;
    bool out_of_memory;
    struct byte_history *histories; ///< One for each byte of each variable.
    size_t history_count, history_capacity;

    uint64_t clock;
    // When the latest of each happened.
    uint64_t barrier, warp_calls[TWIN_MAX_WARPS], fences[TWIN_MAX_BLOCK_THREADS];
};

/// Learns the shared variables of the worker's job.
GPU_MUST_CHECK gpu_status races_prepare(struct worker *worker);
void races_free(struct races *races);
void races_begin_block(struct races *races);

static inline void races_note_barrier(struct races *races) { races->barrier = ++races->clock; }
static inline void races_note_warp_call(struct races *races, uint32_t warp) {
    races->warp_calls[warp] = ++races->clock;
}

/// The `access` service. A thread that races stops.
void races_access(struct twin_worker *twin, const void *address, uint64_t size, uint32_t writes, const char *site);
