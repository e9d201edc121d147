// C99's real functions for kernels. Each gives the same bits on every backend; docs/accuracy.md has their error bounds.
// Special values follow C's Annex F. Rounding is always to nearest, and no call sets errno or an exception flag.
// Under -ffast-math, most float functions use the hardware's approximations instead.
// The float forms use no double arithmetic, and long double is the same as double.
#pragma once

typedef float float_t;
typedef double double_t;

#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#define HUGE_VALL __builtin_huge_vall()
// <float.h> defines these two as well from C23 on.
#ifndef INFINITY
#define INFINITY (__builtin_inff())
#endif
#ifndef NAN
#define NAN (__builtin_nanf(""))
#endif

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4

#define FP_ILOGB0 (-__INT_MAX__ - 1)
#define FP_ILOGBNAN (-__INT_MAX__ - 1)

// One module serves every device, so these speak for most. docs/spirv.md names the GPUs on which fmaf is slow.
#define FP_FAST_FMA 1
#define FP_FAST_FMAF 1
#define FP_FAST_FMAL 1

#define MATH_ERRNO 1
#define MATH_ERREXCEPT 2
#define math_errhandling 0

#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.434294481903251827651
#define M_LN2 0.693147180559945309417
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.785398163397448309616
#define M_1_PI 0.318309886183790671538
#define M_2_PI 0.636619772367581343076
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.707106781186547524401

#define fpclassify(x) __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x)
#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf(x)
#define isnan(x) __builtin_isnan(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)
#define isgreater(x, y) __builtin_isgreater(x, y)
#define isgreaterequal(x, y) __builtin_isgreaterequal(x, y)
#define isless(x, y) __builtin_isless(x, y)
#define islessequal(x, y) __builtin_islessequal(x, y)
#define islessgreater(x, y) __builtin_islessgreater(x, y)
#define isunordered(x, y) __builtin_isunordered(x, y)

/// Trigonometry, in radians, accurate for every finite argument.
double sin(double x);
float sinf(float x);
long double sinl(long double x);
double cos(double x);
float cosf(float x);
long double cosl(long double x);
double tan(double x);
float tanf(float x);
long double tanl(long double x);
double asin(double x);
float asinf(float x);
long double asinl(long double x);
double acos(double x);
float acosf(float x);
long double acosl(long double x);
double atan(double x);
float atanf(float x);
long double atanl(long double x);
double atan2(double y, double x);
float atan2f(float y, float x);
long double atan2l(long double y, long double x);

/// Stores the bits of `sin(x)` and `cos(x)`, for about the cost of one.
void sincos(double x, double *sine, double *cosine);
void sincosf(float x, float *sine, float *cosine);
void sincosl(long double x, long double *sine, long double *cosine);

/// Hyperbolic functions.
double sinh(double x);
float sinhf(float x);
long double sinhl(long double x);
double cosh(double x);
float coshf(float x);
long double coshl(long double x);
double tanh(double x);
float tanhf(float x);
long double tanhl(long double x);
double asinh(double x);
float asinhf(float x);
long double asinhl(long double x);
double acosh(double x);
float acoshf(float x);
long double acoshl(long double x);
double atanh(double x);
float atanhf(float x);
long double atanhl(long double x);

/// Exponentials and logarithms.
double exp(double x);
float expf(float x);
long double expl(long double x);
double exp2(double x);
float exp2f(float x);
long double exp2l(long double x);
double exp10(double x);
float exp10f(float x);
long double exp10l(long double x);
double expm1(double x);
float expm1f(float x);
long double expm1l(long double x);
double log(double x);
float logf(float x);
long double logl(long double x);
double log2(double x);
float log2f(float x);
long double log2l(long double x);
double log10(double x);
float log10f(float x);
long double log10l(long double x);
double log1p(double x);
float log1pf(float x);
long double log1pl(long double x);

