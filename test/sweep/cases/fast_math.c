// The hardware's approximations, against the bounds that gpu.h states and the host's double functions.
#include "test/sweep/case.h"

#define X IN(0, float)
#define Y IN(1, float)

#ifndef __CGPU__
#include <math.h>

static bool within(const struct record *out, double truth, double error) {
    return fabs(VALUE(out, 0, const float) - truth) <= error;
}

/// Nothing is promised where an argument or the result is not a normal number, or may round to one that is not.
static bool within_ulps(const struct record *in, const struct record *out, double truth, double ulps) {
    if (!isnormal(X) || !(fabs(truth) >= 2 * FLT_MIN && fabs(truth) <= FLT_MAX / 2)) return true;
    return within(out, truth, ldexp(ulps, ilogb(truth) + 1 - FLT_MANT_DIG));
}

#define TOLERANCE(name) static bool is_close_##name(const struct record *in, const struct record *out)
TOLERANCE(sin) { return !(fabsf(X) <= M_PI) || within(out, sin((double)X), 0x1p-11); }
TOLERANCE(cos) { return !(fabsf(X) <= M_PI) || within(out, cos((double)X), 0x1p-11); }
TOLERANCE(exp2) { return within_ulps(in, out, exp2((double)X), 3 + 2 * fabs((double)X)); }
TOLERANCE(log2) {
    return X >= 0.5f && X <= 2 ? within(out, log2((double)X), 0x1p-21) : within_ulps(in, out, log2((double)X), 3);
}
TOLERANCE(exp) { return within_ulps(in, out, exp((double)X), 4 + 5 * fabs((double)X)); }
TOLERANCE(log) {
    return X >= 0.5f && X <= 2 ? within(out, log((double)X), 0x1p-21) : within_ulps(in, out, log((double)X), 6);
}
TOLERANCE(tanh) { return !isnormal(X) || within(out, tanh((double)X), 0x1p-10 * fabs(tanh((double)X))); }
TOLERANCE(sqrt) { return within_ulps(in, out, sqrt((double)X), 4); }
TOLERANCE(rsqrt) { return within_ulps(in, out, 1 / sqrt((double)X), 4); }
TOLERANCE(div) { return !(fabsf(Y) >= 0x1p-126f && fabsf(Y) <= 0x1p126f) || within_ulps(in, out, (double)X / Y, 3); }
#endif

// clang-format off
#define FAST(name, reference, ...) \
    CASE(gpu_fast_##name, FROM(floats, nearby_floats), .is_close = is_close_##name, .is_approximate = true) { \
        EXPECT(gpu_fast_##name(__VA_ARGS__), reference); }
FAST(sin, sinf(X), X) FAST(cos, cosf(X), X) FAST(exp2, exp2f(X), X) FAST(log2, log2f(X), X)
FAST(exp, expf(X), X) FAST(log, logf(X), X) FAST(tanh, tanhf(X), X)
FAST(sqrt, sqrtf(X), X) FAST(rsqrt, 1 / sqrtf(X), X) FAST(div, X / Y, X, Y)
