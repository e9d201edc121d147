// The device API: what a kernel can ask and do, beyond C and its standard library.
//
// cgpu-cc defines __CGPU__. A host compiler can read a kernel file too: it drops the kernels and keeps the types and
// the helpers, so that the host can call those that use nothing from this header.
#pragma once

#include <gpu/atomic.h>
#include <gpu/internal/builtins.h>
#include <gpu/slice.h>
#include <gpu/types.h>

// Kernels

#ifdef __CGPU__
/// Marks a function that the host can launch. It returns void.
#define GPU_KERNEL __attribute__((used, annotate("cgpu.kernel")))
/// Declares variables that the threads of a block share. They take no initializer and start undefined.
#define GPU_SHARED static __attribute__((section("cgpu.shared"), annotate("cgpu.shared")))
/// Before a loop: unroll it fully, or `count` times (1 keeps it rolled).
#define GPU_UNROLL _Pragma("unroll")
#define GPU_UNROLL_BY(count) _Pragma(__CGPU_TEXT(unroll count))
#else
#define GPU_KERNEL static inline __attribute__((unused))
#define GPU_SHARED static
#define GPU_UNROLL
#define GPU_UNROLL_BY(count)
#endif

/// After GPU_KERNEL: fixes the block's size as (x), (x, y) or (x, y, z). A launch with another size is refused.
#define GPU_BLOCK_SIZE(...) __CGPU_ANNOTATE("cgpu.block", __VA_ARGS__)
/// After GPU_KERNEL: (threads) or (threads, blocks). Promises blocks of at most `threads`, and asks the compiler to
/// leave room for `blocks` of them on one compute unit.
#define GPU_LAUNCH_BOUNDS(...) __CGPU_ANNOTATE("cgpu.bounds", __VA_ARGS__)

// Targets. Each image of a bundle is built with its own answers, and without the code that they rule out, at any level
// of optimization. So inline assembly is checked only for the targets that reach it.

gpu_backend gpu_target_backend(void);
/// The number in the name of the image's architecture, as 80 for sm_80, 0x942 for gfx942 or 12 for vulkan1.2; else 0.
uint32_t gpu_target_architecture(void);

// Indexes

typedef enum gpu_axis { GPU_X, GPU_Y, GPU_Z } gpu_axis;

uint32_t gpu_thread_idx(gpu_axis axis);
uint32_t gpu_block_idx(gpu_axis axis);
uint32_t gpu_block_dim(gpu_axis axis);
uint32_t gpu_grid_dim(gpu_axis axis);
/// The thread's index in the whole grid, and the number of threads there. Neither wraps at 2^32.
size_t gpu_global_id(gpu_axis axis);
size_t gpu_global_dim(gpu_axis axis);
/// The thread's index within its block with x varying fastest, and the number of threads in the block.
uint32_t gpu_flat_thread_idx(void);
uint32_t gpu_flat_block_dim(void);

// Blocks

/// The shared memory that the launch asked for, aligned to 16 bytes, and its size in bytes.
void *gpu_dynamic_shared(void);
size_t gpu_dynamic_shared_size(void);

/// Waits until every thread of the block that has not returned or failed reaches this same call.
/// What each wrote before it, to shared or global memory, is then visible to all of them.
#define gpu_sync_threads() __cgpu_sync_threads(__CGPU_SITE)

/// Keeps this thread's memory accesses before the call ahead of those after it, as its block or the device sees them.
void gpu_fence_block(void);
void gpu_fence_device(void);

// Warps. Every lane that has not returned or failed must make the same call together.

#define GPU_MAX_WARP_SIZE 64
/// Bit n stands for lane n.
typedef uint64_t gpu_warp_mask;

/// A power of two. A warp holds consecutive flat thread indexes; a block's last warp may be partly filled.
uint32_t gpu_warp_size(void);
uint32_t gpu_lane_id(void);
/// The warp's index within its block, and the number of warps there.
uint32_t gpu_warp_id(void);
uint32_t gpu_warp_count(void);

/// gpu_sync_threads, for the lanes of one warp.
#define gpu_sync_warp() __cgpu_sync_warp(__CGPU_SITE)

