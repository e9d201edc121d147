// gpu/half.h, and the conversions of _Float16 and __bf16, against IEEE 754's definitions in plain code.
#include "test/sweep/case.h"

#ifdef __CGPU__
// Only a processor with no instruction for them calls these, so the cases also call them by name.
float __extendhfsf2(_Float16), __extendbfsf2(__bf16);
double __extendhfdf2(_Float16);
_Float16 __truncsfhf2(float), __truncdfhf2(double);
__bf16 __truncsfbf2(float), __truncdfbf2(double);
#else
#include <math.h>

enum { SIGN = 0x8000 };

static const struct format {
    int fraction_bits, bias;
    uint16_t infinity;
} half = {10, 15, 0x7c00}, bfloat = {7, 127, 0x7f80};

/// The bits of infinity give the power of two after the largest value.
static double magnitude_of(struct format format, int bits) {
    int unit = 1 << format.fraction_bits, field = bits / unit, fraction = bits % unit;
    return ldexp(field ? unit + fraction : fraction, (field ? field : 1) - format.bias - format.fraction_bits);
}

static double widen(struct format format, uint16_t bits) {
    int rest = bits & ~SIGN;
    double magnitude = rest > format.infinity ? NAN : rest == format.infinity ? INFINITY : magnitude_of(format, rest);
    return bits & SIGN ? -magnitude : magnitude;
}

/// Searches for the neighbor below, and takes the nearer of it and the next.
static uint16_t narrow(struct format format, double value) {
    if (isnan(value)) return UINT16_MAX;
    int bits = 0;
    for (int step = SIGN / 2; step; step /= 2)
        if (bits + step < format.infinity && magnitude_of(format, bits + step) <= fabs(value)) bits += step;
    double halfway = (magnitude_of(format, bits) + magnitude_of(format, bits + 1)) / 2;
    bits += fabs(value) > halfway || (fabs(value) == halfway && bits % 2);
    return (uint16_t)(signbit(value) ? bits | SIGN : bits);
}

static gpu_half to_half(double value) { return (gpu_half){narrow(half, value)}; }
static gpu_bfloat16 to_bfloat(double value) { return (gpu_bfloat16){narrow(bfloat, value)}; }

/// A point where rounding to one of the formats changes.
static double draw_tie(struct draw *draw) {
    struct format format = choose(draw, 2) ? half : bfloat;
    int last = format.infinity - 1, bits = choose(draw, 16) ? (int)choose(draw, last) : choose(draw, 2) ? last : 0;
    return (magnitude_of(format, bits) + magnitude_of(format, bits + 1)) / (choose(draw, 2) ? 2 : -2);
}

#define DEFINE_TIES(name, T, others, next)               \
    static void name(struct draw *draw) {                \
        if (draw->is_special || choose(draw, 4) == 0) {  \
            others(draw);                                \
            return;                                      \
        }                                                \
        T tie = (T)draw_tie(draw);                       \
        GIVE(draw, next(tie, tie * (T)choose(draw, 3))); \
    }
DEFINE_TIES(float_ties, float, floats, nextafterf)
DEFINE_TIES(double_ties, double, doubles, nextafter)
#endif

#define F IN(0, float)
#define D IN(0, double)
#define AS_HALF widen(half, IN(0, uint16_t))
#define AS_BFLOAT widen(bfloat, IN(0, uint16_t))

CASE(gpu_half_from_float, FROM(float_ties)) { EXPECT(gpu_half_from_float(F), to_half(F)); }
CASE(gpu_half_from_double, FROM(double_ties)) { EXPECT(gpu_half_from_double(D), to_half(D)); }
CASE(gpu_half_to_float, FROM(encodings16)) { EXPECT(gpu_half_to_float(IN(0, gpu_half)), (float)AS_HALF); }
CASE(gpu_bfloat16_from_float, FROM(float_ties)) { EXPECT(gpu_bfloat16_from_float(F), to_bfloat(F)); }
CASE(gpu_bfloat16_from_double, FROM(double_ties)) { EXPECT(gpu_bfloat16_from_double(D), to_bfloat(D)); }
CASE(gpu_bfloat16_to_float, FROM(encodings16)) { EXPECT(gpu_bfloat16_to_float(IN(0, gpu_bfloat16)), (float)AS_BFLOAT); }

#define CONVERSION(name, inputs, T, value, reference) \
    CASE(name, FROM(inputs)) {                        \
        EXPECT((T)(value), reference);                \
        EXPECT(__##name(value), reference);           \
    }
CONVERSION(extendhfsf2, encodings16, float, IN(0, _Float16), (float)AS_HALF)
CONVERSION(extendhfdf2, encodings16, double, IN(0, _Float16), AS_HALF)
CONVERSION(extendbfsf2, encodings16, float, IN(0, __bf16), (float)AS_BFLOAT)
CONVERSION(truncsfhf2, float_ties, _Float16, F, to_half(F))
CONVERSION(truncdfhf2, double_ties, _Float16, D, to_half(D))
CONVERSION(truncsfbf2, float_ties, __bf16, F, to_bfloat(F))
CONVERSION(truncdfbf2, double_ties, __bf16, D, to_bfloat(D))
