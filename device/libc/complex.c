// The functions of complex.h.
#include <complex.h>
#include <math.h>

/// `suffix` names the functions, and `math` those of math.h that have the same width.
#define DEFINE_FUNCTIONS(real, suffix, math)                                                         \
    real creal##suffix(real complex z) { return __real__ z; }                                        \
    real cimag##suffix(real complex z) { return __imag__ z; }                                        \
    real cabs##suffix(real complex z) { return hypot##math(__real__ z, __imag__ z); }                \
    real carg##suffix(real complex z) { return atan2##math(__imag__ z, __real__ z); }                \
    real complex conj##suffix(real complex z) { return __builtin_complex(__real__ z, -__imag__ z); } \
    real complex cproj##suffix(real complex z) {                                                     \
        if (!__builtin_isinf(__real__ z) && !__builtin_isinf(__imag__ z)) return z;                  \
        return __builtin_complex((real)INFINITY, (real)__builtin_copysign##math(0, __imag__ z));     \
    }

DEFINE_FUNCTIONS(float, f, f)
DEFINE_FUNCTIONS(double, , )
DEFINE_FUNCTIONS(long double, l, )