/// The `value` of another lane: this lane plus `n`, minus `n`, exclusive-or `n`, or lane `n` modulo the width.
/// Where that lane is outside the warp, absent or has exited, the caller gets its own value. Any type will do.
#define gpu_shfl_down(value, n) __CGPU_SHUFFLE(value, __CGPU_SHUFFLE_DOWN, n)
#define gpu_shfl_up(value, n) __CGPU_SHUFFLE(value, __CGPU_SHUFFLE_UP, n)
#define gpu_shfl_xor(value, n) __CGPU_SHUFFLE(value, __CGPU_SHUFFLE_XOR, n)
#define gpu_shfl_broadcast(value, n) __CGPU_SHUFFLE(value, __CGPU_SHUFFLE_BROADCAST, n)

// Votes and reductions. Every lane gets the result; absent and exited lanes contribute nothing.

/// The gpu_warp_mask of the lanes whose vote is true.
#define gpu_ballot(vote) __cgpu_ballot(vote, __CGPU_SITE)
#define gpu_all(vote) (gpu_ballot(!(vote)) == 0)
#define gpu_any(vote) (gpu_ballot(vote) != 0)
/// How many lanes voted true.
#define gpu_popcount(vote) ((uint32_t)__builtin_popcountll(gpu_ballot(vote)))
/// Whether `value` has the same bits in every lane.
#define gpu_uniform(value)                                                 \
    __extension__({                                                        \
        __auto_type __cgpu_agreed = (value);                               \
        __cgpu_uniform(&__cgpu_agreed, sizeof __cgpu_agreed, __CGPU_SITE); \
    })

/// For integers of up to 64 bits, float and double. Min and max ignore a NaN. A real sum's order follows the width.
#define gpu_warp_reduce_sum(value) __CGPU_WARP_REDUCE(value, __CGPU_SUM)
#define gpu_warp_reduce_min(value) __CGPU_WARP_REDUCE(value, __CGPU_MIN)
#define gpu_warp_reduce_max(value) __CGPU_WARP_REDUCE(value, __CGPU_MAX)

// Groups: lanes that happen to be running together. They wait for no other lane, so divergent code may use them.

/// Some of the warp's lanes that are at this call: always the caller, and perhaps no other. All of them get this mask.
gpu_warp_mask gpu_active_lanes(void);
/// The same, of those that give the same `key`.
gpu_warp_mask gpu_active_lanes_with(uint32_t key);

// Every lane of `group` must make the same call, in the turn of any loop in which the group formed, and with no barrier
// or warp call since.

/// The `value` of `lane`, which must be one of the group. Any type will do.
#define gpu_group_shfl(group, value, lane)                                       \
    __extension__({                                                              \
        __auto_type __cgpu_passed = (value);                                     \
        __cgpu_group_shuffle(group, &__cgpu_passed, sizeof __cgpu_passed, lane); \
        __cgpu_passed;                                                           \
    })
/// The group's lanes whose vote is true.
gpu_warp_mask gpu_group_ballot(gpu_warp_mask group, bool vote);

// Fast math: the hardware's approximations. Their bits differ between devices, and subnormals may count as zero.

/// Within 2^-11 of the true value from -pi to pi, and worse beyond. NVIDIA and AMD are within 2^-20 there.
float gpu_fast_sin(float x);
float gpu_fast_cos(float x);
/// Within 3 + 2|x| ulp.
float gpu_fast_exp2(float x);
/// Within 2^-21 of the true value from 0.5 to 2, and 3 ulp elsewhere.
float gpu_fast_log2(float x);
/// Within 4 + 5|x| ulp.
float gpu_fast_exp(float x);
/// Within 2^-21 of the true value from 0.5 to 2, and 6 ulp elsewhere.
float gpu_fast_log(float x);
/// Within 2^-10 of the true value, relative to it.
float gpu_fast_tanh(float x);
/// Within 4 ulp.
float gpu_fast_sqrt(float x);
float gpu_fast_rsqrt(float x);
/// Within 3 ulp where |y| is from 2^-126 to 2^126.
float gpu_fast_div(float x, float y);

// Failures. Each stops its thread, and the host's next synchronize reports the first.

#define gpu_panic(message) __cgpu_fail(GPU_FAILURE_PANIC, __CGPU_SITE, message, 0, 0)
/// Marks a place that no thread should reach. Reaching it is a reported failure in every build.
#define gpu_unreachable() __cgpu_fail(GPU_FAILURE_UNREACHABLE, __CGPU_SITE, "", 0, 0)
