// Threads that come to barriers and warp calls by different ways, or never.
#include <gpu.h>

enum { MAX_THREADS = 256 };

/// Each lane votes as it leaves the loop, in a turn of its own.
GPU_KERNEL void vote_on_the_way_out(uint64_t *votes, const uint32_t *turns) {
    uint32_t own = gpu_thread_idx(GPU_X);
    for (uint32_t turn = 0;; turn++) {
        if (turn * turn >= turns[own]) {
            votes[own] = gpu_ballot(turn % 2);
            break;
        }
        votes[own] += turn;
    }
}

#define VOTE_IN_OWN_TURN(count)                                        \
    for (uint32_t turn = 0; turn < (count); turn++) {                  \
        if (turn == turns[own] % 4) votes[own] = gpu_ballot(turn % 2); \
        votes[MAX_THREADS + own] += turn;                              \
    }

/// Each lane votes once, in a turn of its own, and stays in the loop.
GPU_KERNEL void vote_in_a_loop(uint64_t *votes, const uint32_t *turns, uint32_t count) {
    uint32_t own = gpu_thread_idx(GPU_X);
    VOTE_IN_OWN_TURN(count)
}

GPU_KERNEL void vote_in_an_unrolled_loop(uint64_t *votes, const uint32_t *turns) {
    uint32_t own = gpu_thread_idx(GPU_X);
    GPU_UNROLL
    VOTE_IN_OWN_TURN(4)
}

static uint32_t count_down(uint32_t depth, uint32_t own) {
    if (depth == 0) return gpu_warp_reduce_sum(own);
    return 3 * count_down(depth - 1, own) ^ depth;
}

/// The lanes meet at the bottom of recursions of different depths.
GPU_KERNEL void sum_at_any_depth(uint32_t *sums, const uint32_t *depths) {
    uint32_t own = gpu_thread_idx(GPU_X);
    sums[own] = count_down(depths[own], own);
}

/// In each round the threads that are left add their right neighbour's cell to their own. A thread takes part in
/// `rounds[own]` of them, and idles for a different number of turns in between.
GPU_KERNEL void leave_round_by_round(uint32_t *results, const uint32_t *rounds) {
    GPU_SHARED uint32_t cells[MAX_THREADS];
    uint32_t own = gpu_thread_idx(GPU_X), done = 0;
    cells[own] = own + 1;
    for (uint32_t turn = 0; done < rounds[own]; turn++) {
        if ((turn + own) % 3 == 0) continue;
        gpu_sync_threads();
        uint32_t sum = cells[own] + cells[(own + 1) % gpu_block_dim(GPU_X)] + gpu_popcount(true);
        gpu_sync_threads();
        results[own] = cells[own] = sum;
        done++;
    }
}
