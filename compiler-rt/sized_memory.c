// cgpu-cc calls these where a length may become constant once its function is inlined. The compiler's own forms are
// best for a short constant, and would be loops over single bytes for the rest.
#include "device/attributes.h"

#include <string.h>

#define IS_SHORT(size) (__builtin_constant_p(size) && (size) <= 128)

INLINE void *__cgpu_memcpy(void *to, const void *from, size_t size) {
    return IS_SHORT(size) ? __builtin_memcpy(to, from, size) : memcpy(to, from, size);
}

INLINE void *__cgpu_memmove(void *to, const void *from, size_t size) {
    return IS_SHORT(size) ? __builtin_memmove(to, from, size) : memmove(to, from, size);
}

INLINE void *__cgpu_memset(void *start, int value, size_t size) {
    return IS_SHORT(size) ? __builtin_memset(start, value, size) : memset(start, value, size);
}
