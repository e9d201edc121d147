// Shuffles, votes, reductions and scans over a warp, with lanes missing, against loops over the lanes.
#include "test/sweep/cases/together.h"

#ifndef __CGPU__
/// In two blocks of three, few or most threads return.
static void exits(struct draw *draw) {
    static const unsigned percents[] = {0, 15, 85};
    GIVE(draw, random_below(draw->seed, 100) < percents[draw->index / BLOCK_THREADS % 3]);
}

static void distances(struct draw *draw) {
    GIVE(draw, (uint32_t)(random_below(draw->seed, 8) ? random_below(draw->seed, 2u << random_below(draw->seed, 7))
                                                      : random_integer(draw->seed)));
}

/// In turn, a block's values are all zero, all the same, nearly all the same, or mixed.
static void opinions(struct draw *draw) {
    static const unsigned percents[] = {0, 100, 97, 50};
    bool agrees = random_below(draw->seed, 100) < percents[draw->index / BLOCK_THREADS % 4];
    GIVE(draw, (uint64_t)agrees << 40);
}

/// The thread of that lane, or this one if there is none.
static uint32_t thread_of(int64_t lane) {
    return lane >= 0 && WARP_START + lane < WARP_END && IS_LIVE(WARP_START + lane) ? WARP_START + lane : THREAD;
}

static uint64_t ballot_of(bool vote) {
    uint64_t mask = 0;
    for (uint32_t thread = WARP_START; thread < WARP_END; thread++)
        mask |= (uint64_t)(IS_LIVE(thread) && (INPUT_OF(thread, 0, uint64_t) != 0) == vote) << (thread - WARP_START);
    return mask;
}
#endif

#define WARP_CASE(name, values) TOGETHER(name, values, exits, distances)
#define MAYBE_RETURN() \
    PUT(IN(1, bool));  \
    if (IN(1, bool)) return

#define N IN(2, uint32_t)
#define PUT_SHUFFLED(name, lane, T) EXPECT(name(IN(0, T), N), INPUT_OF(thread_of(lane), 0, T))
#define SHUFFLE(name, lane)                 \
    WARP_CASE(name, integers) {             \
        MAYBE_RETURN();                     \
        PUT_SHUFFLED(name, lane, int8_t);   \
        PUT_SHUFFLED(name, lane, uint16_t); \
        PUT_SHUFFLED(name, lane, uint32_t); \
        PUT_SHUFFLED(name, lane, double);   \
        PUT_SHUFFLED(name, lane, uint128);  \
    }
SHUFFLE(gpu_shfl_down, (int64_t)LANE + N)
SHUFFLE(gpu_shfl_up, (int64_t)LANE - N)
SHUFFLE(gpu_shfl_xor, LANE ^ N)
SHUFFLE(gpu_shfl_broadcast, N % place.warp_size)

WARP_CASE(votes, opinions) {
    MAYBE_RETURN();
    EXPECT(gpu_ballot(IN(0, uint64_t)), ballot_of(true));
    EXPECT(gpu_all(IN(0, uint64_t)), !ballot_of(false));
    EXPECT(gpu_any(IN(0, uint64_t)), ballot_of(true) != 0);
    EXPECT(gpu_popcount(IN(0, uint64_t)), __builtin_popcountll(ballot_of(true)));
    EXPECT(gpu_uniform(IN(0, uint64_t)), !ballot_of(true) || !ballot_of(false));
}

WARP_CASE(gpu_sync_warp, integers) {
    ON_DEVICE(GPU_SHARED uint32_t cells[BLOCK_THREADS]);
    ON_DEVICE(uint32_t thread = gpu_flat_thread_idx());
    ON_DEVICE(cells[thread] = IN(0, uint32_t); gpu_sync_warp());
    MAYBE_RETURN();
    EXPECT(cells[thread ^ 1], INPUT_OF(THREAD ^ 1, 0, uint32_t));
}

#define REDUCTIONS(T, values, zero)                          \
    WARP_CASE(gpu_warp_reduce_##T, values) {                 \
        MAYBE_RETURN();                                      \
        PUT_REDUCTIONS(warp, WARP_START, WARP_END, T, zero); \
    }
REDUCTIONS(int32_t, integers, 0)
REDUCTIONS(uint32_t, integers, 0)
REDUCTIONS(int64_t, integers, 0)
REDUCTIONS(uint64_t, integers, 0)
REDUCTIONS(float, float_summands, -0.0f)
REDUCTIONS(double, double_summands, -0.0)

// The order of a real sum follows the width alone.
WARP_CASE(gpu_warp_sum_rounded, float_summands) {
    MAYBE_RETURN();
    PUT_UNSPECIFIED(gpu_warp_reduce_sum(IN(0, float) * 0.1f));
    PUT_UNSPECIFIED(gpu_warp_sum_inclusive(IN(0, float) * 0.1));
}

WARP_CASE(gpu_warp_scan, maps) {
    MAYBE_RETURN();
    EXPECT(gpu_warp_reduce(IN(0, uint64_t), compose), FOLD(uint64_t, WARP_START, WARP_END, compose, NO_MAP));
    EXPECT(gpu_warp_scan_inclusive(IN(0, uint64_t), compose), FOLD(uint64_t, WARP_START, THREAD + 1, compose, NO_MAP));
    EXPECT(gpu_warp_scan_exclusive(IN(0, uint64_t), compose, NO_MAP),
           FOLD(uint64_t, WARP_START, THREAD, compose, NO_MAP));
}

WARP_CASE(gpu_warp_sum, integers) {
    MAYBE_RETURN();
    EXPECT(gpu_warp_sum_inclusive(IN(0, uint32_t)), FOLD(uint32_t, WARP_START, THREAD + 1, SUM, 0));
    EXPECT(gpu_warp_sum_exclusive(IN(0, uint32_t)), FOLD(uint32_t, WARP_START, THREAD, SUM, 0));
}
