// Indexes, and what the threads of a block do together, against loops over the threads.
#include "test/sweep/cases/together.h"

#include <gpu/allocator.h>
#include <gpu/concurrent_map.h>

#ifndef __CGPU__
#define GRID_X (place.inputs.count / BLOCK_THREADS / GRID_Y / GRID_Z)

/// One coordinate of a flat index.
static uint32_t along(gpu_axis axis, size_t flat, const size_t extents[3]) {
    for (gpu_axis lower = GPU_X; lower < axis; lower++) flat /= extents[lower];
    return flat % extents[axis];
}

static uint32_t count_equal(uint64_t key_mask) {
    uint32_t count = 0;
    for (uint32_t thread = 0; thread < BLOCK_THREADS; thread++)
        count += ((INPUT_OF(thread, 0, uint64_t) ^ INPUT_OF(THREAD, 0, uint64_t)) & key_mask) == 0;
    return count;
}
#endif

#define OWN gpu_flat_thread_idx()
#define OPPOSITE (BLOCK_THREADS - 1 - DEVICE_OR_HOST(OWN, THREAD))
#define FOLD_BLOCK(T, combine, identity) FOLD(T, 0, BLOCK_THREADS, combine, identity)

TOGETHER(indexes, integers) {
    gpu_axis axis = IN(0, uint32_t) % 3;
#ifndef __CGPU__
    const size_t block[] = {BLOCK_X, BLOCK_Y, BLOCK_Z}, grid[] = {GRID_X, GRID_Y, GRID_Z};
    uint32_t thread_idx = along(axis, THREAD, block), block_idx = along(axis, place.index / BLOCK_THREADS, grid);
#endif
    EXPECT(gpu_thread_idx(axis), thread_idx);
    EXPECT(gpu_block_idx(axis), block_idx);
    EXPECT(gpu_block_dim(axis), block[axis]);
    EXPECT(gpu_grid_dim(axis), grid[axis]);
    EXPECT(gpu_global_id(axis), block_idx * block[axis] + thread_idx);
    EXPECT(gpu_global_dim(axis), block[axis] * grid[axis]);
    EXPECT(gpu_flat_thread_idx(), THREAD);
    EXPECT(gpu_flat_block_dim(), BLOCK_THREADS);
}

TOGETHER(warp_indexes, integers) {
    EXPECT(gpu_warp_size(), place.warp_size);
    EXPECT(gpu_lane_id(), LANE);
    EXPECT(gpu_warp_id(), THREAD / place.warp_size);
    EXPECT(gpu_warp_count(), (BLOCK_THREADS + place.warp_size - 1) / place.warp_size);
}

TOGETHER(gpu_dynamic_shared, integers) {
    ON_DEVICE(uint128 *cells = gpu_dynamic_shared(); cells[OWN] = IN(0, uint128); gpu_sync_threads());
    EXPECT(cells[OPPOSITE], INPUT_OF(OPPOSITE, 0, uint128));
    EXPECT(gpu_dynamic_shared_size(), DYNAMIC_SHARED_SIZE);
}

TOGETHER(gpu_copy_async, integers) {
    ON_DEVICE(GPU_SHARED uint128 cells[BLOCK_THREADS]; gpu_prefetch(in));
    ON_DEVICE(gpu_copy_async(&cells[OWN], in); gpu_copy_commit(); gpu_copy_wait(0); gpu_sync_threads());
    EXPECT(cells[OPPOSITE], INPUT_OF(OPPOSITE, 0, uint128));
}

TOGETHER(sixteen_bytes, integers) {
    ON_DEVICE(GPU_SHARED uint128 words[BLOCK_THREADS], reals[BLOCK_THREADS]);
    ON_DEVICE(gpu_store_uint4(&words[OWN], gpu_load_uint4(in)); gpu_store_float4(&reals[OWN], gpu_load_float4(in)));
    ON_DEVICE(gpu_sync_threads());
    EXPECT(gpu_load_uint4(&words[OPPOSITE]), INPUT_OF(OPPOSITE, 0, uint128));
    EXPECT(gpu_load_float4(&reals[OPPOSITE]), INPUT_OF(OPPOSITE, 0, uint128));
}

