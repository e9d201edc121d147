// The device's math functions of one or two real arguments, each with its references and its promised bound.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <mpfr.h>

/// The device's `long double`, which has the calling convention of the host's double.
typedef double device_long_double;

/// Declares the three forms of a device function. `signature(type, name)` declares one.
#define DECLARE_FORMS(signature, name)  \
    signature(float, device_##name##f); \
    signature(double, device_##name);   \
    signature(device_long_double, device_##name##l)

typedef enum { FLOAT, DOUBLE, WIDTH_COUNT } real_width;

typedef enum { ASYMMETRIC, ODD, EVEN } symmetry;

/// A call's arguments, each a value of the width under test. A function of one argument ignores `y`.
typedef struct {
    double x, y;
} arguments;

typedef struct {
    const char *name;
    double bound;              ///< The largest error allowed, in ulps.
    double reach[WIDTH_COUNT]; ///< The magnitude up to which samples are spread evenly.
    symmetry symmetry;
    bool is_slow; ///< Its MPFR reference is, so it gets fewer samples.
    struct {
        float (*in_float)(float);
        double (*in_double)(double);
        device_long_double (*in_long_double)(device_long_double);
        double (*host)(double);
        int (*exact)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    } unary;
    struct {
        float (*in_float)(float, float);
        double (*in_double)(double, double);
        device_long_double (*in_long_double)(device_long_double, device_long_double);
        int (*exact)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
    } binary;
} math_function;

extern const math_function FUNCTIONS[];
extern const int FUNCTION_COUNT;

/// NULL if there is none of that name.
const math_function *find_function(const char *name);

/// Calls the device's function.
double evaluate(const math_function *function, real_width width, arguments input);

static inline int precision_of(real_width width) { return width == FLOAT ? 24 : 53; }
static inline int max_exponent_of(real_width width) { return width == FLOAT ? 127 : 1023; }
static inline const char *suffix_of(real_width width) { return width == FLOAT ? "f" : ""; }
static inline double round_to(real_width width, double x) { return width == FLOAT ? (float)x : x; }

/// Equal, with the sign of a zero; any NaN is the same as any other.
static inline bool is_same(double a, double b) { return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b); }
