// One pass of a stable radix sort: count each tile's digits; then, after a scan of the counts, move the keys.
// No block waits for another. Each takes one tile, so that neighbours' short runs of output meet in the cache.
#include "segment.h"

// Threads rank their keys in groups, whatever the warp's width. A group has one word for each digit: the low half
// counts the keys so far, and the high half marks the members that hold the digit now.
enum {
    GROUP_SIZE = 16,
    GROUPS = BLOCK_THREADS / GROUP_SIZE,
    COUNT_MASK = (1 << GROUP_SIZE) - 1,
    MAX_RUN = SORT_THREAD_BYTES / sizeof(uint32_t),
};
_Static_assert(DIGITS == BLOCK_THREADS, "each thread looks after one digit");

GPU_SHARED union {
    uint32_t tallies[GROUPS][DIGITS];
    uint32_t words[BLOCK_THREADS * MAX_RUN];
    uint64_t wide_keys[BLOCK_THREADS * MAX_RUN / 2];
} stage;
/// Where each digit's keys go in the output, less where they start in the sorted tile.
GPU_SHARED size_t displacements[DIGITS];

HELPER uint32_t run_of(bool wide) { return wide ? MAX_RUN / 2 : MAX_RUN; }

HELPER size_t tile_start(bool wide) { return segment_start(BLOCK_THREADS * run_of(wide)); }

HELPER uint32_t tile_length(const struct sort_pass *pass, bool wide) {
    return at_most(BLOCK_THREADS * run_of(wide), tile_start(wide), pass->count);
}

HELPER uint64_t load_key(const void *keys, size_t index, bool wide) {
    return wide ? ((const uint64_t *)keys)[index] : ((const uint32_t *)keys)[index];
}

/// Reads a run of the tile's keys, from `first` in steps of `step`. Those past its end sort last, and are never stored.
HELPER void load_run(uint64_t run[], const void *keys, const struct sort_pass *pass, uint32_t first, uint32_t step,
                     bool wide) {
    int32_t left = (int32_t)(tile_length(pass, wide) - first);
    const char *own = (const char *)keys + (tile_start(wide) + first) * (wide ? sizeof(uint64_t) : sizeof(uint32_t));
    GPU_UNROLL
    for (uint32_t i = 0; i < run_of(wide); i++)
        run[i] = (int32_t)(i * step) < left ? load_key(own, i * step, wide) : pass->last_key;
}

HELPER void store_key(void *keys, size_t index, uint64_t key, bool wide) {
    if (wide)
        ((uint64_t *)keys)[index] = key;
    else
        ((uint32_t *)keys)[index] = (uint32_t)key;
}

HELPER uint32_t digit_of(uint64_t key, const struct sort_pass *pass, bool wide) {
    bool set = wide ? (int64_t)key < 0 : (int32_t)key < 0;
    uint32_t flip = (uint32_t)((set ? pass->flip_set >> pass->shift : pass->flip_clear >> pass->shift));
    return ((wide ? (uint32_t)(key >> pass->shift) : (uint32_t)key >> pass->shift) ^ flip) % DIGITS;
}

/// Counts are ordered by digit and then by tile, so that their scan is where each run of keys goes.
HELPER size_t own_count_index(void) {
    return (size_t)gpu_thread_idx(GPU_X) * gpu_grid_dim(GPU_X) + gpu_block_idx(GPU_X);
}

/// Keys past the end are counted too, which does no harm, for they come after all others.
HELPER void count_digits(uint64_t *counts, const void *keys, const struct sort_pass *pass, bool wide) {
    GPU_SHARED uint32_t tallies[DIGITS];
    uint32_t thread = gpu_thread_idx(GPU_X);
    uint64_t run[MAX_RUN];
    load_run(run, keys, pass, thread, BLOCK_THREADS, wide);
    tallies[thread] = 0;
    gpu_sync_threads();
    GPU_UNROLL
    for (uint32_t i = 0; i < run_of(wide); i++) gpu_atomic_add(&tallies[digit_of(run[i], pass, wide)], 1);
    gpu_sync_threads();
    counts[own_count_index()] = tallies[thread];
}

HELPER void sync_group(void) {
    if (gpu_warp_size() >= GROUP_SIZE)
        gpu_sync_warp();
    else
        gpu_sync_threads();
}

/// Returns `digit` in the high half and, in the low half, how many keys with it the group met before this member's.
/// Both stay in one register until the tile is placed.
HELPER uint32_t rank_in_group(uint32_t *tallies, uint32_t digit) {
    uint32_t mark = GROUP_SIZE + gpu_thread_idx(GPU_X) % GROUP_SIZE;
    gpu_atomic_add(&tallies[digit], (1u << mark) + 1);
    sync_group();
    uint32_t word = tallies[digit], from_here = word >> mark;
    uint32_t rank = (digit << GROUP_SIZE | (word & COUNT_MASK)) - (uint32_t)__builtin_popcount(from_here);
    sync_group();
    if (from_here == 1) tallies[digit] = (rank + 1) & COUNT_MASK;
    sync_group();
    return rank;
}

/// Turns each tally into the place in the sorted tile of the first key that it counts.
/// `destination` is where the tile's first key with this thread's digit goes in the output.
HELPER void place_digits(size_t destination) {
    uint32_t digit = gpu_thread_idx(GPU_X), count = 0;
    GPU_UNROLL
    for (uint32_t group = 0; group < GROUPS; group++) count += stage.tallies[group][digit];
    uint32_t place = gpu_block_sum_exclusive(count, NULL);
    displacements[digit] = destination - place;
    GPU_UNROLL
    for (uint32_t group = 0; group < GROUPS; group++) {
        uint32_t tally = stage.tallies[group][digit];
        stage.tallies[group][digit] = place;
        place += tally;
    }
}

