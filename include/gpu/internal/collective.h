// What the macros of gpu/collective.h expand to. It is not part of the API: do not use it.
#pragma once

#include <gpu.h>

/// The largest block over the narrowest warp.
#define __CGPU_MAX_WARPS 128
#define __CGPU_ALL_LANES (~(gpu_warp_mask)0)

#define __CGPU_ADD(a, b) ((a) + (b))
// As within a warp, a NaN loses to any number and -0 is less than +0, so that the warp's width changes no bit.
#define __CGPU_IS_BELOW(a, b) ((a) < (b) || ((a) == (b) && __builtin_signbit((float)(a))))
#define __CGPU_LESSER(a, b) (__CGPU_IS_BELOW(b, a) || (a) != (a) ? (b) : (a))
#define __CGPU_GREATER(a, b) (__CGPU_IS_BELOW(a, b) || (a) != (a) ? (b) : (a))

/// Replaces `value` with that of `lane`, which must be live.
void __cgpu_read_lane(void *value, size_t size, uint32_t lane, const char *site);
/// The lane `distance` places before the caller among those of `live`, or the caller's own where there is none.
uint32_t __cgpu_lane_before(gpu_warp_mask live, uint32_t distance);
/// Whether the caller is the last thread that the block has in its warp.
bool __cgpu_ends_warp(void);

#define __CGPU_READ_LANE(variable, lane) __cgpu_read_lane(&(variable), sizeof(variable), lane, __CGPU_SITE)

// clang-format off
#define __CGPU_WARP_SCAN(value, combine, live)                                                           \
    __extension__({                                                                                      \
        __auto_type __cgpu_run = (value);                                                                \
        gpu_warp_mask __cgpu_live = (live);                                                              \
        for (uint32_t __cgpu_step = 1; __cgpu_step < gpu_warp_size(); __cgpu_step *= 2) {                \
            uint32_t __cgpu_source = __cgpu_lane_before(__cgpu_live, __cgpu_step);                       \
            __auto_type __cgpu_earlier = __cgpu_run;                                                     \
            __CGPU_READ_LANE(__cgpu_earlier, __cgpu_source);                                             \
            if (__cgpu_source != gpu_lane_id()) __cgpu_run = combine(__cgpu_earlier, __cgpu_run);        \
        }                                                                                                \
        __cgpu_run;                                                                                      \
    })

#define __CGPU_WARP_FOLD(value, combine)                                                                 \
    __extension__({                                                                                      \
        gpu_warp_mask __cgpu_folding = gpu_ballot(true);                                                 \
        __auto_type __cgpu_folded = __CGPU_WARP_SCAN(value, combine, __cgpu_folding);                    \
        __CGPU_READ_LANE(__cgpu_folded, GPU_MAX_WARP_SIZE - 1 - __builtin_clzll(__cgpu_folding));        \
        __cgpu_folded;                                                                                   \
    })

#define __CGPU_WARP_SCAN_EXCLUSIVE(value, combine, identity)                                             \
    __extension__({                                                                                      \
        gpu_warp_mask __cgpu_scanning = gpu_ballot(true);                                                \
        __auto_type __cgpu_shifted = __CGPU_WARP_SCAN(value, combine, __cgpu_scanning);                  \
        uint32_t __cgpu_neighbour = __cgpu_lane_before(__cgpu_scanning, 1);                              \
        __CGPU_READ_LANE(__cgpu_shifted, __cgpu_neighbour);                                              \
        if (__cgpu_neighbour == gpu_lane_id()) __cgpu_shifted = (identity);                              \
        __cgpu_shifted;                                                                                  \
    })

/// Given each warp's total in its last thread, sets `all` to their combination and, in every warp but the first,
/// `before` to that of the earlier warps. Every thread adds them up in one order, so all get the same bits.
#define __CGPU_ACROSS_WARPS(total, combine, max_warps, before, all)                                      \
    do {                                                                                                 \
        GPU_SHARED __typeof__(total) __cgpu_totals[max_warps];                                           \
        if (__cgpu_ends_warp()) __cgpu_totals[gpu_warp_id()] = (total);                                  \
        gpu_sync_threads();                                                                              \
        (all) = __cgpu_totals[0];                                                                        \
        for (uint32_t __cgpu_warp = 1; __cgpu_warp < gpu_warp_count(); __cgpu_warp++) {                  \
            __auto_type __cgpu_next = __cgpu_totals[__cgpu_warp];                                        \
            if (__cgpu_warp == gpu_warp_id()) (before) = (all);                                          \
            (all) = combine((all), __cgpu_next);                                                         \
        }                                                                                                \
        gpu_sync_threads();                                                                              \
    } while (0)

#define __CGPU_BLOCK_TOTAL(warp_total, combine, max_warps)                                               \
    __extension__({                                                                                      \
        __auto_type __cgpu_share = (warp_total);                                                         \
        __typeof__(__cgpu_share) __cgpu_unused __attribute__((unused)), __cgpu_whole;                    \
        __CGPU_ACROSS_WARPS(__cgpu_share, combine, max_warps, __cgpu_unused, __cgpu_whole);              \
        __cgpu_whole;                                                                                    \
    })

#define __CGPU_BLOCK_REDUCE(value, combine, max_warps)                                                   \
    __CGPU_BLOCK_TOTAL(__CGPU_WARP_SCAN(value, combine, __CGPU_ALL_LANES), combine, max_warps)
#define __CGPU_BLOCK_REDUCE_NUMBER(warp_total, combine) __CGPU_BLOCK_TOTAL(warp_total, combine, __CGPU_MAX_WARPS)

#define __CGPU_BLOCK_SCAN_INCLUSIVE(value, combine)                                                      \
    __extension__({                                                                                      \
        __auto_type __cgpu_upto = __CGPU_WARP_SCAN(value, combine, __CGPU_ALL_LANES);                    \
        __typeof__(__cgpu_upto) __cgpu_lead = __cgpu_upto, __cgpu_sum;                                   \
        __CGPU_ACROSS_WARPS(__cgpu_upto, combine, __CGPU_MAX_WARPS, __cgpu_lead, __cgpu_sum);            \
        if (gpu_warp_id() > 0) __cgpu_upto = combine(__cgpu_lead, __cgpu_upto);                          \
        __cgpu_upto;                                                                                     \
    })

#define __CGPU_BLOCK_SCAN(value, combine, identity, total, max_warps)                                    \
    __extension__({                                                                                      \
        __auto_type __cgpu_within = __CGPU_WARP_SCAN(value, combine, __CGPU_ALL_LANES);                  \
        __typeof__(__cgpu_within) __cgpu_start = (identity), __cgpu_all, *__cgpu_total = (total);        \
        __CGPU_ACROSS_WARPS(__cgpu_within, combine, max_warps, __cgpu_start, __cgpu_all);                \
        __CGPU_READ_LANE(__cgpu_within, __cgpu_lane_before(__CGPU_ALL_LANES, 1));                        \
        if (gpu_lane_id() > 0) __cgpu_start = combine(__cgpu_start, __cgpu_within);                      \
        if (__cgpu_total) *__cgpu_total = __cgpu_all;                                                    \
        __cgpu_start;                                                                                    \
    })
// clang-format on
