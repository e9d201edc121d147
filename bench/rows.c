// Every row, in the order of the report.
#include "bench.h"

#define CUDA GPU_BACKEND_CUDA
#define VULKAN GPU_BACKEND_VULKAN
#define CPU GPU_BACKEND_CPU

const struct row rows[] = {
    {"saxpy", CUDA, 0.98, PEER_CUDA, "nvcc", make_saxpy, NULL},
    {"stencil", CUDA, 0.98, PEER_CUDA, "nvcc", make_stencil, NULL},
    {"tiled_matmul", CUDA, 0.98, PEER_CUDA, "nvcc", make_tiled_matmul, NULL},
    {"nbody", CUDA, 0.98, PEER_CUDA, "nvcc", make_nbody, NULL},
    {"launch", CUDA, 0.97, PEER_CUDA, "cuLaunchKernel", make_launch, NULL},
    {"launch_sync", CUDA, 0.95, PEER_CUDA, "cuCtxSynchronize", make_launch_sync, NULL},
    {"copy_pinned", CUDA, 0.98, PEER_CUDA, "cuMemcpyAsync", make_copy_pinned, NULL},
    {"printf", CUDA, 10, PEER_CUDA, "CUDA printf", make_printf, NULL},
    {"malloc_64", CUDA, 2200, PEER_CUDA, "CUDA malloc", make_malloc_64, NULL},
    {"malloc_mixed", CUDA, 16000, PEER_CUDA, "CUDA malloc", make_malloc_mixed, NULL},
    {"reduce", CUDA, 0.98, PEER_CUDA, "CUB", make_reduce, NULL},
    {"scan", CUDA, 0.95, PEER_CUDA, "CUB", make_scan, NULL},
    {"histogram", CUDA, 1.0, PEER_CUDA, "CUB", make_histogram, NULL},
    {"sort", CUDA, 0.75, PEER_CUDA, "CUB", make_sort, NULL},
    {"sgemm", CUDA, 0.85, PEER_CUDA, "cuBLAS", make_sgemm, NULL},
    {"math", CUDA, 0.7, PEER_CUDA, "libdevice", make_math, NULL},
    {"fast_math", CUDA, 0.98, PEER_CUDA, "CUDA intrinsics", make_fast_math, NULL},
    {"saxpy_slices", CUDA, 0, PEER_OWN, "plain pointers", make_saxpy_slices, NULL},
    {"heap_churn", CUDA, 0, PEER_NONE, "its first rounds", NULL, measure_churn},
    {"heap_fill", CUDA, 0, PEER_NONE, "", NULL, measure_fill},
    {"start", CUDA, 0, PEER_NONE, "", NULL, measure_start},

    {"saxpy", VULKAN, 0.95, PEER_GLSL, "GLSL", make_saxpy, NULL},
    {"block_reduce", VULKAN, 0.95, PEER_GLSL, "GLSL", make_block_reduce, NULL},
    {"tiled_matmul", VULKAN, 0.95, PEER_GLSL, "GLSL", make_tiled_matmul, NULL},
    {"reduce", VULKAN, 0.9, PEER_CUDA, "CUB", make_reduce, NULL},
    {"launch", VULKAN, 1.0, PEER_CUDA, "cuLaunchKernel", make_launch, NULL},
    {"saxpy_slices", VULKAN, 0, PEER_OWN, "plain pointers", make_saxpy_slices, NULL},
    {"start", VULKAN, 0, PEER_NONE, "", NULL, measure_start},

    {"saxpy", CPU, 0.9, PEER_OPENMP, "OpenMP", make_saxpy, NULL},
    {"nbody", CPU, 0.9, PEER_OPENMP, "OpenMP", make_nbody, NULL},
    {"block_reduce", CPU, 0, PEER_OPENCL, "PoCL", make_block_reduce, NULL},
    {"tiled_matmul", CPU, 0, PEER_OPENCL, "PoCL", make_tiled_matmul, NULL},
    {"saxpy_slices", CPU, 0, PEER_OWN, "plain pointers", make_saxpy_slices, NULL},
    {"heap_churn", CPU, 0, PEER_NONE, "its first rounds", NULL, measure_churn},
    {"heap_fill", CPU, 0, PEER_NONE, "", NULL, measure_fill},
    {"start", CPU, 0, PEER_NONE, "", NULL, measure_start},
};
const size_t row_count = sizeof rows / sizeof *rows;