/// Powers and roots.
double pow(double x, double y);
float powf(float x, float y);
long double powl(long double x, long double y);
double sqrt(double x);
float sqrtf(float x);
long double sqrtl(long double x);
double cbrt(double x);
float cbrtf(float x);
long double cbrtl(long double x);
double hypot(double x, double y);
float hypotf(float x, float y);
long double hypotl(long double x, long double y);

/// Error and gamma functions. There is no `signgam`.
double erf(double x);
float erff(float x);
long double erfl(long double x);
double erfc(double x);
float erfcf(float x);
long double erfcl(long double x);
double lgamma(double x);
float lgammaf(float x);
long double lgammal(long double x);
double tgamma(double x);
float tgammaf(float x);
long double tgammal(long double x);

/// Rounding to a whole number. `rint` and `nearbyint` round ties to even, `round` away from zero.
double ceil(double x);
float ceilf(float x);
long double ceill(long double x);
double floor(double x);
float floorf(float x);
long double floorl(long double x);
double trunc(double x);
float truncf(float x);
long double truncl(long double x);
double round(double x);
float roundf(float x);
long double roundl(long double x);
double rint(double x);
float rintf(float x);
long double rintl(long double x);
double nearbyint(double x);
float nearbyintf(float x);
long double nearbyintl(long double x);

/// Rounding to an integer type. A NaN, or a result that does not fit, gives the type's minimum.
long lrint(double x);
long lrintf(float x);
long lrintl(long double x);
long lround(double x);
long lroundf(float x);
long lroundl(long double x);
long long llrint(double x);
long long llrintf(float x);
long long llrintl(long double x);
long long llround(double x);
long long llroundf(float x);
long long llroundl(long double x);

/// Exact remainders. `remquo` stores the quotient's sign and its low 31 bits, or 0 when the result is a NaN.
double fmod(double x, double y);
float fmodf(float x, float y);
long double fmodl(long double x, long double y);
double remainder(double x, double y);
float remainderf(float x, float y);
long double remainderl(long double x, long double y);
double remquo(double x, double y, int *quotient);
float remquof(float x, float y, int *quotient);
long double remquol(long double x, long double y, int *quotient);

/// Taking numbers apart and putting them together. `frexp` stores 0 for an infinity or a NaN.
double frexp(double x, int *exponent);
float frexpf(float x, int *exponent);
long double frexpl(long double x, int *exponent);
double ldexp(double x, int exponent);
float ldexpf(float x, int exponent);
long double ldexpl(long double x, int exponent);
double scalbn(double x, int exponent);
float scalbnf(float x, int exponent);
long double scalbnl(long double x, int exponent);
double scalbln(double x, long exponent);
float scalblnf(float x, long exponent);
long double scalblnl(long double x, long exponent);
int ilogb(double x);
int ilogbf(float x);
int ilogbl(long double x);
double logb(double x);
float logbf(float x);
long double logbl(long double x);
double modf(double x, double *whole);
float modff(float x, float *whole);
long double modfl(long double x, long double *whole);
double fabs(double x);
float fabsf(float x);
long double fabsl(long double x);
double copysign(double magnitude, double sign);
float copysignf(float magnitude, float sign);
long double copysignl(long double magnitude, long double sign);
double nextafter(double x, double toward);
float nextafterf(float x, float toward);
long double nextafterl(long double x, long double toward);
double nexttoward(double x, long double toward);
float nexttowardf(float x, long double toward);
long double nexttowardl(long double x, long double toward);

/// A quiet NaN. `tag` is ignored.
double nan(const char *tag);
float nanf(const char *tag);
long double nanl(const char *tag);

/// The larger and the smaller argument. A number wins over a NaN, and -0 is less than +0.
double fmax(double x, double y);
float fmaxf(float x, float y);
long double fmaxl(long double x, long double y);
double fmin(double x, double y);
float fminf(float x, float y);
long double fminl(long double x, long double y);

/// `x - y` if that is positive, else +0.
double fdim(double x, double y);
float fdimf(float x, float y);
long double fdiml(long double x, long double y);

