// Slices: a pointer with a length, checked in every build. gpu.h includes this.
//
//     GPU_KERNEL void scale(GPU_SLICE(float) data, float by) {
//         size_t i = gpu_global_id(GPU_X);
//         if (i < data.length) gpu_at(data, i) *= by;
//     }
//
// A kernel's slice parameter takes a buffer, and gets its length. A failed check reports the index, the length, the
// source line and the thread.
#pragma once

#include <gpu/internal/builtins.h>

/// A slice of T; a slice of `const T` is read-only. Each use is a new type, so typedef it to pass one to a helper.
#define GPU_SLICE(T)                       \
    struct __CGPU_ANNOTATE("cgpu.slice") { \
        T *data;                           \
        size_t length;                     \
    }

/// Initializers for a slice: `GPU_SLICE(int) all = GPU_SLICE_OF_ARRAY(cells);`
#define GPU_SLICE_OF(pointer, length) {(pointer), (length)}
#define GPU_SLICE_OF_ARRAY(array)                                                                             \
    {(array), sizeof(array) / sizeof *(array) +                                                               \
                  0 * sizeof(struct {                                                                         \
                      _Static_assert(!__builtin_types_compatible_p(__typeof__(array), __typeof__(&*(array))), \
                                     "GPU_SLICE_OF_ARRAY takes an array, not a pointer");                     \
                      char unused;                                                                            \
                  })}

/// Element `index` of `slice`, which can be read or assigned.
#define gpu_at(slice, index)                                                                                          \
    (*__extension__({                                                                                                 \
        __auto_type __cgpu_indexed = (slice);                                                                         \
        size_t __cgpu_index = (size_t)(index);                                                                        \
        if (__cgpu_index >= __cgpu_indexed.length)                                                                    \
            __cgpu_fail(GPU_FAILURE_BOUNDS, __CGPU_SITE, #slice "[" #index "]", __cgpu_index, __cgpu_indexed.length); \
        __cgpu_indexed.data + __cgpu_index;                                                                           \
    }))

/// The `count` elements of `slice` that start at `first`, as a slice of the same type.
#define gpu_subslice(slice, first, count)                                                            \
    __extension__({                                                                                  \
        __auto_type __cgpu_part = (slice);                                                           \
        size_t __cgpu_first = (size_t)(first), __cgpu_count = (size_t)(count), __cgpu_end;           \
        if (__builtin_add_overflow(__cgpu_first, __cgpu_count, &__cgpu_end)) __cgpu_end = SIZE_MAX;  \
        if (__cgpu_end > __cgpu_part.length)                                                         \
            __cgpu_fail(GPU_FAILURE_BOUNDS, __CGPU_SITE, "the end of a part of " #slice, __cgpu_end, \
                        __cgpu_part.length);                                                         \
        __cgpu_part.data += __cgpu_first;                                                            \
        __cgpu_part.length = __cgpu_count;                                                           \
        __cgpu_part;                                                                                 \
    })
