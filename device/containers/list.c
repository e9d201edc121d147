// The growth of a GPU_LIST. The rest of it is in its header.
#include <gpu/list.h>

enum { FIRST_CAPACITY = 4 };

// Returns the storage unchanged when there is no memory.
__cgpu_storage __cgpu_list_grow(gpu_allocator allocator, void *data, size_t capacity, size_t length, size_t more,
                                size_t element_size, size_t alignment) {
    __cgpu_storage unchanged = {data, capacity};
    size_t needed, bytes;
    if (__builtin_add_overflow(length, more, &needed)) return unchanged;
    size_t wanted = capacity ? 2 * capacity : FIRST_CAPACITY;
    // Where doubling does not fit, ever smaller steps let the list use the last of the memory.
    for (size_t spare = wanted > needed ? wanted - needed : 0;; spare /= 2) {
        if (!__builtin_mul_overflow(needed + spare, element_size, &bytes)) {
            void *larger = gpu_allocator_resize(allocator, data, capacity * element_size, bytes, alignment);
            if (larger) return (__cgpu_storage){larger, needed + spare};
        }
        if (spare == 0) return unchanged;
    }
}
