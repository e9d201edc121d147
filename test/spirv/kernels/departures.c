// Threads that leave before a barrier, in the ways that the random programs do not: by failing, with a last write, or
// all at once before something that would then go wrong.
#include <assert.h>
#include <gpu.h>

enum { MAX_THREADS = 256 };

/// In each round the threads that are left add their right neighbour's cell to their own. One that leaves doubles its
/// cell first, which the others see after their next barrier.
GPU_KERNEL void leave_a_last_word(uint32_t *results, const uint32_t *rounds) {
    GPU_SHARED uint32_t cells[MAX_THREADS];
    uint32_t own = gpu_thread_idx(GPU_X);
    cells[own] = own + 1;
    for (uint32_t round = 0;; round++) {
        if (round == rounds[own]) {
            results[own] = cells[own] *= 2;
            return;
        }
        gpu_sync_threads();
        uint32_t sum = cells[own] + cells[(own + 1) % gpu_block_dim(GPU_X)];
        gpu_sync_threads();
        cells[own] = sum;
    }
}

/// Only the first block has members. The others would read far out of bounds, and then loop for ever.
GPU_KERNEL void leave_all_at_once(uint32_t *results, const uint64_t *limit, uint32_t members) {
    if (gpu_global_id(GPU_X) >= members) return;
    uint64_t last = limit[(uint64_t)gpu_block_idx(GPU_X) << 40];
    for (uint64_t turn = 0; turn != last; turn += 1 - gpu_block_idx(GPU_X) % 2) {
        if (turn % 3 == 1) gpu_sync_threads();
        results[gpu_thread_idx(GPU_X)] += (uint32_t)turn;
    }
}

/// With one thread left there is no race, though the loop's test reads what it then writes.
GPU_KERNEL void count_alone(uint32_t *count, uint32_t limit, uint32_t survivor) {
    if (gpu_thread_idx(GPU_X) != survivor) return;
    while (count[0] < limit) {
        count[0] += 3;
        gpu_sync_threads();
        count[1]++;
    }
}

typedef GPU_SLICE(const uint32_t) words;

/// A thread's index is out of bounds in the round that its step decides.
GPU_KERNEL void fail_in_some_round(uint32_t *sums, words values, const uint32_t *steps, uint32_t rounds) {
    uint32_t own = gpu_thread_idx(GPU_X), sum = 0;
    for (uint32_t round = 0; round < rounds; round++) {
#line 100
        assert(steps[own] != 0);
        gpu_sync_threads();
        sum += gpu_at(values, round * steps[own]);
        gpu_sync_threads();
    }
    sums[own] = sum;
}
