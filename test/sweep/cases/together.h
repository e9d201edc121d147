// For cases whose threads work together. Their references read the inputs of the other threads.
#pragma once

#include "test/sweep/case.h"

#include <gpu/collective.h>

#define TOGETHER(name, ...) CASE(name, FROM(__VA_ARGS__), .launch = IN_BLOCKS)

/// Associative, but not commutative: the maps x -> high * x + low, one after the other.
static inline uint64_t compose(uint64_t first, uint64_t second) {
    uint32_t factor = (uint32_t)(second >> 32);
    return (uint64_t)(factor * (uint32_t)(first >> 32)) << 32 | (uint32_t)(factor * (uint32_t)first + (uint32_t)second);
}
#define NO_MAP (UINT64_C(1) << 32)

#ifdef __CGPU__
static inline size_t flat_index(void) {
    size_t block = (gpu_block_idx(GPU_Z) * GRID_Y + gpu_block_idx(GPU_Y)) * gpu_grid_dim(GPU_X) + gpu_block_idx(GPU_X);
    return block * BLOCK_THREADS + gpu_flat_thread_idx();
}
#undef INPUT_INDEX
#define INPUT_INDEX flat_index()
#else
#include <math.h>

#define THREAD ((uint32_t)(place.index % BLOCK_THREADS))
#define LANE (THREAD % place.warp_size)
#define WARP_START (THREAD - LANE)
#define WARP_END (WARP_START + place.warp_size < BLOCK_THREADS ? WARP_START + place.warp_size : BLOCK_THREADS)

/// Input value `slot` of another thread of the block.
#define INPUT_OF(thread, slot, T) VALUE(record_at(place.inputs, place.index - THREAD + (thread)), slot, T)
/// The second input, where a case has one, makes a thread return at once.
#define IS_LIVE(thread) (!INPUT_OF(thread, 1, bool))

/// The first inputs of the live threads from `start` up to `end`, combined after `identity`.
#define FOLD(T, start, end, combine, identity)                                   \
    __extension__({                                                              \
        T folded = (identity);                                                   \
        for (uint32_t other = (start); other < (end); other++)                   \
            if (IS_LIVE(other)) folded = combine(folded, INPUT_OF(other, 0, T)); \
        folded;                                                                  \
    })

#define SUM(a, b) ((a) + (b))

/// Invertible, so that every thread's share shows in their composition.
static inline void maps(struct draw *draw) { GIVE(draw, random_next(draw->seed) | NO_MAP); }

/// Multiples of 1/4, whose sums are exact in any order. Some blocks have infinities and NaNs, and some only zeros.
static inline double draw_summand(struct draw *draw) {
    static const double unusual[] = {0.0, -0.0, NAN, INFINITY, -INFINITY};
    size_t block = draw->index / BLOCK_THREADS;
    if (block % 5 == 0) return unusual[random_below(draw->seed, 40) ? block / 5 % 3 : random_below(draw->seed, 3)];
    if (block % 5 == 1 && random_below(draw->seed, 30) == 0)
        return unusual[random_below(draw->seed, COUNT_OF(unusual))];
    return ((double)random_below(draw->seed, 1 << 16) - (1 << 15)) / 4;
}
static inline void float_summands(struct draw *draw) { GIVE(draw, (float)draw_summand(draw)); }
static inline void double_summands(struct draw *draw) { GIVE(draw, draw_summand(draw)); }
#endif

/// `kind` is warp or block, and `start` and `end` bound its threads.
#define PUT_REDUCTIONS(kind, start, end, T, zero)                                     \
    EXPECT(gpu_##kind##_reduce_sum(IN(0, T)), FOLD(T, start, end, SUM, zero));        \
    EXPECT(gpu_##kind##_reduce_min(IN(0, T)), FOLD(T, start, end, LESSER, IN(0, T))); \
    EXPECT(gpu_##kind##_reduce_max(IN(0, T)), FOLD(T, start, end, GREATER, IN(0, T)))
