// Random inputs that favour the patterns where carries, ties and limits lie.
#pragma once

#include "device.h"
#include "test/support/random.h"

/// Random bits, or a few long runs of ones and zeros.
static inline uint128 random_pattern(uint64_t *seed) {
    uint128 bits = random_next(seed);
    bits = bits << 64 | random_next(seed);
    uint64_t kind = random_below(seed, 4);
    if (kind == 0) return bits;
    if (kind == 1) return bits << random_below(seed, 128);
    bits = 0;
    for (uint64_t runs = random_below(seed, 6); runs; runs--) bits ^= ~(uint128)0 >> random_below(seed, 128);
    return random_below(seed, 2) ? bits : ~bits;
}

/// Such a pattern, of any length.
static inline uint128 random_integer(uint64_t *seed) {
    uint128 bits = random_pattern(seed);
    return random_below(seed, 4) ? bits >> random_below(seed, 128) : bits;
}

/// The bits of a floating-point value, with an exponent that is anywhere, near one, or at either end.
static inline uint128 random_real_bits(uint64_t *seed, int fraction_bits, int exponent_bits) {
    uint64_t fields = UINT64_C(1) << exponent_bits, field;
    switch (random_below(seed, 4)) {
    case 0: field = random_below(seed, fields); break;
    case 1: field = (random_below(seed, 6) - 3) % fields; break;
    default: field = fields / 2 - 120 + random_below(seed, 240);
    }
    uint128 top = random_below(seed, 2) * fields + field;
    return top << fraction_bits | random_pattern(seed) >> (128 - fraction_bits);
}

static inline float random_float(uint64_t *seed) { return BIT_CAST(float, uint32_t, random_real_bits(seed, 23, 8)); }
static inline double random_double(uint64_t *seed) {
    return BIT_CAST(double, uint64_t, random_real_bits(seed, 52, 11));
}
static inline quad random_quad(uint64_t *seed) { return BIT_CAST(quad, uint128, random_real_bits(seed, 112, 15)); }

/// Fills `text` with `length` characters of `alphabet` and a terminator.
static inline char *random_text(uint64_t *seed, char *text, size_t length, const char *alphabet) {
    size_t letters = strlen(alphabet);
    for (size_t i = 0; i < length; i++) text[i] = alphabet[random_below(seed, letters)];
    text[length] = '\0';
    return text;
}
