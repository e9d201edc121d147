// The few names of gpu.h that the benchmark's kernels use, in CUDA C++, so that nvcc can build the same source.
#pragma once

#include <stdint.h>

#define restrict __restrict__
#define GPU_KERNEL extern "C" __global__
#define GPU_SHARED __shared__
#define GPU_TEXT(text) #text
#define GPU_UNROLL_BY(count) _Pragma(GPU_TEXT(unroll count))

#define GPU_X x
#define GPU_Y y
#define gpu_thread_idx(axis) threadIdx.axis
#define gpu_block_idx(axis) blockIdx.axis
#define gpu_block_dim(axis) blockDim.axis
#define gpu_global_id(axis) ((size_t)blockIdx.axis * blockDim.axis + threadIdx.axis)
#define gpu_sync_threads __syncthreads

#define gpu_warp_size() 32u
#define gpu_lane_id() (threadIdx.x % 32)

static inline __device__ float gpu_warp_reduce_sum(float value) {
    for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(~0u, value, distance);
    return value;
}

static inline __device__ float gpu_warp_reduce_max(float value) {
    for (int distance = 16; distance > 0; distance /= 2) value = fmaxf(value, __shfl_xor_sync(~0u, value, distance));
    return value;
}

#define gpu_atomic_add atomicAdd
#define gpu_atomic_cas atomicCAS

#define gpu_fast_sin __sinf
#define gpu_fast_cos __cosf
#define gpu_fast_log2 __log2f

typedef float4 gpu_float4;
