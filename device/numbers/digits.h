// The exact decimal digits of a binary number, one at a time. Printing rounds them, and parsing compares a text with
// them, so neither needs a buffer as long as its text.
#pragma once

#include "device/numbers/wide.h"

/// The workspace, in 32-bit words, for any value of a format and for any point halfway between two of them.
/// The largest values need the most: one word for each nine digits.
enum { DIGITS_WORDS_32 = 5, DIGITS_WORDS_64 = 35, DIGITS_WORDS_128 = 549 };

enum { DIGITS_PER_GROUP = 9, DIGITS_GROUP_BASE = 1000000000 };

struct digits {
    int32_t exponent; ///< The power of ten of the first digit, which is not zero unless the number is.

    uint32_t group;       ///< The digits that come next, moved up to fill nine places.
    int32_t group_digits; ///< How many of them are left.

    /// The workspace: the integer part in base 10^9, then the fraction in base 2^32, each with its lowest word first.
    uint32_t *words;
    int32_t integer_low, integer_high;   ///< The integer's words that are still to come, but for final zeros.
    int32_t fraction_low, fraction_high; ///< The fraction's words, but for zeros at either end.
    int32_t point;                       ///< The index past the fraction's highest word.
};

/// Starts on significand * 2^exponent.
void __cgpu_digits_start(struct digits *digits, wide significand, int32_t exponent, uint32_t *workspace);

void __cgpu_digits_refill(struct digits *digits);

/// Whether every digit still to come is zero.
static inline bool digits_ended(const struct digits *digits) {
    return !digits->group && digits->integer_low >= digits->integer_high &&
           digits->fraction_low == digits->fraction_high;
}

static inline uint32_t digits_next(struct digits *digits) {
    enum { TOP_PLACE = DIGITS_GROUP_BASE / 10 };
    if (!digits->group_digits) __cgpu_digits_refill(digits);
    uint32_t digit = digits->group / TOP_PLACE;
    digits->group = digits->group % TOP_PLACE * 10;
    digits->group_digits--;
    return digit;
}
