// The rare operands of refined.c: zeros, infinities, NaNs, and numbers near the ends of the range, which are scaled to
// its middle. Drivers inline this at every division and root, so it is short and has no loop.
//
// refined.c includes it once for each width, with BITS, FRACTION_BITS, and NAME(name), which adds the width to a name.
#define WIDTH (8 * (int)sizeof(BITS))
#define UNIT ((BITS)1 << FRACTION_BITS)
#define SIGN ((BITS)1 << (WIDTH - 1))
#define INFINITE (SIGN - UNIT)
#define QUIET_NAN (INFINITE | UNIT / 2)
#define BIAS ((int)(INFINITE / UNIT / 2))

HELPER bool NAME(is_special)(BITS bits) { return bits - 1 >= INFINITE - 1; }

/// The field of the exponent, which for a subnormal goes under 1. Leaves only the fraction in `bits`.
HELPER int NAME(take_field)(BITS *bits) {
    int shift = __builtin_clzll(*bits) - __builtin_clzll(UNIT);
    if (shift < 0) shift = 0;
    int field = (int)((*bits << shift) / UNIT) - shift;
    *bits = (*bits << shift) % UNIT;
    return field;
}

/// Rounds again a quotient that is too small to be normal. `excess` is the sign of what the first rounding added.
HELPER BITS NAME(denormalize)(BITS quotient, int field, int excess) {
    BITS quarters = (quotient % UNIT + UNIT) * 4 - (BITS)excess;
    int lost = 2 + (field < -FRACTION_BITS - 2 ? FRACTION_BITS + 3 : 1 - field);
    return (quarters + ((BITS)1 << (lost - 1)) - 1 + (quarters >> lost & 1)) >> lost;
}

HELPER BITS NAME(extreme_quotient)(BITS x, BITS y) {
    BITS sign = (x ^ y) & SIGN;
    x %= SIGN;
    y %= SIGN;
    if (NAME(is_special)(x) || NAME(is_special)(y))
        return x > INFINITE || y > INFINITE || x == y ? QUIET_NAN : sign | (x > y ? INFINITE : 0);
    int scale = NAME(take_field)(&x) - NAME(take_field)(&y);
    x += BIAS * UNIT;
    y += BIAS * UNIT;
    BITS quotient = NAME(quotient)(x, y);
    int field = (int)(quotient / UNIT) + scale;
    if (field < 1) return sign | NAME(denormalize)(quotient, field, NAME(compare_product)(quotient, y, x));
    return sign | (field > 2 * BIAS ? INFINITE : quotient + (BITS)scale * UNIT);
}

/// Of the finite, only tiny numbers come here.
HELPER BITS NAME(extreme_root)(BITS x) {
    if (NAME(is_special)(x)) return x % SIGN == 0 || x == INFINITE ? x : QUIET_NAN;
    int field = NAME(take_field)(&x);
    return NAME(root)(x + (BITS)(field + BIAS / 2 * 2) * UNIT) - BIAS / 2 * UNIT;
}

#undef WIDTH
#undef UNIT
#undef SIGN
#undef INFINITE
#undef QUIET_NAN
#undef BIAS
#undef BITS
#undef FRACTION_BITS
#undef NAME
