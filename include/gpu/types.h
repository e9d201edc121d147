// Types that kernels and host code share. gpu.h and gpu/host.h both include this.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Vectors of 2 and 4, aligned to their size, so that one moves in a single load or store. The fields are x, y, z and w.
// In kernels, and wherever clang compiles them, they also take C's operators, element by element.
#ifdef __clang__
#define GPU_DEFINE_VECTORS_(T, name)                             \
    typedef T gpu_##name##2 __attribute__((ext_vector_type(2))); \
    typedef T gpu_##name##4 __attribute__((ext_vector_type(4)))
#else
#define GPU_DEFINE_VECTORS_(T, name)                         \
    typedef struct __attribute__((aligned(2 * sizeof(T)))) { \
        T x, y;                                              \
    } gpu_##name##2;                                         \
    typedef struct __attribute__((aligned(4 * sizeof(T)))) { \
        T x, y, z, w;                                        \
    } gpu_##name##4
#endif
GPU_DEFINE_VECTORS_(float, float);
GPU_DEFINE_VECTORS_(int32_t, int);
GPU_DEFINE_VECTORS_(uint32_t, uint);
GPU_DEFINE_VECTORS_(double, double);
GPU_DEFINE_VECTORS_(uint8_t, uchar);
#undef GPU_DEFINE_VECTORS_

/// A later release may add backends after these, so the values are in no order. gpu_backend_at lists them.
typedef enum gpu_backend {
    GPU_BACKEND_ANY,
    GPU_BACKEND_CUDA,
    GPU_BACKEND_HIP,
    GPU_BACKEND_VULKAN,
    GPU_BACKEND_CPU,
} gpu_backend;

/// Why a thread stopped.
typedef enum gpu_failure_kind {
    GPU_FAILURE_NONE,
    GPU_FAILURE_ASSERT,
    GPU_FAILURE_PANIC,
    GPU_FAILURE_ABORT,
    GPU_FAILURE_EXIT, ///< `exit`, or a return from `main`, with a status other than 0.
    GPU_FAILURE_UNREACHABLE,
    GPU_FAILURE_BOUNDS, ///< An index past a slice or array. The report holds the index and the length.
    GPU_FAILURE_OVERFLOW,
    GPU_FAILURE_DIVISION_BY_ZERO,
    GPU_FAILURE_SHIFT,
    GPU_FAILURE_NULL_POINTER,
    GPU_FAILURE_INVALID_FREE,
    GPU_FAILURE_STACK_OVERFLOW,
    GPU_FAILURE_DIVERGENCE, ///< A barrier or warp call that only some of the live threads reached.
    GPU_FAILURE_RACE,       ///< Two threads used the same shared memory with no barrier between, and one wrote.
    GPU_FAILURE_MISALIGNED, ///< An access at an address that is no multiple of its type's alignment.
    /// An access outside every live object. The report holds the address, and the size of the nearest object.
    GPU_FAILURE_INVALID_ACCESS,
} gpu_failure_kind;
