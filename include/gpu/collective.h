// What fast kernels are built from: reductions and scans over a warp or a block, 16-byte accesses, and copies to shared
// memory that run beside the arithmetic.
//
// `combine` is a function or macro of two values, the earlier thread's first. It must be associative, and need not be
// commutative. Values may have any type.
#pragma once

#include <gpu.h>
#include <gpu/internal/collective.h>

// Warps. Every lane that has not returned or failed makes the same call; the others contribute nothing.

/// The values of all lanes, combined. Every lane gets the result.
#define gpu_warp_reduce(value, combine) __CGPU_WARP_FOLD(value, combine)
/// The values of the lanes up to and including this one, combined.
#define gpu_warp_scan_inclusive(value, combine) __CGPU_WARP_SCAN(value, combine, gpu_ballot(true))
/// The values of the lanes before this one, combined. The first lane gets `identity`.
#define gpu_warp_scan_exclusive(value, combine, identity) __CGPU_WARP_SCAN_EXCLUSIVE(value, combine, identity)

#define gpu_warp_sum_inclusive(value) gpu_warp_scan_inclusive(+(value), __CGPU_ADD)
#define gpu_warp_sum_exclusive(value) gpu_warp_scan_exclusive(+(value), __CGPU_ADD, 0)

// Blocks, of any size and shape. Every thread of the block makes the same call, so none may have returned. Each call is
// also a gpu_sync_threads, and each place that calls takes shared memory for 128 values.

/// The values of all threads, combined in the order of their flat indexes. Every thread gets the result.
#define gpu_block_reduce(value, combine) __CGPU_BLOCK_REDUCE(value, combine, __CGPU_MAX_WARPS)
/// The values of the threads up to and including this one, combined.
#define gpu_block_scan_inclusive(value, combine) __CGPU_BLOCK_SCAN_INCLUSIVE(value, combine)
/// The values of the threads before this one, combined. The first thread gets `identity`.
/// Unless `total` is NULL, each thread also gets the combination of all values in `*total`.
#define gpu_block_scan_exclusive(value, combine, identity, total) \
    __CGPU_BLOCK_SCAN(value, combine, identity, total, __CGPU_MAX_WARPS)

/// For the types of gpu_warp_reduce_sum, and with its rules.
#define gpu_block_reduce_sum(value) __CGPU_BLOCK_REDUCE_NUMBER(gpu_warp_reduce_sum(value), __CGPU_ADD)
#define gpu_block_reduce_min(value) __CGPU_BLOCK_REDUCE_NUMBER(gpu_warp_reduce_min(value), __CGPU_LESSER)
#define gpu_block_reduce_max(value) __CGPU_BLOCK_REDUCE_NUMBER(gpu_warp_reduce_max(value), __CGPU_GREATER)
#define gpu_block_sum_inclusive(value) gpu_block_scan_inclusive(+(value), __CGPU_ADD)
#define gpu_block_sum_exclusive(value, total) gpu_block_scan_exclusive(+(value), __CGPU_ADD, 0, total)

// Sixteen bytes in one access. The address is a multiple of 16, and the memory there may hold any type.

gpu_uint4 gpu_load_uint4(const void *from);
gpu_float4 gpu_load_float4(const void *from);
void gpu_store_uint4(void *to, gpu_uint4 value);
void gpu_store_float4(void *to, gpu_float4 value);

/// A hint that some thread will soon read the global memory around `address`, which may then be in the cache.
void gpu_prefetch(const void *address);

// Copies from global to shared memory. Where the device has no instruction for them, they pass through registers.

/// Starts a copy of 16 bytes. Both addresses are multiples of 16. Leave both places alone until the copy is waited for.
void gpu_copy_async(void *shared, const void *global);
/// Makes one batch of the copies that this thread has started since its last commit.
void gpu_copy_commit(void);
/// Waits for this thread's batches, except perhaps the latest `pending`. Other threads see the bytes after a barrier.
void gpu_copy_wait(uint32_t pending);
