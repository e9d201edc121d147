// A workload is a kernel as people first write one, with a description from which the benchmark runs it.
// cgpu-cc and nvcc read the same files, so they are in the C that is also C++.
#pragma once

#include "../kernels/shapes.h"
#include "description.h"

#include <gpu.h>

#ifdef __CUDACC__
#define TABLE static __device__ const
#define WORKLOAD(...) struct workload
#else
#define TABLE static const
/// WORKLOAD(kernel, n, output, {input, ...}, .field = value, ...)
#define WORKLOAD(kernel, size, ...) const struct workload kernel##_workload = {.n = size, __VA_ARGS__}
#endif

HELPER uint32_t thread_x(void) { return gpu_block_idx(GPU_X) * gpu_block_dim(GPU_X) + gpu_thread_idx(GPU_X); }
HELPER uint32_t thread_y(void) { return gpu_block_idx(GPU_Y) * gpu_block_dim(GPU_Y) + gpu_thread_idx(GPU_Y); }
HELPER int smaller(int a, int b) { return a < b ? a : b; }
HELPER int larger(int a, int b) { return a > b ? a : b; }
HELPER int clamped(int value, int least, int most) { return smaller(larger(value, least), most); }
