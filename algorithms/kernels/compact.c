// Compaction: count each segment's flags; then, after a scan of the counts, move the flagged elements.
#include "segment.h"

/// Bit n is set where flag `first + n` is, for one thread's run of flags.
HELPER uint32_t read_run(const uint8_t *flags, size_t first, size_t end) {
    uint32_t kept = 0;
    if (first + COMPACT_RUN <= end && (uintptr_t)(flags + first) % sizeof(gpu_uint4) == 0) {
        gpu_uint4 words = gpu_load_uint4(flags + first);
        GPU_UNROLL
        for (uint32_t i = 0; i < COMPACT_RUN; i++)
            kept |= (uint32_t)((words[i / 4] >> i % 4 * 8 & UINT8_MAX) != 0) << i;
        return kept;
    }
    GPU_UNROLL_BY(1)
    for (uint32_t i = 0; i < COMPACT_RUN && first + i < end; i++) kept |= (uint32_t)(flags[first + i] != 0) << i;
    return kept;
}

KERNEL void compact_count(uint64_t *counts, const uint8_t *flags, size_t count, size_t segment) {
    size_t end = segment_end(segment, count);
    uint32_t kept = 0;
    for (size_t first = segment_start(segment) + gpu_thread_idx(GPU_X) * COMPACT_RUN; first < end;
         first += COMPACT_TILE)
        kept += (uint32_t)__builtin_popcount(read_run(flags, first, end));
    kept = gpu_block_reduce_sum(kept);
    if (gpu_thread_idx(GPU_X) == 0) counts[gpu_block_idx(GPU_X)] = kept;
}

/// An element is `words` 32-bit words.
KERNEL void compact_move(uint32_t *restrict output, uint64_t *kept_count, const uint32_t *restrict input,
                         const uint8_t *flags, const uint64_t *offsets, size_t count, size_t segment, uint32_t words) {
    GPU_SHARED uint32_t sources[COMPACT_TILE];
    uint32_t thread = gpu_thread_idx(GPU_X);
    size_t destination = offsets[gpu_block_idx(GPU_X)], end = segment_end(segment, count);
    for (size_t first = segment_start(segment); first < end; first += COMPACT_TILE) {
        uint32_t kept = read_run(flags, first + thread * COMPACT_RUN, end), total;
        uint32_t place = gpu_block_sum_exclusive((uint32_t)__builtin_popcount(kept), &total);
        for (; kept; kept &= kept - 1) sources[place++] = thread * COMPACT_RUN + (uint32_t)__builtin_ctz(kept);
        gpu_sync_threads();
        for (uint32_t word = 0; word < words; word++) {
            GPU_UNROLL_BY(4)
            for (uint32_t i = thread; i < total; i += BLOCK_THREADS)
                output[(destination + i) * words + word] = input[(first + sources[i]) * words + word];
        }
        destination += total;
    }
    if (end == count && thread == 0) *kept_count = destination;
}
