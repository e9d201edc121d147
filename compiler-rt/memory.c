// The memory functions that clang calls on its own. GPUs fault on a misaligned access, so each moves the widest unit
// on which both pointers can be aligned at once.
#include <stddef.h>
#include <stdint.h>

typedef uint64_t __attribute__((may_alias)) long_word;
typedef uint32_t __attribute__((may_alias)) word;

// Without this mark the optimizer would turn a function's loop into a call of the function itself.
#define PRIMITIVE __attribute__((no_builtin))
#define HELPER static inline __attribute__((no_builtin, always_inline))

HELPER int is_aligned(const void *pointer, size_t unit) { return (uintptr_t)pointer % unit == 0; }

HELPER size_t common_unit(const void *a, const void *b) {
    uintptr_t difference = (uintptr_t)a ^ (uintptr_t)b;
    if (difference % sizeof(long_word) == 0) return sizeof(long_word);
    return difference % sizeof(word) == 0 ? sizeof(word) : 1;
}

/// How many of the `size` bytes at `start` lie before the first multiple of `unit`, a power of two.
HELPER size_t head_size(const void *start, size_t size, size_t unit) {
    size_t head = -(uintptr_t)start & (unit - 1);
    return head < size ? head : size;
}

HELPER void copy_forward(unsigned char *to, const unsigned char *from, size_t size) {
    size_t unit = common_unit(to, from), done = 0;
    for (size_t head = head_size(to, size, unit); done < head; done++) to[done] = from[done];
    if (unit == sizeof(long_word))
        for (; size - done >= unit; done += unit) *(long_word *)(to + done) = *(const long_word *)(from + done);
    if (unit >= sizeof(word))
        for (; size - done >= sizeof(word); done += sizeof(word)) *(word *)(to + done) = *(const word *)(from + done);
    for (; done < size; done++) to[done] = from[done];
}

HELPER void copy_backward(unsigned char *to, const unsigned char *from, size_t size) {
    size_t unit = common_unit(to, from);
    for (; size && ((uintptr_t)(to + size) & (unit - 1)); size--) to[size - 1] = from[size - 1];
    if (unit == sizeof(long_word))
        for (; size >= unit; size -= unit) ((long_word *)(to + size))[-1] = ((const long_word *)(from + size))[-1];
    if (unit >= sizeof(word))
        for (; size >= sizeof(word); size -= sizeof(word))
            ((word *)(to + size))[-1] = ((const word *)(from + size))[-1];
    for (; size; size--) to[size - 1] = from[size - 1];
}

// No `restrict`: clang also calls this to assign a struct to itself.
PRIMITIVE void *memcpy(void *to, const void *from, size_t size) {
    copy_forward(to, from, size);
    return to;
}

PRIMITIVE void *memmove(void *to, const void *from, size_t size) {
    if ((uintptr_t)to - (uintptr_t)from >= size)
        copy_forward(to, from, size);
    else
        copy_backward(to, from, size);
    return to;
}

PRIMITIVE void *memset(void *start, int value, size_t size) {
    unsigned char *to = start, byte = (unsigned char)value;
    long_word pattern = byte * (UINT64_MAX / UINT8_MAX);
    size_t done = 0;
    for (size_t head = head_size(to, size, sizeof pattern); done < head; done++) to[done] = byte;
    for (; size - done >= sizeof pattern; done += sizeof pattern) *(long_word *)(to + done) = pattern;
    for (; done < size; done++) to[done] = byte;
    return start;
}

PRIMITIVE int memcmp(const void *left, const void *right, size_t size) {
    const unsigned char *a = left, *b = right;
    size_t done = 0;
    if (is_aligned(a, sizeof(word)) && is_aligned(b, sizeof(word)))
        while (size - done >= sizeof(word) && *(const word *)(a + done) == *(const word *)(b + done))
            done += sizeof(word);
    for (; done < size; done++)
        if (a[done] != b[done]) return a[done] - b[done];
    return 0;
}

// The optimizer calls this where only equality matters.
PRIMITIVE int bcmp(const void *left, const void *right, size_t size) { return memcmp(left, right, size); }
