// Barriers, shuffles, votes and reductions, at any width and with any lanes missing.
#include "device/runtime/warp.h"

#include <math.h>

INLINE void __cgpu_sync_threads(const char *site) { __cgpu_target_barrier(site); }
INLINE void __cgpu_sync_warp(const char *site) { __cgpu_target_warp_barrier(site); }
INLINE uint64_t __cgpu_ballot(bool vote, const char *site) { return __cgpu_target_ballot(vote, site); }

INLINE uint32_t __cgpu_live_lane(uint32_t lane, const char *site) {
    gpu_warp_mask live = __cgpu_target_ballot(true, site);
    bool is_live = gpu_warp_size() <= 32 ? (uint32_t)live >> lane & 1 : live >> lane & 1;
    return is_live ? lane : gpu_lane_id();
}

INLINE void __cgpu_read_lane(void *value, size_t size, uint32_t lane, const char *site) {
    unsigned char *bytes = value;
    uint32_t word;
    size_t whole = size - size % sizeof word;
    for (size_t at = 0; at < whole; at += sizeof word) {
        __builtin_memcpy(&word, bytes + at, sizeof word);
        word = __cgpu_target_shuffle(word, lane, site);
        __builtin_memcpy(bytes + at, &word, sizeof word);
    }
    if (whole == size) return;
    word = 0;
    for (size_t at = size; at > whole; at--) word = word << 8 | bytes[at - 1];
    word = __cgpu_target_shuffle(word, lane, site);
    for (size_t at = whole; at < size; at++, word >>= 8) bytes[at] = (unsigned char)word;
}

static inline INLINE uint32_t source_lane(int pattern, uint32_t distance) {
    uint32_t own = gpu_lane_id(), width = gpu_warp_size();
    if (pattern == __CGPU_SHUFFLE_DOWN) return distance < width - own ? own + distance : own;
    if (pattern == __CGPU_SHUFFLE_UP) return distance <= own ? own - distance : own;
    if (pattern == __CGPU_SHUFFLE_XOR) return distance < width ? own ^ distance : own;
    return distance & (width - 1);
}

INLINE void __cgpu_shuffle(void *value, size_t size, int pattern, uint32_t distance, const char *site) {
    __cgpu_read_lane(value, size, __cgpu_live_lane(source_lane(pattern, distance), site), site);
}

INLINE bool __cgpu_uniform(const void *value, size_t size, const char *site) {
    const unsigned char *bytes = value;
    uint32_t first = (uint32_t)__builtin_ctzll(__cgpu_target_ballot(true, site)), differences = 0;
    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
        uint32_t word = 0;
        for (size_t i = 0; i < sizeof word; i++) word |= at + i < size ? (uint32_t)bytes[at + i] << 8 * i : 0;
        differences |= word ^ __cgpu_target_shuffle(word, first, site);
    }
    return __cgpu_target_ballot(differences != 0, site) == 0;
}

INLINE bool __cgpu_reduce_natively(uint32_t *value, gpu_warp_mask live, int operation, bool is_signed) {
    (void)value, (void)live, (void)operation, (void)is_signed;
    return false;
}

#define LESSER(a, b) ((b) < (a) ? (b) : (a))
#define GREATER(a, b) ((b) > (a) ? (b) : (a))

// A full warp takes a butterfly, in which both lanes of a pair get the same bits. One with gaps goes lane by lane.
#define DEFINE_FOLD(suffix, T, Sum, lesser, greater)                                                              \
    static inline INLINE T combine_##suffix(T a, T b, int operation) {                                            \
        return operation == __CGPU_SUM   ? (T)((Sum)a + (Sum)b)                                                   \
               : operation == __CGPU_MIN ? lesser(a, b)                                                           \
                                         : greater(a, b);                                                         \
    }                                                                                                             \
    static inline INLINE T read_##suffix(T value, uint32_t lane, const char *site) {                              \
        __cgpu_read_lane(&value, sizeof value, lane, site);                                                       \
        return value;                                                                                             \
    }                                                                                                             \
    static inline INLINE T fold_##suffix(T value, gpu_warp_mask live, int operation, const char *site) {          \
        if (live == ~(gpu_warp_mask)0 >> (GPU_MAX_WARP_SIZE - gpu_warp_size())) {                                 \
            for (uint32_t distance = gpu_warp_size() / 2; distance; distance /= 2)                                \
                value = combine_##suffix(value, read_##suffix(value, gpu_lane_id() ^ distance, site), operation); \
            return value;                                                                                         \
        }                                                                                                         \
        T total = read_##suffix(value, (uint32_t)__builtin_ctzll(live), site);                                    \
        _Pragma("nounroll") while (live &= live - 1) total =                                                      \
            combine_##suffix(total, read_##suffix(value, (uint32_t)__builtin_ctzll(live), site), operation);      \
        return total;                                                                                             \
    }

DEFINE_FOLD(i32, int32_t, uint32_t, LESSER, GREATER)
DEFINE_FOLD(u32, uint32_t, uint32_t, LESSER, GREATER)
DEFINE_FOLD(i64, int64_t, uint64_t, LESSER, GREATER)
DEFINE_FOLD(u64, uint64_t, uint64_t, LESSER, GREATER)
DEFINE_FOLD(f32, float, float, fminf, fmaxf)
DEFINE_FOLD(f64, double, double, fmin, fmax)

static inline INLINE void check_sum(bool fits, const char *site) {
    if (!fits) __cgpu_fail(GPU_FAILURE_OVERFLOW, site, "in a warp's sum", 0, 0);
}

INLINE int32_t __cgpu_warp_reduce_i32(int32_t value, int operation, const char *site) {
    gpu_warp_mask live = __cgpu_target_ballot(true, site);
    if (__cgpu_is_checked() && operation == __CGPU_SUM) {
        int64_t sum = fold_i64(value, live, operation, site);
        check_sum(sum == (int32_t)sum, site);
        return (int32_t)sum;
    }
    return __cgpu_reduce_natively((uint32_t *)&value, live, operation, true) ? value
                                                                             : fold_i32(value, live, operation, site);
}

INLINE uint32_t __cgpu_warp_reduce_u32(uint32_t value, int operation, const char *site) {
    gpu_warp_mask live = __cgpu_target_ballot(true, site);
    return __cgpu_reduce_natively(&value, live, operation, false) ? value : fold_u32(value, live, operation, site);
}

INLINE int64_t __cgpu_warp_reduce_i64(int64_t value, int operation, const char *site) {
    gpu_warp_mask live = __cgpu_target_ballot(true, site);
    if (__cgpu_is_checked() && operation == __CGPU_SUM) {
        int64_t low = fold_i64((uint32_t)value, live, operation, site);
        int64_t high = fold_i64(value >> 32, live, operation, site) + (low >> 32);
        check_sum(high == (int32_t)high, site);
    }
    return fold_i64(value, live, operation, site);
}

INLINE uint64_t __cgpu_warp_reduce_u64(uint64_t value, int operation, const char *site) {
    return fold_u64(value, __cgpu_target_ballot(true, site), operation, site);
}

INLINE float __cgpu_warp_reduce_f32(float value, int operation, const char *site) {
    return fold_f32(value, __cgpu_target_ballot(true, site), operation, site);
}

INLINE double __cgpu_warp_reduce_f64(double value, int operation, const char *site) {
    return fold_f64(value, __cgpu_target_ballot(true, site), operation, site);
}