/// `x * y + z`, rounded once.
double fma(double x, double y, double z);
float fmaf(float x, float y, float z);
long double fmal(long double x, long double y, long double z);

// From C23. A source that has something else by one of these names keeps it: cgpu-cc then leaves that function out.

/// `sin(pi * x)` and `cos(pi * x)`, without the product's rounding.
#if !defined(sinpi) && !defined(__CGPU_OWN_sinpi)
double sinpi(double x);
#endif
#if !defined(sinpif) && !defined(__CGPU_OWN_sinpif)
float sinpif(float x);
#endif
#if !defined(sinpil) && !defined(__CGPU_OWN_sinpil)
long double sinpil(long double x);
#endif
#if !defined(cospi) && !defined(__CGPU_OWN_cospi)
double cospi(double x);
#endif
#if !defined(cospif) && !defined(__CGPU_OWN_cospif)
float cospif(float x);
#endif
#if !defined(cospil) && !defined(__CGPU_OWN_cospil)
long double cospil(long double x);
#endif

/// `1 / sqrt(x)`.
#if !defined(rsqrt) && !defined(__CGPU_OWN_rsqrt)
double rsqrt(double x);
#endif
#if !defined(rsqrtf) && !defined(__CGPU_OWN_rsqrtf)
float rsqrtf(float x);
#endif
#if !defined(rsqrtl) && !defined(__CGPU_OWN_rsqrtl)
long double rsqrtl(long double x);
#endif

/// `lgamma`, which also stores the sign of the gamma function: 1 or -1.
#if !defined(lgamma_r) && !defined(__CGPU_OWN_lgamma_r)
double lgamma_r(double x, int *sign);
#endif
#if !defined(lgammaf_r) && !defined(__CGPU_OWN_lgammaf_r)
float lgammaf_r(float x, int *sign);
#endif
#if !defined(lgammal_r) && !defined(__CGPU_OWN_lgammal_r)
long double lgammal_r(long double x, int *sign);
#endif

/// Bessel functions of the first and second kinds, of orders 0, 1 and `n`.
#if !defined(j0) && !defined(__CGPU_OWN_j0)
double j0(double x);
#endif
#if !defined(j0f) && !defined(__CGPU_OWN_j0f)
float j0f(float x);
#endif
#if !defined(j0l) && !defined(__CGPU_OWN_j0l)
long double j0l(long double x);
#endif
#if !defined(j1) && !defined(__CGPU_OWN_j1)
double j1(double x);
#endif
#if !defined(j1f) && !defined(__CGPU_OWN_j1f)
float j1f(float x);
#endif
#if !defined(j1l) && !defined(__CGPU_OWN_j1l)
long double j1l(long double x);
#endif
#if !defined(jn) && !defined(__CGPU_OWN_jn)
double jn(int n, double x);
#endif
#if !defined(jnf) && !defined(__CGPU_OWN_jnf)
float jnf(int n, float x);
#endif
#if !defined(jnl) && !defined(__CGPU_OWN_jnl)
long double jnl(int n, long double x);
#endif
#if !defined(y0) && !defined(__CGPU_OWN_y0)
double y0(double x);
#endif
#if !defined(y0f) && !defined(__CGPU_OWN_y0f)
float y0f(float x);
#endif
#if !defined(y0l) && !defined(__CGPU_OWN_y0l)
long double y0l(long double x);
#endif
#if !defined(y1) && !defined(__CGPU_OWN_y1)
double y1(double x);
#endif
#if !defined(y1f) && !defined(__CGPU_OWN_y1f)
float y1f(float x);
#endif
#if !defined(y1l) && !defined(__CGPU_OWN_y1l)
long double y1l(long double x);
#endif
#if !defined(yn) && !defined(__CGPU_OWN_yn)
double yn(int n, double x);
#endif
#if !defined(ynf) && !defined(__CGPU_OWN_ynf)
float ynf(int n, float x);
#endif
#if !defined(ynl) && !defined(__CGPU_OWN_ynl)
long double ynl(int n, long double x);
#endif
