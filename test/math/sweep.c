#include "sweep.h"

#include <math.h>

/// Floats are taken in runs of consecutive encodings, which never cross a power of two.
enum { RUN = 256 };
/// The relative error allowed to a parabola: 2^-14 of a float's ulp at most.
#define PARABOLA_TOLERANCE 0x1p-38

typedef union {
    uint32_t bits;
    float value;
} float_encoding;

typedef union {
    uint64_t bits;
    double value;
} double_encoding;

typedef struct {
    const math_function *function;
    worst_case worst;
} sweep;

/// The function over one run, as `start + i * (slope + i * curve)`.
typedef struct {
    double start, slope, curve;
} parabola;

static float float_at(uint32_t bits) { return (float_encoding){bits}.value; }

/// The worst error so far, as a distance from a true result of this size.
static double worst_miss(const sweep *pass, double size) {
    double_encoding binade = {.value = fabs(size) < 0x1p-126 ? 0x1p-126 : size};
    binade.bits &= 0x7ff0000000000000u;
    return pass->worst.error * 0x1p-23 * binade.value;
}

static bool may_be_worst(const sweep *pass, float x, float result, double estimate) {
    if (isnan(estimate) || isnan(result)) return !(isnan(estimate) && isnan(result));
    if (!signbit(estimate) != !signbit(result)) return true;
    if (isinf(result)) return result != (float)estimate;
    double miss = fabs(result - estimate);
    if (isinf(miss)) return true;
    return miss > worst_miss(pass, estimate) * (1 + 0x1p-20) &&
           miss > pass->worst.error * 0x1p-23 * least_scale(pass->function, x);
}

/// The host's double function, with what lies far outside a float's range taken to its limit.
static double estimate_at(const sweep *pass, double x) {
    double value = pass->function->unary.host(x);
    return fabs(value) >= 0x1p129 ? value * INFINITY : fabs(value) < 0x1p-170 ? value * 0 : value;
}

static double height_of(parabola curve, int i) { return curve.start + i * (curve.slope + i * curve.curve); }

/// Fits three points of the run, and succeeds if two more agree. A run that is all NaN, infinite or zero is flat.
static bool fit_run(const sweep *pass, uint32_t first, parabola *fit) {
    double x = float_at(first), step = isfinite(x) ? float_at(first + 1) - x : 0;
    double start = estimate_at(pass, x), middle = estimate_at(pass, x + 0.5 * RUN * step);
    double end = estimate_at(pass, x + RUN * step);
    bool is_flat = is_same(start, middle) && is_same(start, end);
    *fit = (parabola){start, 0, 0};
    if (!is_flat) {
        fit->slope = (4 * (middle - start) - (end - start)) / RUN;
        fit->curve = 2 * ((end - middle) - (middle - start)) / (RUN * RUN);
    }
    // These are where a cubic term shows most. They are odd, so that steps and poles at whole numbers show too.
    const int checks[] = {53, 203};
    for (int i = 0; i < 2; i++) {
        double value = estimate_at(pass, float_at(first + checks[i]));
        double allowed = PARABOLA_TOLERANCE * fmin(fabs(start), fabs(end));
        if (is_flat ? !is_same(value, start) : !(fabs(value - height_of(*fit, checks[i])) < allowed)) return false;
    }
    return is_flat || (start * end > 0 && isfinite(start * end));
}

/// Whether no result of the run can be a new worst. The loops have no branches, so that they are vectorized.
static bool is_quiet(const sweep *pass, parabola fit, const float *results) {
    int suspects = 0;
    if (isnan(fit.start)) {
        for (int i = 0; i < RUN; i++) suspects |= !isnan(results[i]);
    } else if (isinf(fit.start) || fit.start == 0) {
        uint32_t expected = (float_encoding){.value = (float)fit.start}.bits;
        for (int i = 0; i < RUN; i++) suspects |= (float_encoding){.value = results[i]}.bits != expected;
    } else {
        double allowed = worst_miss(pass, fmin(fabs(fit.start), fabs(height_of(fit, RUN))) * (1 - 0x1p-24));
        for (int i = 0; i < RUN; i++) suspects += fabs(results[i] - height_of(fit, i)) <= allowed ? 0 : 1;
        uint32_t sign = fit.start < 0;
        for (int i = 0; i < RUN; i++) suspects |= (float_encoding){.value = results[i]}.bits >> 31 != sign;
    }
    return !suspects;
}

/// Takes the run from `first` and its negative together, since a symmetric function's estimates serve both.
static void measure_runs(sweep *pass, uint32_t first) {
    const math_function *function = pass->function;
    double estimates[RUN];
    bool has_estimates = false;
    for (uint32_t negative = 0; negative < 2; negative++, first |= 0x80000000u) {
        float results[RUN];
        for (int i = 0; i < RUN; i++) results[i] = function->unary.in_float(float_at(first + i));
        parabola fit;
        if (fit_run(pass, first, &fit) && is_quiet(pass, fit, results)) continue;
        for (int i = 0; i < RUN; i++) {
            float x = float_at(first + i);
            if (!has_estimates) estimates[i] = function->unary.host(x);
            if (has_estimates && function->symmetry == ODD) estimates[i] = -estimates[i];
            if (may_be_worst(pass, x, results[i], estimates[i]))
                measure(function, FLOAT, (arguments){x, 0}, &pass->worst);
        }
        has_estimates = function->symmetry != ASYMMETRIC;
    }
}

worst_case measure_every_float(const math_function *function) {
    // Starting from a good sample spares MPFR the long climbs where the error grows with each input.
    sweep pass = {function, measure_samples(function, FLOAT, function->is_slow ? 10000 : 100000)};
    for (uint32_t first = 0; first < 0x80000000u; first += RUN) measure_runs(&pass, first);
    return pass.worst;
}
