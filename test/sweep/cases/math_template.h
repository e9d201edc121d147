// <math.h> and <complex.h> in one width. Each width is a module of its own, so that a function has one caller there
// and is inlined as in a small kernel. The includer defines REAL, its generator REALS, the suffix of its functions
// as SUFFIX and HOST_SUFFIX, and MAKE_COMPLEX.
#include "test/sweep/case.h"

#include <complex.h>
#include <limits.h>
#include <math.h>

#define CALL(name) PASTE(name, DEVICE_OR_HOST(SUFFIX, HOST_SUFFIX))
#define MATH_CASE(name, ...) CASE(PASTE(name, SUFFIX), __VA_ARGS__, .may_flush = true)
#define PAIRS REALS, PASTE(nearby_, REALS)
#define X IN(0, REAL)
#define Y IN(1, REAL)
#define Z IN(2, REAL)
#define W IN(3, REAL)

#ifndef __CGPU__
/// Most pairs drawn apart would overflow or give a NaN.
static void powers(struct draw *draw) {
    REALS(draw);
    if (draw->is_special || choose(draw, 4) == 0) {
        REALS(draw);
        return;
    }
    REAL *base = &VALUE(draw->input, 0, REAL);
    double reach = sizeof(REAL) == sizeof(float) ? 152 : 1078;
    double exponent = random_between(draw->seed, -reach, reach) / log2(fabs(*base));
    GIVE(draw, (REAL)(*base < 0 ? rint(exponent) : exponent));
}

/// Often one that cancels the product of the two before.
static void addends(struct draw *draw) {
    if (draw->is_special || choose(draw, 2))
        REALS(draw);
    else
        GIVE(draw, -VALUE(draw->input, 0, REAL) * VALUE(draw->input, 1, REAL));
}

static long to_long(double whole) { return fabs(whole) < 0x1p63 ? (long)whole : LONG_MIN; }

/// glibc keeps three bits of the quotient, and cgpu 31.
static int low_quotient(REAL x, REAL y) {
    if (isnan(remainder(x, y)) || isinf(y)) return 0;
    long double reduced = fmodl(x, 0x1p31L * y);
    return (int)(llrintl((reduced - remainderl(reduced, y)) / y) % (1LL << 31));
}

#define BY_WIDTH(name) (sizeof(REAL) == sizeof(float) ? FLT_##name : DBL_##name)

static bool is_tiny(long double value) { return value != 0 && fabsl(value) < BY_WIDTH(MIN); }

static bool product_underflows(const struct record *in) {
    long double a = X, b = Y;
    return is_tiny(a * Z) || is_tiny(a * W) || is_tiny(b * Z) || is_tiny(b * W);
}

static long double larger_part(REAL real, REAL imaginary) {
    REAL larger = fmax(fabs(real), fabs(imaginary));
    return isfinite(larger) && larger != 0 ? larger : 1;
}

/// Division brings the divisor near 1, and a small dividend too, before it multiplies their parts.
static bool quotient_underflows(const struct record *in) {
    enum { MARGIN = 32 };
    long double above = MARGIN * fminl(larger_part(X, Y), 1), below = larger_part(Z, W);
    const long double dividend[] = {X / above, Y / above, 1}, divisor[] = {Z / below, W / below, 1};
    for (int i = 0; i < 9; i++)
        if (is_tiny(dividend[i / 3] * divisor[i % 3])) return true;
    return false;
}

/// A negative power is the reciprocal of the positive one.
static bool power_underflows(const struct record *in) { return is_tiny(powl(X, fabsl(IN(1, int)))); }

/// Within three epsilons of the true quotient's modulus. With an infinity, a NaN or a zero divisor, Annex G decides.
static bool is_close_quotient(const struct record *in, const struct record *out) {
    quad epsilon = BY_WIDTH(EPSILON), least = BY_WIDTH(TRUE_MIN), largest = BY_WIDTH(MAX);
    quad a = X, b = Y, c = Z, d = W, norm = c * c + d * d;
    REAL complex got = VALUE(out, 0, const REAL complex);
    if (!isfinite(X) || !isfinite(Y) || !isfinite(Z) || !isfinite(W) || norm == 0) {
        long double complex wide =
            __builtin_complex((long double)a, (long double)b) / __builtin_complex((long double)c, (long double)d);
        return fpclassify(cabsl(wide)) == fpclassify(cabsl(got));
    }
    quad real = (a * c + b * d) / norm, imaginary = (b * c - a * d) / norm;
    quad square = real * real + imaginary * imaginary;
    if (isinf(cabs(got))) return square > largest * largest / 2;
    real -= creal(got);
    imaginary -= cimag(got);
    return real * real + imaginary * imaginary <= 9 * epsilon * epsilon * square + least * least;
}
#endif

// clang-format off
#define MEASURED(name) MATH_CASE(name, FROM(REALS), .measured_as = {#name}) { PUT(CALL(name)(X)); }
MEASURED(sin) MEASURED(cos) MEASURED(tan) MEASURED(asin) MEASURED(acos) MEASURED(atan)
MEASURED(sinh) MEASURED(cosh) MEASURED(tanh) MEASURED(asinh) MEASURED(acosh) MEASURED(atanh)
MEASURED(exp) MEASURED(exp2) MEASURED(exp10) MEASURED(expm1)
MEASURED(log) MEASURED(log2) MEASURED(log10) MEASURED(log1p)
MEASURED(cbrt) MEASURED(erf) MEASURED(erfc) MEASURED(lgamma) MEASURED(tgamma)

