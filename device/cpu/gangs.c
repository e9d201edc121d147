// Barriers and warp calls as a gang makes them. Each is written for one thread, and cgpu-cc vectorizes it with the
// kernel.
#include "common/twin.h"
#include "device/target.h"

#include <math.h>

struct twin_gang *__cgpu_builtin_gang(void);
/// Ends the region. The next one starts here, once the host has completed the call.
void __cgpu_builtin_suspend(enum twin_wait wait, const char *site);
/// A bit for each of the gang's threads that is here and votes true.
uint64_t __cgpu_builtin_gang_votes(bool vote);
/// `answers[lane]`, which need not be a gather.
uint32_t __cgpu_builtin_permute(const uint32_t *answers, uint32_t lane);

static inline INLINE struct twin_warp *own_warp(void) { return __cgpu_builtin_gang()->warp; }

static inline INLINE bool is_whole_warp(uint64_t lanes) {
    return lanes == UINT64_MAX >> (GPU_MAX_WARP_SIZE - gpu_warp_size());
}

INLINE void __cgpu_support_gang_barrier(const char *site) { __cgpu_builtin_suspend(TWIN_BARRIER, site); }

INLINE uint64_t __cgpu_support_gang_ballot(bool vote, const char *site) {
    uint64_t votes = __cgpu_builtin_gang_votes(vote) << __cgpu_builtin_gang()->lane;
    own_warp()->votes |= votes;
    __cgpu_builtin_suspend(TWIN_VOTE, site);
    return own_warp()->ballot;
}

INLINE uint32_t __cgpu_support_gang_shuffle(uint32_t value, uint32_t lane, const char *site) {
    own_warp()->offers[gpu_lane_id()] = value;
    __cgpu_builtin_suspend(TWIN_SHUFFLE, site);
    const struct twin_warp *warp = own_warp();
    if (!is_whole_warp(warp->present) && !(warp->present >> lane & 1)) lane = gpu_lane_id();
    return __cgpu_builtin_permute(warp->answers, lane);
}

#define LESSER(a, b) ((b) < (a) ? (b) : (a))
#define GREATER(a, b) ((b) > (a) ? (b) : (a))

// A reduction of words takes one exchange, after which each gang folds the answers once. It does so in the order of
// device/runtime/warp.c, so a sum of reals has the same bits.
#define DEFINE_REDUCTION(suffix, T, Sum, lesser, greater)                                                       \
    typedef T __attribute__((may_alias)) word_##suffix;                                                         \
    static inline INLINE T combine_##suffix(T a, T b, int operation) {                                          \
        return operation == __CGPU_SUM   ? (T)((Sum)a + (Sum)b)                                                 \
               : operation == __CGPU_MIN ? lesser(a, b)                                                         \
                                         : greater(a, b);                                                       \
    }                                                                                                           \
    static inline INLINE T *halve_##suffix(T *restrict to, const word_##suffix *restrict from, uint32_t half,   \
                                           int operation) {                                                     \
        _Pragma("clang loop unroll(disable)") for (uint32_t i = 0; i < half; i++) to[i] =                       \
            combine_##suffix(from[i], from[i + half], operation);                                               \
        return to;                                                                                              \
    }                                                                                                           \
    static inline INLINE T fold_##suffix(const struct twin_warp *warp, int operation) {                         \
        const word_##suffix *values = (const word_##suffix *)warp->answers;                                     \
        uint64_t left = warp->present;                                                                          \
        if (!is_whole_warp(left)) {                                                                             \
            T total = values[__builtin_ctzll(left)];                                                            \
            while (left &= left - 1) total = combine_##suffix(total, values[__builtin_ctzll(left)], operation); \
            return total;                                                                                       \
        }                                                                                                       \
        T of_32[32], of_16[16], of_8[8], of_4[4];                                                               \
        if (gpu_warp_size() > 32) values = halve_##suffix(of_32, values, 32, operation);                        \
        if (gpu_warp_size() > 16) values = halve_##suffix(of_16, values, 16, operation);                        \
        if (gpu_warp_size() > 8) values = halve_##suffix(of_8, values, 8, operation);                           \
        halve_##suffix(of_4, values, 4, operation);                                                             \
        return combine_##suffix(combine_##suffix(of_4[0], of_4[2], operation),                                  \
                                combine_##suffix(of_4[1], of_4[3], operation), operation);                      \
    }                                                                                                           \
    NOINLINE T __cgpu_support_fold_##suffix(const struct twin_warp *warp, int operation) {                      \
        return operation == __CGPU_SUM   ? fold_##suffix(warp, __CGPU_SUM)                                      \
               : operation == __CGPU_MIN ? fold_##suffix(warp, __CGPU_MIN)                                      \
                                         : fold_##suffix(warp, __CGPU_MAX);                                     \
    }                                                                                                           \
    INLINE T __cgpu_support_gang_reduce_##suffix(T value, int operation, const char *site) {                    \
        ((word_##suffix *)own_warp()->offers)[gpu_lane_id()] = value;                                           \
        __cgpu_builtin_suspend(TWIN_REDUCTION, site);                                                           \
        return __cgpu_support_fold_##suffix(own_warp(), operation);                                             \
    }

DEFINE_REDUCTION(i32, int32_t, uint32_t, LESSER, GREATER)
DEFINE_REDUCTION(u32, uint32_t, uint32_t, LESSER, GREATER)
DEFINE_REDUCTION(f32, float, float, fminf, fmaxf)
