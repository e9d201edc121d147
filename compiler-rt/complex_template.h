// Complex multiplication and division with the infinities of C's Annex G: a value with one infinite part is infinite,
// even when its other part is a NaN. complex.c includes this once for each width, after defining REAL, MAX_EXPONENT,
// MULTIPLY, DIVIDE, and NAME, which adds the width's suffix to a name.

static inline bool NAME(is_infinite)(REAL real, REAL imaginary) {
    return __builtin_isinf(real) || __builtin_isinf(imaginary);
}
static inline bool NAME(is_finite)(REAL real, REAL imaginary) {
    return __builtin_isfinite(real) && __builtin_isfinite(imaginary);
}

/// A part of an infinite value becomes 1 if it is infinite and 0 if not, which keeps the direction. Elsewhere a NaN
/// becomes 0.
static inline REAL NAME(direction)(REAL part, bool of_infinite) {
    if (!of_infinite && !__builtin_isnan(part)) return part;
    return NAME(__builtin_copysign)(__builtin_isinf(part) ? 1 : 0, part);
}

REAL _Complex MULTIPLY(REAL a, REAL b, REAL c, REAL d) {
    REAL real = a * c - b * d, imaginary = a * d + b * c;
    if (!__builtin_isnan(real) || !__builtin_isnan(imaginary)) return __builtin_complex(real, imaginary);
    bool left = NAME(is_infinite)(a, b), right = NAME(is_infinite)(c, d);
    bool overflowed = NAME(is_infinite)(a * c, b * d) || NAME(is_infinite)(a * d, b * c);
    if (!left && !right && !overflowed) return __builtin_complex(real, imaginary);
    a = NAME(direction)(a, left);
    b = NAME(direction)(b, left);
    c = NAME(direction)(c, right);
    d = NAME(direction)(d, right);
    return __builtin_complex(INFINITY * (a * c - b * d), INFINITY * (a * d + b * c));
}

/// The exponent of the larger part, or 0 when that is zero or not finite.
static inline int NAME(exponent_of)(REAL real, REAL imaginary) {
    REAL larger = NAME(fmax)(NAME(__builtin_fabs)(real), NAME(__builtin_fabs)(imaginary));
    return larger != 0 && __builtin_isfinite(larger) ? NAME(ilogb)(larger) : 0;
}

/// The textbook formula, on operands scaled so that nothing overflows or underflows before the result does.
static inline REAL _Complex NAME(scaled_quotient)(REAL a, REAL b, REAL c, REAL d) {
    enum { HEADROOM = 4 };
    int below = NAME(exponent_of)(c, d), above = NAME(exponent_of)(a, b);
    // Scaling down could lose the smaller part, so the dividend goes down no further than it must.
    if (above > 0) above = above > MAX_EXPONENT - HEADROOM ? HEADROOM : 0;
    a = NAME(scalbn)(a, -above);
    b = NAME(scalbn)(b, -above);
    c = NAME(scalbn)(c, -below);
    d = NAME(scalbn)(d, -below);
    REAL norm = c * c + d * d;
    return __builtin_complex(NAME(scalbn)((a * c + b * d) / norm, above - below),
                             NAME(scalbn)((b * c - a * d) / norm, above - below));
}

NOINLINE REAL _Complex DIVIDE(REAL a, REAL b, REAL c, REAL d) {
    REAL _Complex quotient = NAME(scaled_quotient)(a, b, c, d);
    if (!__builtin_isnan(__real__ quotient) || !__builtin_isnan(__imag__ quotient)) return quotient;
    if (c == 0 && d == 0) {
        REAL infinity = NAME(__builtin_copysign)(INFINITY, c);
        return __builtin_complex(infinity * a, infinity * b);
    }
    if (NAME(is_infinite)(a, b) && NAME(is_finite)(c, d)) {
        a = NAME(direction)(a, true);
        b = NAME(direction)(b, true);
        return __builtin_complex(INFINITY * (a * c + b * d), INFINITY * (b * c - a * d));
    }
    if (NAME(is_finite)(a, b) && NAME(is_infinite)(c, d)) {
        c = NAME(direction)(c, true);
        d = NAME(direction)(d, true);
        return __builtin_complex(NAME(__builtin_copysign)(0, a * c + b * d),
                                 NAME(__builtin_copysign)(0, b * c - a * d));
    }
    return quotient;
}

#undef REAL
#undef MAX_EXPONENT
#undef MULTIPLY
#undef DIVIDE
#undef NAME
