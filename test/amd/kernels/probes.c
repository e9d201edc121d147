// What retargeting to amdgcn could get wrong.
#include "probes.h"

#include <assert.h>
#include <gpu.h>
#include <stdio.h>

struct tagged table[TABLE_LENGTH] = {{'a', 1, 2}, {'b', (unsigned __int128)3 << 100, 4}};
uint32_t *last_after = &table[TABLE_LENGTH - 1].after;

static __attribute__((noinline)) struct tagged advanced(struct tagged record) {
    record.tag++;
    record.wide += record.wide << 1;
    record.after += 5;
    return record;
}

GPU_KERNEL void mixed(char letter, unsigned __int128 wide, short small, struct tagged record, bool flag, void *out,
                      float real) {
    struct mixed_arguments *echo = out;
    *echo = (struct mixed_arguments){letter, wide, small, advanced(record), flag, NULL, real};
    table[small] = record;
    *last_after += table[1].after;
}

GPU_KERNEL GPU_BLOCK_SIZE(64, 4) void exchange(uint32_t *cells) {
    GPU_SHARED uint32_t shared[256];
    uint32_t thread = gpu_flat_thread_idx();
    shared[thread] = thread;
    cells[thread] = thread;
    gpu_sync_threads();
    cells[256 + thread] = shared[255 - thread] + cells[255 - thread];
}

GPU_KERNEL GPU_LAUNCH_BOUNDS(128, 2) void bounded(uint32_t *cells) {
    assert(gpu_atomic_or(cells, 1u) < 2);
    puts("bounded");
}

static uint32_t descend(uint32_t depth);
static uint32_t (*volatile step)(uint32_t) = descend;

/// Sums 1 to `depth`, in frames that are each most of the default stack, and that it reads after the deeper calls.
static uint32_t descend(uint32_t depth) {
    volatile uint32_t frame[FRAME_WORDS];
    uint32_t low = depth % FRAME_WORDS, high = FRAME_WORDS - 1 - low;
    frame[low] = frame[high] = depth;
    uint32_t below = depth ? step(depth - 1) : 0;
    return below + (frame[low] + frame[high]) / 2;
}

GPU_KERNEL void recurse(uint32_t depth, uint32_t *cells) { cells[gpu_global_id(GPU_X)] = step(depth); }
