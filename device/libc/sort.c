// qsort is a heapsort: it needs no stack, has no bad input, and keeps the lanes of a warp on nearly the same path.
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

typedef uint32_t __attribute__((may_alias)) word;
typedef int comparison(const void *, const void *);

struct array {
    char *start;
    size_t size;
    comparison *compare;
};

static inline bool is_less(struct array array, size_t i, size_t j) {
    return array.compare(array.start + i * array.size, array.start + j * array.size) < 0;
}

#define SWAP_BY(type, a, b, size)                                      \
    for (size_t offset = 0; offset < (size); offset += sizeof(type)) { \
        type held = *(type *)((a) + offset);                           \
        *(type *)((a) + offset) = *(type *)((b) + offset);             \
        *(type *)((b) + offset) = held;                                \
    }

static inline void swap(struct array array, size_t i, size_t j) {
    char *a = array.start + i * array.size, *b = array.start + j * array.size;
    if (((uintptr_t)array.start | array.size) % sizeof(word) == 0) {
        SWAP_BY(word, a, b, array.size)
    } else {
        SWAP_BY(char, a, b, array.size)
    }
}

/// Moves the element at `root` down to its place among the first `count`. That place is usually near a leaf, so going
/// to the leaf first and then back up takes half the comparisons (Wegener's bottom-up heapsort).
static inline void sift_down(struct array array, size_t root, size_t count) {
    size_t node = root;
    while (node < count / 2) {
        node = 2 * node + 1;
        if (node + 1 < count && is_less(array, node, node + 1)) node++;
    }
    while (node != root && !is_less(array, root, node)) node = (node - 1) / 2;
    for (; node != root; node = (node - 1) / 2) swap(array, root, node);
}

void qsort(void *start, size_t count, size_t size, comparison *compare) {
    struct array array = {start, size, compare};
    // One loop builds the heap and then empties it, so that an inlined comparison appears only once.
    for (size_t unbuilt = count / 2; count > 1;) {
        if (unbuilt)
            unbuilt--;
        else
            swap(array, 0, --count);
        sift_down(array, unbuilt, count);
    }
}

void *bsearch(const void *key, const void *start, size_t count, size_t size, comparison *compare) {
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const char *element = (const char *)start + middle * size;
        int order = compare(key, element);
        if (order == 0) return (void *)element;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}
