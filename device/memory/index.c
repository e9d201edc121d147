// The trees of bits that lead to a free page, or to one with room for a size class, in a few loads.
#include "device/memory/pages.h"

/// Which of `bits` should be set now.
static inline INLINE uint32_t true_bits(const struct heap *heap, uint32_t kind, uint32_t level, uint32_t word,
                                        uint32_t bits) {
    uint32_t set = 0;
    for (; bits; bits &= bits - 1) {
        uint32_t position = word * WORD_BITS + (uint32_t)__builtin_ctz(bits);
        if (level ? index_read(heap, kind, level - 1, position) != 0 : page_serves(heap, position, kind))
            set |= bit_of(position);
    }
    return set;
}

/// Gives `bits` the values in `set`. Returns whether that emptied the word or gave it its first bit.
static inline INLINE bool write_bits(const struct heap *heap, uint32_t kind, uint32_t level, uint32_t word,
                                     uint32_t bits, uint32_t set) {
    uint32_t *stored = index_word(heap, kind, level, word);
    uint32_t ones = index_code(heap, kind, level, word, set) & bits, zeros = bits & ~ones;
    uint32_t empty = index_code(heap, kind, level, word, 0);
    bool changed = false;
    if (ones) {
        uint32_t old = gpu_atomic_or_explicit(stored, ones, GPU_ACQ_REL);
        changed = (old == empty) != ((old | ones) == empty);
    }
    if (zeros) {
        uint32_t old = gpu_atomic_and_explicit(stored, ~zeros, GPU_ACQ_REL);
        changed |= (old == empty) != ((old & ~zeros) == empty);
    }
    return changed;
}

// Two threads may write a bit in the opposite order to their changes beneath it. So each looks again after writing:
// the last writer has acquired every earlier change, and leaves the bit true.
NOINLINE void __cgpu_heap_refresh(uint32_t kind, uint32_t level, uint32_t word, uint32_t bits) {
    struct heap heap = heap_open();
    for (;; level++) {
        bool changed = false;
        uint32_t written, set = true_bits(&heap, kind, level, word, bits);
        do {
            written = set;
            changed |= write_bits(&heap, kind, level, word, bits, written);
            set = true_bits(&heap, kind, level, word, bits);
        } while (set != written);
        if (!changed || level == index_top_level(&heap)) return;
        bits = bit_of(word);
        word /= WORD_BITS;
    }
}

NOINLINE uint32_t __cgpu_heap_find(uint32_t kind, uint32_t seed) {
    struct heap heap = heap_open();
    uint32_t top = index_top_level(&heap);
    for (;;) {
        uint32_t level = top, bits = index_read(&heap, kind, level, 0), position = 0;
        if (!bits) return NO_PAGE;
        for (;; level--) {
            uint32_t in_window = ((page_window(&heap) - 1) >> WORD_SHIFT * level) + 1;
            uint32_t present = (uint32_t)__builtin_popcount(bits);
            position = position * WORD_BITS + nth_bit(bits, choose(&seed, present < in_window ? present : in_window));
            if (level == 0) break;
            bits = index_read(&heap, kind, level - 1, position);
            if (!bits) break;
        }
        if (level == 0 && page_serves(&heap, position, kind)) return position;
        index_correct(&heap, kind, level, position);
    }
}
