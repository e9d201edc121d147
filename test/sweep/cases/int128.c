// The operators on __int128, against libgcc. Each case also calls compiler-rt's function by name, since some back ends
// expand the operator themselves.
#include "test/sweep/case.h"

#ifdef __CGPU__
int128 __multi3(int128, int128), __muloti4(int128, int128, int *), __divti3(int128, int128), __modti3(int128, int128);
uint128 __udivti3(uint128, uint128), __umodti3(uint128, uint128);
int128 __fixsfti(float), __fixdfti(double);
uint128 __fixunssfti(float), __fixunsdfti(double);
float __floattisf(int128), __floatuntisf(uint128);
double __floattidf(int128), __floatuntidf(uint128);
#else
/// Neither zero, nor -1 under the least integer.
static void divisors(struct draw *draw) {
    integers(draw);
    uint128 *values = draw->input->values;
    if (values[1] == 0 || (values[1] == ~(uint128)0 && values[0] == (uint128)1 << 127)) values[1] = 3;
}

/// Often halfway between two floats or two doubles, or beside that.
static void integer_ties(struct draw *draw) {
    if (draw->is_special || choose(draw, 2)) {
        integers(draw);
        return;
    }
    int digits = 1 + (choose(draw, 2) ? FLT_MANT_DIG : DBL_MANT_DIG);
    uint128 tie = random_next(draw->seed) >> (64 - digits) | 1;
    tie <<= choose(draw, 129 - digits);
    GIVE(draw, tie + choose(draw, 3) - 1);
}
#endif

#define A IN(0, int128)
#define B IN(1, int128)

CASE(multi3, FROM(integers, integers)) {
    PUT((uint128)A * B);
    EXPECT(__multi3(A, B), (uint128)A * B);
}

CASE(muloti4, FROM(integers, integers)) {
    int128 product;
    bool overflowed = __builtin_mul_overflow(A, B, &product);
    UNUSED int flag;
    PUT(product);
    PUT(overflowed);
    EXPECT(__muloti4(A, B, &flag), product);
    EXPECT(flag, overflowed);
}

#define DIVISION(name, T, operator)                                       \
    CASE(name, FROM(integers, divisors)) {                                \
        PUT(IN(0, T) operator IN(1, T));                                  \
        EXPECT(__##name(IN(0, T), IN(1, T)), IN(0, T) operator IN(1, T)); \
    }
DIVISION(divti3, int128, /)
DIVISION(modti3, int128, %)
DIVISION(udivti3, uint128, /)
DIVISION(umodti3, uint128, %)

#define TO_REAL(name, From, To)                         \
    CASE(name, FROM(integer_ties)) {                    \
        PUT((To)IN(0, From));                           \
        EXPECT(__##name(IN(0, From)), (To)IN(0, From)); \
    }
TO_REAL(floattisf, int128, float)
TO_REAL(floattidf, int128, double)
TO_REAL(floatuntisf, uint128, float)
TO_REAL(floatuntidf, uint128, double)

// C leaves a conversion undefined unless the result fits.
#define TO_INTEGER(name, From, To, above, below)                                       \
    CASE(name, FROM(From##s)) {                                                        \
        From value = IN(0, From) > (above) && IN(0, From) < (below) ? IN(0, From) : 0; \
        PUT((To)value);                                                                \
        EXPECT(__##name(value), (To)value);                                            \
    }
TO_INTEGER(fixsfti, float, int128, -0x1.000002p127f, 0x1p127f)
TO_INTEGER(fixdfti, double, int128, -0x1.0000000000001p127, 0x1p127)
TO_INTEGER(fixunssfti, float, uint128, -1, __builtin_inff())
TO_INTEGER(fixunsdfti, double, uint128, -1, 0x1p128)