#define REDUCTIONS(T, values, zero) \
    TOGETHER(gpu_block_reduce_##T, values) { PUT_REDUCTIONS(block, 0, BLOCK_THREADS, T, zero); }
REDUCTIONS(int32_t, integers, 0)
REDUCTIONS(uint64_t, integers, 0)
REDUCTIONS(float, float_summands, -0.0f)
REDUCTIONS(double, double_summands, -0.0)

TOGETHER(gpu_block_scan, maps) {
    UNUSED uint64_t map = IN(0, uint64_t), total;
    EXPECT(gpu_block_reduce(map, compose), FOLD_BLOCK(uint64_t, compose, NO_MAP));
    EXPECT(gpu_block_scan_inclusive(map, compose), FOLD(uint64_t, 0, THREAD + 1, compose, NO_MAP));
    EXPECT(gpu_block_scan_exclusive(map, compose, NO_MAP, &total), FOLD(uint64_t, 0, THREAD, compose, NO_MAP));
    EXPECT(total, FOLD_BLOCK(uint64_t, compose, NO_MAP));
}

TOGETHER(gpu_block_sum, integers) {
    EXPECT(gpu_block_sum_inclusive(IN(0, uint32_t)), FOLD(uint32_t, 0, THREAD + 1, SUM, 0));
    EXPECT(gpu_block_sum_exclusive(IN(0, uint32_t), NULL), FOLD(uint32_t, 0, THREAD, SUM, 0));
}

#ifdef __CGPU__
/// The first thread's `pointer`, for all.
static void *from_first(void *pointer) {
    GPU_SHARED void *shared;
    if (OWN == 0) shared = pointer;
    gpu_sync_threads();
    return shared;
}
#endif

// Every thread changes the same cells. The global one is a place that the first thread's results later take.
#define CONTENDED(operation, T, values, combine, start)                                                 \
    TOGETHER(contended_##operation##_##T, values) {                                                     \
        ON_DEVICE(GPU_SHARED T shared; if (OWN == 0) shared = VALUE(out, 0, T) = (start));              \
        ON_DEVICE(T *global = from_first(out));                                                         \
        ON_DEVICE(gpu_atomic_##operation(&shared, IN(0, T)); gpu_atomic_##operation(global, IN(0, T))); \
        ON_DEVICE(gpu_sync_threads(); T total = gpu_atomic_load(global); gpu_sync_threads());           \
        EXPECT(total, FOLD_BLOCK(T, combine, start));                                                   \
        EXPECT(shared, FOLD_BLOCK(T, combine, start));                                                  \
    }
CONTENDED(add, uint32_t, integers, SUM, 1)
CONTENDED(add, uint64_t, integers, SUM, 1)
CONTENDED(add, float, float_summands, SUM, 1)
CONTENDED(add, double, double_summands, SUM, 1)
CONTENDED(min, int64_t, integers, LESSER, 1)
CONTENDED(max, float, float_summands, GREATER, -1)

// With no barrier, the last thread to count itself in must see what all the others wrote before they did.
#define FENCE(name)                                                                                             \
    TOGETHER(name, integers) {                                                                                  \
        ON_DEVICE(GPU_SHARED uint32_t cells[BLOCK_THREADS], arrived, total; if (OWN == 0) arrived = total = 0); \
        ON_DEVICE(gpu_sync_threads(); gpu_atomic_store(&cells[OWN], IN(0, uint32_t)); name());                  \
        ON_DEVICE(bool is_last = gpu_atomic_add(&arrived, 1) == BLOCK_THREADS - 1; name());                     \
        ON_DEVICE(for (int i = 0; is_last && i < BLOCK_THREADS; i++) total += gpu_atomic_load(&cells[i]));      \
        ON_DEVICE(gpu_sync_threads());                                                                          \
        EXPECT(total, FOLD_BLOCK(uint32_t, SUM, 0));                                                            \
    }
FENCE(gpu_fence_block)
FENCE(gpu_fence_device)

// The blocks lie in the order in which the threads came, so each shows only that it has its own.
TOGETHER(gpu_bump, integers) {
    enum { SIZE = sizeof(uint64_t), FITTING = BLOCK_THREADS - 3 };
#ifdef __CGPU__
    GPU_SHARED gpu_bump bump;
    GPU_SHARED uint64_t memory[FITTING];
    gpu_bump_init(&bump, memory, sizeof memory);
    uint64_t *block = gpu_allocator_alloc(gpu_bump_allocator(&bump), SIZE, SIZE);
    if (block) *block = IN(0, uint64_t);
#endif
    EXPECT(gpu_block_reduce_sum(block != NULL), FITTING);
    EXPECT(block ? *block : IN(0, uint64_t), IN(0, uint64_t));
    EXPECT(gpu_bump_used(&bump), FITTING * SIZE);
}

TOGETHER(contended_concurrent_map, integers) {
    const uint64_t key_mask = 0x8000000100000007;
#ifdef __CGPU__
    enum { WORDS = GPU_CONCURRENT_MAP_WORDS(40) };
    GPU_SHARED uint64_t words[WORDS];
    for (uint32_t i = OWN; i < WORDS; i += BLOCK_THREADS) words[i] = 0;
    gpu_sync_threads();
    gpu_concurrent_map map = gpu_concurrent_map_over(words, WORDS);
    bool added;
    uint64_t *count = gpu_concurrent_map_insert(&map, IN(0, uint64_t) & key_mask, &added);
    if (count) gpu_atomic_add(count, 1 + ((uint64_t)added << 32));
    gpu_sync_threads();
#endif
    EXPECT(count ? *count : 0, count_equal(key_mask) + (UINT64_C(1) << 32));
}
