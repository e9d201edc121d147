// A growing array of any element type, for one thread at a time.
//
//     GPU_LIST(int) primes = GPU_LIST_ON(gpu_heap_allocator());
//     if (!gpu_list_push(&primes, 2)) return;
//     int first = gpu_at(primes, 0);
//     gpu_list_free(&primes);
//
// A call that returns false found no memory, and left the list as it was. Growth may move `data`.
#pragma once

#include <gpu/allocator.h>
#include <gpu/slice.h>

/// A list of T. Use `data` and `length` freely, or gpu_at for a checked index; lowering `length` drops elements.
/// Each use is a new type, so typedef it to pass one to a helper.
#define GPU_LIST(T)              \
    struct {                     \
        T *data;                 \
        size_t length, capacity; \
        gpu_allocator allocator; \
    }

/// The initializer of an empty list, which holds no memory yet.
#define GPU_LIST_ON(allocator) {NULL, 0, 0, (allocator)}

/// Makes room for `count` more elements, so that adding that many cannot fail.
#define gpu_list_reserve(list, count)                                                                      \
    __extension__({                                                                                        \
        __auto_type __cgpu_grown = (list);                                                                 \
        size_t __cgpu_more = (count);                                                                      \
        bool __cgpu_fits = __cgpu_more <= __cgpu_grown->capacity - __cgpu_grown->length;                   \
        if (!__cgpu_fits) {                                                                                \
            __cgpu_storage __cgpu_larger = __cgpu_list_grow(                                               \
                __cgpu_grown->allocator, __cgpu_grown->data, __cgpu_grown->capacity, __cgpu_grown->length, \
                __cgpu_more, sizeof *__cgpu_grown->data, __alignof__(*__cgpu_grown->data));                \
            __cgpu_fits = __cgpu_larger.capacity != __cgpu_grown->capacity;                                \
            __cgpu_grown->data = __cgpu_larger.data;                                                       \
            __cgpu_grown->capacity = __cgpu_larger.capacity;                                               \
        }                                                                                                  \
        __cgpu_fits;                                                                                       \
    })

/// Adds a value at the end.
#define gpu_list_push(list, ...)                                                     \
    __extension__({                                                                  \
        __auto_type __cgpu_pushed = (list);                                          \
        __typeof__(*__cgpu_pushed->data) __cgpu_last = (__VA_ARGS__);                \
        bool __cgpu_done = gpu_list_reserve(__cgpu_pushed, 1);                       \
        if (__cgpu_done) __cgpu_pushed->data[__cgpu_pushed->length++] = __cgpu_last; \
        __cgpu_done;                                                                 \
    })

/// Adds the `count` elements at `values`, which must lie outside the list, at the end.
#define gpu_list_append(list, values, count)                                              \
    __extension__({                                                                       \
        __auto_type __cgpu_extended = (list);                                             \
        __typeof__(*__cgpu_extended->data) const *__cgpu_values = (values);               \
        size_t __cgpu_added = (count);                                                    \
        bool __cgpu_appended = gpu_list_reserve(__cgpu_extended, __cgpu_added);           \
        for (size_t __cgpu_i = 0; __cgpu_appended && __cgpu_i < __cgpu_added; __cgpu_i++) \
            __cgpu_extended->data[__cgpu_extended->length++] = __cgpu_values[__cgpu_i];   \
        __cgpu_appended;                                                                  \
    })

/// Removes the last element and returns it. An empty list is a reported failure, as with gpu_at.
#define gpu_list_pop(list)                                                                                    \
    __extension__({                                                                                           \
        __auto_type __cgpu_popped = (list);                                                                   \
        if (!__cgpu_popped->length) __cgpu_fail(GPU_FAILURE_BOUNDS, __CGPU_SITE, "the last of " #list, 0, 0); \
        __cgpu_popped->data[--__cgpu_popped->length];                                                         \
    })

/// Returns the list's memory. The list is then empty, and can be used again.
#define gpu_list_free(list)                                                      \
    __extension__({                                                              \
        __auto_type __cgpu_freed = (list);                                       \
        gpu_allocator_free(__cgpu_freed->allocator, __cgpu_freed->data,          \
                           __cgpu_freed->capacity * sizeof *__cgpu_freed->data); \
        __cgpu_freed->data = NULL;                                               \
        (void)(__cgpu_freed->length = __cgpu_freed->capacity = 0);               \
    })

// Not part of the API.
typedef struct {
    void *data;
    size_t capacity;
} __cgpu_storage;
__cgpu_storage __cgpu_list_grow(gpu_allocator allocator, void *data, size_t capacity, size_t length, size_t more,
                                size_t element_size, size_t alignment);
