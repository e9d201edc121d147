// The device API as docs/device.md describes it, for gcc's build of a random program.
#pragma once

#include "launch.h"

#define GPU_KERNEL static
#define GPU_SHARED static
#define GPU_UNROLL_BY(count)
#define GPU_BLOCK_SIZE(size)

#define gpu_thread_idx(axis) (+current.thread)
#define gpu_block_idx(axis) (+current.block)
#define gpu_global_id(axis) ((size_t)current.block * current.block_size + current.thread)

#define gpu_warp_size() (+current.warp_size)
#define gpu_lane_id() (current.thread % current.warp_size)
#define gpu_warp_id() (current.thread / current.warp_size)
#define gpu_warp_count() ((current.block_size + current.warp_size - 1) / current.warp_size)

#define gpu_sync_threads() rendezvous(BLOCK, __COUNTER__, "", 0)
#define gpu_sync_warp() rendezvous(WARP, __COUNTER__, "", 0)

// Threads change places only at a rendezvous, so these need not be atomic. The programs ignore their results.
#define gpu_atomic_add(pointer, value) (void)(*(pointer) += (value))
#define gpu_atomic_xor(pointer, value) (void)(*(pointer) ^= (value))
#define gpu_atomic_max(pointer, value) (void)(*(pointer) = GREATER(*(pointer), value))

#define SHUFFLE(value, lane)                                                           \
    ({                                                                                 \
        __auto_type moved = (value);                                                   \
        int64_t source = (lane);                                                       \
        rendezvous(WARP, __COUNTER__, &moved, sizeof moved);                           \
        if (source >= 0 && source < gpu_warp_size())                                   \
            read_offer(current.thread - gpu_lane_id() + source, &moved, sizeof moved); \
        moved;                                                                         \
    })
#define gpu_shfl_down(value, n) SHUFFLE(value, (int64_t)gpu_lane_id() + (n))
#define gpu_shfl_up(value, n) SHUFFLE(value, (int64_t)gpu_lane_id() - (n))
#define gpu_shfl_xor(value, n) SHUFFLE(value, gpu_lane_id() ^ (n))
#define gpu_shfl_broadcast(value, n) SHUFFLE(value, (n) % gpu_warp_size())

/// Combines, in order, the values of the scope's live threads that are below `end`. If there are none, gives `empty`.
#define FOLD(scope, value, combine, end, empty)                                                             \
    ({                                                                                                      \
        __auto_type offer = (value);                                                                        \
        __typeof__(offer) folded = (empty);                                                                 \
        rendezvous(scope, __COUNTER__, &offer, sizeof offer);                                               \
        for (uint32_t other = 0, found = 0; other < (end); other++)                                         \
            if (read_offer(other, &offer, sizeof offer)) folded = found++ ? combine(folded, offer) : offer; \
        folded;                                                                                             \
    })
#define REDUCE(scope, value, combine) FOLD(scope, value, combine, current.block_size, 0)
#define SUM(a, b) ((a) + (b))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

#define gpu_warp_reduce_sum(value) REDUCE(WARP, +(value), SUM)
#define gpu_warp_reduce_min(value) REDUCE(WARP, +(value), LESSER)
#define gpu_warp_reduce_max(value) REDUCE(WARP, +(value), GREATER)

#define gpu_ballot(vote) REDUCE(WARP, (uint64_t)(bool)(vote) << gpu_lane_id(), SUM)
#define gpu_popcount(vote) REDUCE(WARP, (uint32_t)(bool)(vote), SUM)
#define gpu_all(vote) REDUCE(WARP, (bool)(vote), LESSER)
#define gpu_any(vote) REDUCE(WARP, (bool)(vote), GREATER)
/// For integers.
#define gpu_uniform(value)                               \
    ({                                                   \
        __auto_type least = REDUCE(WARP, value, LESSER); \
        least == REDUCE(WARP, value, GREATER);           \
    })
