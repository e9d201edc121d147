// What a worker keeps for a kernel that runs as gangs.
#pragma once

#include "common/twin.h"
#include "host/backend.h"

struct worker;

struct gang_warp {
    struct twin_warp twin;
    // What its gangs are doing, at the end of a round.
    uint64_t in_warp_call;
    uint32_t call;
    bool in_barrier, is_running;
    _Alignas(TWIN_GANG_ALIGNMENT) uint32_t words[2][TWIN_WARP_WORDS]; ///< They take turns as offers and answers.
};

/// Starts as zeros. All the arrays lie in one allocation.
struct gangs {
    void *memory;
    size_t memory_size;
    /// The gangs that a block starts with, and then those that have been split off. Each has had a thread of its own.
    struct twin_gang *items;
    uint32_t count, first_count;
    uint32_t span; ///< The threads that each starts with.
    char *frames;
    struct gang_warp *warps;
    uint32_t warp_count;
};

/// The threads that each gang starts with, in a block of this size along x.
static inline uint32_t gang_span(const struct twin_gang_kernel *kernel, uint32_t warp_size, uint32_t row_size) {
    return UINT32_C(1) << __builtin_ctz(kernel->width | warp_size | row_size);
}

/// Lays out a block of the worker's job.
GPU_MUST_CHECK gpu_status gangs_prepare(struct worker *worker);
void gangs_free(struct gangs *gangs);
/// Forgets any warp call that was left half made.
void gangs_reset_warps(const struct gangs *gangs);
/// The `split` of twin_services.
struct twin_gang *gangs_split(struct twin_worker *twin, const struct twin_gang *gang);
