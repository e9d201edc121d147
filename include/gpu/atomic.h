// Atomic operations on global or shared memory. gpu.h includes this.
//
// Each is device-wide and returns the value that the memory held before. They take 32- and 64-bit integers; load,
// store, exchange, add, sub, min and max take float and double too. On private memory they act as plain operations.
// The short forms are relaxed. The _explicit forms take an ordering.
#pragma once

#include <gpu/internal/builtins.h>

/// Orderings, with the meaning that C11 gives them. On Vulkan, GPU_SEQ_CST is GPU_ACQ_REL.
#define GPU_RELAXED __ATOMIC_RELAXED
#define GPU_ACQUIRE __ATOMIC_ACQUIRE
#define GPU_RELEASE __ATOMIC_RELEASE
#define GPU_ACQ_REL __ATOMIC_ACQ_REL
#define GPU_SEQ_CST __ATOMIC_SEQ_CST

#define gpu_atomic_load(pointer) gpu_atomic_load_explicit(pointer, GPU_RELAXED)
#define gpu_atomic_store(pointer, value) gpu_atomic_store_explicit(pointer, value, GPU_RELAXED)
#define gpu_atomic_exchange(pointer, value) gpu_atomic_exchange_explicit(pointer, value, GPU_RELAXED)
#define gpu_atomic_add(pointer, value) gpu_atomic_add_explicit(pointer, value, GPU_RELAXED)
#define gpu_atomic_sub(pointer, value) gpu_atomic_sub_explicit(pointer, value, GPU_RELAXED)
#define gpu_atomic_min(pointer, value) gpu_atomic_min_explicit(pointer, value, GPU_RELAXED)
#define gpu_atomic_max(pointer, value) gpu_atomic_max_explicit(pointer, value, GPU_RELAXED)
#define gpu_atomic_and(pointer, value) gpu_atomic_and_explicit(pointer, value, GPU_RELAXED)
#define gpu_atomic_or(pointer, value) gpu_atomic_or_explicit(pointer, value, GPU_RELAXED)
#define gpu_atomic_xor(pointer, value) gpu_atomic_xor_explicit(pointer, value, GPU_RELAXED)
/// Stores `desired` if the memory holds `expected`. It did when the result equals `expected`.
#define gpu_atomic_cas(pointer, expected, desired) gpu_atomic_cas_explicit(pointer, expected, desired, GPU_RELAXED)

#define gpu_atomic_add_explicit(pointer, value, order) __CGPU_FETCH(add, pointer, value, order)
#define gpu_atomic_sub_explicit(pointer, value, order) __CGPU_FETCH(sub, pointer, value, order)
#define gpu_atomic_min_explicit(pointer, value, order) __CGPU_FETCH(min, pointer, value, order)
#define gpu_atomic_max_explicit(pointer, value, order) __CGPU_FETCH(max, pointer, value, order)
#define gpu_atomic_and_explicit(pointer, value, order) __atomic_fetch_and(pointer, value, order)
#define gpu_atomic_or_explicit(pointer, value, order) __atomic_fetch_or(pointer, value, order)
#define gpu_atomic_xor_explicit(pointer, value, order) __atomic_fetch_xor(pointer, value, order)

#define gpu_atomic_load_explicit(pointer, order)       \
    __extension__({                                    \
        __CGPU_POINTEE(pointer) __cgpu_loaded;         \
        __atomic_load(pointer, &__cgpu_loaded, order); \
        __cgpu_loaded;                                 \
    })

#define gpu_atomic_store_explicit(pointer, value, order) \
    __extension__({                                      \
        __CGPU_POINTEE(pointer) __cgpu_stored = (value); \
        __atomic_store(pointer, &__cgpu_stored, order);  \
    })

#define gpu_atomic_exchange_explicit(pointer, value, order)          \
    __extension__({                                                  \
        __CGPU_POINTEE(pointer) __cgpu_new = (value), __cgpu_old;    \
        __atomic_exchange(pointer, &__cgpu_new, &__cgpu_old, order); \
        __cgpu_old;                                                  \
    })

#define gpu_atomic_cas_explicit(pointer, expected, desired, order)                     \
    __extension__({                                                                    \
        __CGPU_POINTEE(pointer) __cgpu_seen = (expected), __cgpu_wanted = (desired);   \
        __atomic_compare_exchange(pointer, &__cgpu_seen, &__cgpu_wanted, false, order, \
                                  (order) == GPU_ACQ_REL   ? GPU_ACQUIRE               \
                                  : (order) == GPU_RELEASE ? GPU_RELAXED               \
                                                           : (order));                 \
        __cgpu_seen;                                                                   \
    })
