#include "device/numbers/digits.h"

#include "device/attributes.h"

enum { WORD_BITS = 32 };

/// Multiplies the integer part by 2^shift and adds `carry`, which is less than that. `shift` is at most 32.
static void shift_into_integer(struct digits *digits, int32_t shift, uint32_t carry) {
    for (int32_t i = 0; i < digits->integer_high || carry; i++) {
        if (i == digits->integer_high) digits->words[digits->integer_high++] = 0;
        uint64_t sum = (uint64_t)digits->words[i] << shift | carry;
        carry = (uint32_t)(sum / DIGITS_GROUP_BASE);
        digits->words[i] = (uint32_t)sum - carry * DIGITS_GROUP_BASE;
    }
}

static void load_integer(struct digits *digits, wide integer, int32_t zero_bits) {
    for (int32_t left = wide_length(integer) + zero_bits; left > 0;) {
        int32_t count = (left - 1) % WORD_BITS + 1;
        left -= count;
        int32_t position = left - zero_bits;
        wide chunk = position >= 0 ? wide_shift_right(integer, position) : wide_shift_left(integer, -position);
        shift_into_integer(digits, count, (uint32_t)chunk.low);
    }
    while (digits->integer_low < digits->integer_high && !digits->words[digits->integer_low]) digits->integer_low++;
}

static void trim_fraction(struct digits *digits) {
    while (digits->fraction_low < digits->fraction_high && !digits->words[digits->fraction_low]) digits->fraction_low++;
}

/// Stores fraction / 2^bits after the integer part, moved up so that the binary point falls between two words.
static void load_fraction(struct digits *digits, wide fraction, int32_t bits) {
    digits->fraction_low = digits->fraction_high = digits->integer_high;
    digits->point = digits->integer_high + (bits + WORD_BITS - 1) / WORD_BITS;
    for (uint32_t shift = -(uint32_t)bits % WORD_BITS; !wide_is_zero(fraction); shift = 0) {
        digits->words[digits->fraction_high++] = (uint32_t)fraction.low << shift;
        fraction = wide_shift_right(fraction, WORD_BITS - shift);
    }
    trim_fraction(digits);
}

/// Multiplies the fraction by 10^9, and returns the digits that cross the point.
static uint32_t next_fraction_group(struct digits *digits) {
    uint32_t carry = 0;
    for (int32_t i = digits->fraction_low; i < digits->fraction_high; i++) {
        uint64_t sum = (uint64_t)digits->words[i] * DIGITS_GROUP_BASE + carry;
        digits->words[i] = (uint32_t)sum;
        carry = (uint32_t)(sum >> WORD_BITS);
    }
    if (carry && digits->fraction_high < digits->point) {
        digits->words[digits->fraction_high++] = carry;
        carry = 0;
    }
    trim_fraction(digits);
    return carry;
}

NOINLINE void __cgpu_digits_refill(struct digits *digits) {
    digits->group = digits->integer_high ? digits->words[--digits->integer_high] : next_fraction_group(digits);
    digits->group_digits = DIGITS_PER_GROUP;
}

NOINLINE void __cgpu_digits_start(struct digits *digits, wide significand, int32_t exponent, uint32_t *workspace) {
    *digits = (struct digits){.words = workspace};
    if (wide_is_zero(significand)) return;
    int32_t fraction_bits = exponent < 0 ? -exponent : 0;
    load_integer(digits, wide_shift_right(significand, fraction_bits), exponent + fraction_bits);
    load_fraction(digits, wide_low_bits(significand, fraction_bits), fraction_bits);

    digits->exponent = (digits->integer_high + 1) * DIGITS_PER_GROUP - 1;
    for (; !digits->group; digits->exponent -= DIGITS_PER_GROUP) __cgpu_digits_refill(digits);
    for (; digits->group < DIGITS_GROUP_BASE / 10; digits->group *= 10) {
        digits->group_digits--;
        digits->exponent--;
    }
}