// The host's C library may lack these, and MPFR is their reference anyway.
#define MEASURED_ONLY(name) MATH_CASE(name, FROM(REALS), .measured_as = {#name}) { EXPECT(CALL(name)(X), (REAL)NAN); }
MEASURED_ONLY(sinpi) MEASURED_ONLY(cospi) MEASURED_ONLY(rsqrt)

#define EXACT(name) MATH_CASE(name, FROM(REALS)) { PUT(CALL(name)(X)); }
EXACT(sqrt) EXACT(ceil) EXACT(floor) EXACT(trunc) EXACT(round) EXACT(rint) EXACT(nearbyint) EXACT(logb) EXACT(fabs)

#define MEASURED_PAIR(name, ...) MATH_CASE(name, FROM(__VA_ARGS__), .measured_as = {#name}) { PUT(CALL(name)(X, Y)); }
MEASURED_PAIR(pow, powers) MEASURED_PAIR(atan2, PAIRS) MEASURED_PAIR(hypot, PAIRS)
MEASURED_PAIR(fmin, PAIRS) MEASURED_PAIR(fmax, PAIRS) MEASURED_PAIR(remainder, PAIRS)

#define EXACT_PAIR(name) MATH_CASE(name, FROM(PAIRS)) { PUT(CALL(name)(X, Y)); }
EXACT_PAIR(fmod) EXACT_PAIR(fdim) EXACT_PAIR(copysign) EXACT_PAIR(nextafter)

#define TO_INTEGER(name, rounding) MATH_CASE(name, FROM(REALS)) { EXPECT(CALL(name)(X), to_long(rounding(X))); }
TO_INTEGER(lrint, rint) TO_INTEGER(llrint, rint) TO_INTEGER(lround, round) TO_INTEGER(llround, round)

#define SCALING(name, T) MATH_CASE(name, FROM(REALS, exponents)) { PUT(CALL(name)(X, IN(1, T))); }
SCALING(ldexp, int) SCALING(scalbn, int) SCALING(scalbln, long)

MATH_CASE(fma, FROM(REALS, REALS, addends)) { PUT(CALL(fma)(X, Y, Z)); }
// clang-format on

MATH_CASE(nexttoward, FROM(REALS, doubles)) { PUT(CALL(nexttoward)(X, IN(1, LONG_DOUBLE))); }
MATH_CASE(ilogb, FROM(REALS)) { EXPECT(CALL(ilogb)(X), X == 0 || isnan(X) ? INT_MIN : ilogb(X)); }
MATH_CASE(nan, FROM(integers)) { PUT(CALL(nan)(IN(0, int) % 2 ? "" : "0x12")); }

MATH_CASE(sincos, FROM(REALS), .measured_as = {"sin", "cos"}) {
    REAL sine, cosine;
    CALL(sincos)(X, &sine, &cosine);
    PUT(sine);
    PUT(cosine);
}

MATH_CASE(frexp, FROM(REALS)) {
    int exponent;
    PUT(CALL(frexp)(X, &exponent));
    PUT(exponent);
}

MATH_CASE(modf, FROM(REALS)) {
    REAL whole;
    PUT(CALL(modf)(X, &whole));
    PUT(whole);
}

MATH_CASE(remquo, FROM(PAIRS)) {
    int quotient;
    PUT(CALL(remquo)(X, Y, &quotient));
    EXPECT(quotient, low_quotient(X, Y));
}

MATH_CASE(classify_, FROM(REALS)) {
    PUT(fpclassify(X));
    PUT(isfinite(X) != 0);
    PUT(isinf(X) != 0);
    PUT(isnan(X) != 0);
    PUT(isnormal(X) != 0);
    PUT(signbit(X) != 0);
}

MATH_CASE(compare_, FROM(PAIRS)) {
    PUT(isgreater(X, Y));
    PUT(isgreaterequal(X, Y));
    PUT(isless(X, Y));
    PUT(islessequal(X, Y));
    PUT(islessgreater(X, Y));
    PUT(isunordered(X, Y));
}

#define COMPLEX(real, imaginary) DEVICE_OR_HOST(MAKE_COMPLEX, __builtin_complex)(real, imaginary)

#define COMPLEX_PART(name)                          \
    MATH_CASE(name, FROM(REALS, REALS)) {           \
        PUT(CALL(name)(COMPLEX(X, Y)));             \
        PUT(BY_ADDRESS(CALL(name))(COMPLEX(X, Y))); \
    }
COMPLEX_PART(creal)
COMPLEX_PART(cimag)
COMPLEX_PART(conj)

MATH_CASE(cproj, FROM(REALS, REALS)) { PUT(CALL(cproj)(COMPLEX(X, Y))); }
MATH_CASE(cabs, FROM(PAIRS), .measured_as = {"hypot"}) { PUT(CALL(cabs)(COMPLEX(X, Y))); }
MATH_CASE(carg, FROM(PAIRS), .measured_as = {"atan2"}) { PUT(CALL(carg)(COMPLEX(Y, X))); }

// The operators that reach compiler-rt

MATH_CASE(complex_multiply_, FROM(PAIRS, PAIRS), .underflows = product_underflows) {
    PUT(COMPLEX(X, Y) * COMPLEX(Z, W));
}
MATH_CASE(complex_divide_, FROM(PAIRS, PAIRS), .is_close = is_close_quotient, .underflows = quotient_underflows) {
    PUT(COMPLEX(X, Y) / COMPLEX(Z, W));
}

ON_DEVICE(float __powisf2(float, int); double __powidf2(double, int);)

MATH_CASE(powi, FROM(REALS, exponents), .underflows = power_underflows) {
    PUT(CALL(__builtin_powi)(X, IN(1, int)));
    EXPECT((REAL) _Generic(X, float: __powisf2, default: __powidf2)(X, IN(1, int)),
           CALL(__builtin_powi)(X, IN(1, int)));
}