/// Where this thread's first key lies in the unsorted tile. A group's keys are consecutive, and interleave its members.
HELPER uint32_t first_source(bool wide) {
    uint32_t thread = gpu_thread_idx(GPU_X);
    return thread / GROUP_SIZE * GROUP_SIZE * run_of(wide) + thread % GROUP_SIZE;
}

/// Sorts the tile's keys by their digit into the stage, and notes where each of this thread's went.
HELPER void sort_tile(const void *input, const struct sort_pass *pass, size_t destination, uint32_t places[],
                      bool wide) {
    uint32_t thread = gpu_thread_idx(GPU_X), *tallies = stage.tallies[thread / GROUP_SIZE];
    uint64_t keys[MAX_RUN];
    load_run(keys, input, pass, first_source(wide), GROUP_SIZE, wide);
    GPU_UNROLL
    for (uint32_t group = 0; group < GROUPS; group++) stage.tallies[group][thread] = 0;
    gpu_sync_threads();
    GPU_UNROLL
    for (uint32_t i = 0; i < run_of(wide); i++) places[i] = rank_in_group(tallies, digit_of(keys[i], pass, wide));
    gpu_sync_threads();
    place_digits(destination);
    gpu_sync_threads();
    GPU_UNROLL
    for (uint32_t i = 0; i < run_of(wide); i++) places[i] = tallies[places[i] >> GROUP_SIZE] + (places[i] & COUNT_MASK);
    gpu_sync_threads();
    GPU_UNROLL
    for (uint32_t i = 0; i < run_of(wide); i++) store_key(&stage, places[i], keys[i], wide);
    gpu_sync_threads();
}

/// The place that this thread writes out in its turn. Past the end it repeats the last, which is faster than a branch.
HELPER uint32_t sorted_place(uint32_t turn, uint32_t count) {
    uint32_t place = turn * BLOCK_THREADS + gpu_thread_idx(GPU_X);
    return place < count ? place : count - 1;
}

HELPER void copy_words(uint32_t *to, const uint32_t *from, uint32_t count) {
    GPU_UNROLL_BY(1)
    for (uint32_t i = 0; i < count; i++) to[i] = from[i];
}

/// Moves each value as its key moved. `digits` are those of the sorted tile. A value of one word passes through the
/// stage, and a longer one sends its index instead.
HELPER void move_values(uint32_t *output, const uint32_t *tile, uint32_t count, uint32_t words, const uint32_t places[],
                        const uint32_t digits[], bool wide) {
    gpu_sync_threads();
    GPU_UNROLL
    for (uint32_t i = 0; i < run_of(wide); i++) {
        uint32_t source = first_source(wide) + i * GROUP_SIZE, word = tile[source < count ? source : 0];
        stage.words[places[i]] = words == 1 ? word : source;
    }
    gpu_sync_threads();
    GPU_UNROLL
    for (uint32_t i = 0; i < run_of(wide); i++) {
        uint32_t place = sorted_place(i, count), staged = stage.words[place];
        size_t target = displacements[digits[i]] + place;
        if (words == 1)
            output[target] = staged;
        else
            copy_words(output + target * words, tile + (size_t)staged * words, words);
    }
}

HELPER void scatter(void *restrict sorted_keys, uint32_t *restrict sorted_values, const void *keys,
                    const uint32_t *values, const uint64_t *offsets, const struct sort_pass *pass, uint32_t value_words,
                    bool wide) {
    uint32_t count = tile_length(pass, wide), places[MAX_RUN], digits[MAX_RUN];
    sort_tile(keys, pass, offsets[own_count_index()], places, wide);
    GPU_UNROLL
    for (uint32_t i = 0; i < run_of(wide); i++) {
        uint64_t key = load_key(&stage, sorted_place(i, count), wide);
        digits[i] = digit_of(key, pass, wide);
        store_key(sorted_keys, displacements[digits[i]] + sorted_place(i, count), key, wide);
    }
    if (value_words)
        move_values(sorted_values, values + tile_start(wide) * value_words, count, value_words, places, digits, wide);
}

KERNEL void sort_count_32(uint64_t *counts, const void *keys, struct sort_pass pass) {
    count_digits(counts, keys, &pass, false);
}

KERNEL void sort_count_64(uint64_t *counts, const void *keys, struct sort_pass pass) {
    count_digits(counts, keys, &pass, true);
}

/// Keys alone need fewer registers than pairs, which is worth a kernel for the commonest case.
KERNEL GPU_LAUNCH_BOUNDS(BLOCK_THREADS, 3) void sort_keys_32(void *sorted_keys, uint32_t *sorted_values,
                                                             const void *keys, const uint32_t *values,
                                                             const uint64_t *offsets, struct sort_pass pass) {
    scatter(sorted_keys, sorted_values, keys, values, offsets, &pass, 0, false);
}

KERNEL GPU_LAUNCH_BOUNDS(BLOCK_THREADS, 2) void sort_pairs_32(void *sorted_keys, uint32_t *sorted_values,
                                                              const void *keys, const uint32_t *values,
                                                              const uint64_t *offsets, struct sort_pass pass) {
    scatter(sorted_keys, sorted_values, keys, values, offsets, &pass, pass.value_words, false);
}

KERNEL GPU_LAUNCH_BOUNDS(BLOCK_THREADS, 3) void sort_pairs_64(void *sorted_keys, uint32_t *sorted_values,
                                                              const void *keys, const uint32_t *values,
                                                              const uint64_t *offsets, struct sort_pass pass) {
    scatter(sorted_keys, sorted_values, keys, values, offsets, &pass, pass.value_words, true);
}
