#include "samples.h"

#include <math.h>
#include <string.h>

#include "test/support/random.h"

double sample_encoding(real_width width, uint64_t *state) {
    union {
        uint64_t bits;
        float in_float;
        double in_double;
    } encoding = {random_next(state)};
    double value = width == FLOAT ? encoding.in_float : encoding.in_double;
    return isnan(value) ? NAN : value;
}

/// A number of either sign whose exponent is from `least` to `most`.
static double with_exponent(int least, int most, uint64_t *state) {
    double significand = random_between(state, 1, 2);
    int exponent = least + (int)random_below(state, (uint64_t)most - least + 1);
    return ldexp(random_below(state, 2) ? significand : -significand, exponent);
}

static double beside(real_width width, double landmark, uint64_t *state) {
    if (random_below(state, 4) == 0) return landmark;
    return landmark * (1 + with_exponent(-precision_of(width), -3, state));
}

static double multiple_of(double step, double reach, uint64_t *state) {
    double limit = pow(reach + 2, random_between(state, 0, 1));
    return step * rint(random_between(state, -limit, limit) / step);
}

static double unrounded_sample(real_width width, double reach, uint64_t *state) {
    int precision = precision_of(width), max_exponent = max_exponent_of(width);
    switch (random_below(state, 16)) {
    case 0:
    case 1: return sample_encoding(width, state);
    case 2:
    case 3: return with_exponent(-precision - 8, precision + 8, state);
    case 4: return with_exponent(-max_exponent - precision, -max_exponent + precision, state);
    case 5: return beside(width, multiple_of(0.25, reach, state), state);
    case 6: return beside(width, multiple_of(M_LN2 / 2, reach, state), state);
    case 7: return beside(width, multiple_of(M_PI_2, reach, state), state);
    case 8: return beside(width, exp2(rint(random_between(state, -4, 4)) / 2), state);
    case 9:
    case 10:
    case 11: return 2 * sin(random_between(state, -1, 1)) / sin(1); // The sine fills the low bits of small values.
    default: return reach * random_between(state, -1, 1);
    }
}

double sample_value(real_width width, double reach, uint64_t *state) {
    return round_to(width, unrounded_sample(width, reach, state));
}

/// Most pairs drawn apart would give pow an overflow or a NaN, and the others one argument that dwarfs the second.
static arguments related_arguments(const math_function *function, real_width width, double x, uint64_t *state) {
    if (strcmp(function->name, "pow") != 0) return (arguments){x, round_to(width, x * with_exponent(-4, 3, state))};
    double reach = max_exponent_of(width) + precision_of(width) + 2;
    double y = round_to(width, random_between(state, -reach, reach) / log2(fabs(x)));
    return random_below(state, 4) ? (arguments){fabs(x), y} : (arguments){x, rint(y)};
}

arguments sample_arguments(const math_function *function, real_width width, uint64_t *state) {
    double x = sample_value(width, function->reach[width], state);
    if (function->unary.exact) return (arguments){x, 0};
    if (random_below(state, 2)) return related_arguments(function, width, x, state);
    return (arguments){x, sample_value(width, function->reach[width], state)};
}

double special_value(real_width width, int index) {
    int precision = precision_of(width), max_exponent = max_exponent_of(width);
    double least_normal = ldexp(1, 1 - max_exponent), whole = ldexp(1, precision - 1);
    // The last is the hardest to reduce: it is within 2^-29, or 2^-60, of a multiple of pi/2.
    const double centers[] = {0,
                              INFINITY,
                              NAN,
                              least_normal,
                              ldexp(1, max_exponent),
                              whole,
                              2 * whole,
                              0x1p31,
                              0x1p63,
                              0.5,
                              1,
                              1.5,
                              2,
                              2.5,
                              3,
                              10,
                              M_PI,
                              width == FLOAT ? ldexp(16367173, 72) : ldexp(6381956970095103, 797)};
    enum { VARIANTS = 6 };
    _Static_assert(sizeof centers / sizeof centers[0] * VARIANTS == SPECIAL_VALUE_COUNT, "each center has six values");
    double value = round_to(width, centers[index / VARIANTS]);
    float toward = index % 3 == 1 ? 0 : INFINITY;
    if (index % 3) value = width == FLOAT ? nextafterf((float)value, toward) : nextafter(value, toward);
    return index % 2 ? -value : value;
}
