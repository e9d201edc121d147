// Unsigned 128-bit arithmetic on two 64-bit halves. compiler-rt builds __int128 on it, so it cannot use that type.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { WIDE_BITS = 128 };

typedef struct {
    uint64_t low, high;
} wide;

static inline wide wide_of(uint64_t low) { return (wide){low, 0}; }
static inline bool wide_is_zero(wide a) { return (a.low | a.high) == 0; }
static inline bool wide_less(wide a, wide b) { return a.high != b.high ? a.high < b.high : a.low < b.low; }
static inline bool wide_equal(wide a, wide b) { return a.high == b.high && a.low == b.low; }
static inline wide wide_or(wide a, wide b) { return (wide){a.low | b.low, a.high | b.high}; }

static inline wide wide_add(wide a, wide b) {
    uint64_t low = a.low + b.low;
    return (wide){low, a.high + b.high + (low < a.low)};
}

static inline wide wide_subtract(wide a, wide b) { return (wide){a.low - b.low, a.high - b.high - (a.low < b.low)}; }
static inline wide wide_negate_if(wide a, bool negate) { return negate ? wide_subtract(wide_of(0), a) : a; }

/// A count of 128 or more gives zero, here and in the shift to the right.
static inline wide wide_shift_left(wide a, uint32_t count) {
    if (count >= 64) return (wide){0, count < WIDE_BITS ? a.low << (count - 64) : 0};
    return (wide){a.low << count, a.high << count | a.low >> 1 >> (63 - count)};
}

static inline wide wide_shift_right(wide a, uint32_t count) {
    if (count >= 64) return wide_of(count < WIDE_BITS ? a.high >> (count - 64) : 0);
    return (wide){a.low >> count | a.high << 1 << (63 - count), a.high >> count};
}

static inline wide wide_bit(uint32_t position) { return wide_shift_left(wide_of(1), position); }

static inline wide wide_low_bits(wide a, uint32_t count) {
    wide mask = wide_subtract(wide_bit(count), wide_of(1));
    return (wide){a.low & mask.low, a.high & mask.high};
}

/// Shifts right and rounds to nearest, ties to even. `count` is positive.
static inline wide wide_shift_to_even(wide a, uint32_t count) {
    if (count > WIDE_BITS) return wide_of(0);
    wide kept = wide_shift_right(a, count), dropped = wide_shift_left(a, WIDE_BITS - count);
    dropped.low |= kept.low & 1;
    return wide_add(kept, wide_of(wide_less(wide_bit(WIDE_BITS - 1), dropped)));
}

/// The number of bits up to the highest one that is set.
static inline int32_t wide_length(wide a) {
    if (a.high) return WIDE_BITS - __builtin_clzll(a.high);
    return a.low ? 64 - __builtin_clzll(a.low) : 0;
}

static inline wide wide_product(uint64_t a, uint64_t b) {
    uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
    uint64_t bottom = a_low * b_low;
    uint64_t first = a_high * b_low + (bottom >> 32);
    uint64_t second = a_low * b_high + (uint32_t)first;
    return (wide){second << 32 | (uint32_t)bottom, a_high * b_high + (first >> 32) + (second >> 32)};
}

/// The product modulo 2^128.
static inline wide wide_multiply(wide a, wide b) {
    wide product = wide_product(a.low, b.low);
    product.high += a.low * b.high + a.high * b.low;
    return product;
}

/// Returns the upper half of the 256-bit product, and stores the lower half.
static inline wide wide_multiply_full(wide a, wide b, wide *lower) {
    wide bottom = wide_product(a.low, b.low);
    wide first = wide_add(wide_product(a.high, b.low), wide_of(bottom.high));
    wide second = wide_add(wide_product(a.low, b.high), wide_of(first.low));
    *lower = (wide){bottom.low, second.low};
    return wide_add(wide_add(wide_product(a.high, b.high), wide_of(first.high)), wide_of(second.high));
}
