#include "reference.h"

#include <math.h>

#include "samples.h"

enum { REFERENCE_BITS = 96 };

double least_scale(const math_function *function, double x) {
    return function->unary.host == lgamma && x < -2 ? 0.0625 : 0;
}

/// Returns whether the result is exact.
static bool compute_truth(const math_function *function, arguments input, mpfr_ptr truth) {
    MPFR_DECL_INIT(x, 53);
    MPFR_DECL_INIT(y, 53);
    mpfr_set_d(x, input.x, MPFR_RNDN);
    mpfr_set_d(y, input.y, MPFR_RNDN);
    if (!function->unary.exact) return function->binary.exact(truth, x, y, MPFR_RNDN) == 0;
    return function->unary.exact(truth, x, MPFR_RNDN) == 0;
}

double error_of_result(const math_function *function, real_width width, arguments input, double result) {
    MPFR_DECL_INIT(truth, REFERENCE_BITS);
    bool is_exact = compute_truth(function, input, truth);
    double nearest = width == FLOAT ? mpfr_get_flt(truth, MPFR_RNDN) : mpfr_get_d(truth, MPFR_RNDN);
    double floor = least_scale(function, input.x);

    if (isnan(nearest) || isnan(result)) return isnan(nearest) && isnan(result) ? 0 : INFINITY;
    if (!signbit(nearest) != !signbit(result) && floor == 0) return INFINITY;
    if (!mpfr_regular_p(truth) || (is_exact && mpfr_cmp_d(truth, nearest) == 0))
        return result == nearest ? 0 : INFINITY;
    if (isinf(nearest) && result == nearest) return 0;

    long exponent = mpfr_get_exp(truth) - 1, max_exponent = max_exponent_of(width);
    if (exponent > max_exponent) return INFINITY;
    if (exponent < 1 - max_exponent) exponent = 1 - max_exponent;
    if (fabs(nearest) < floor) exponent = ilogb(floor);

    MPFR_DECL_INIT(error, REFERENCE_BITS);
    mpfr_set_d(error, result, MPFR_RNDN);
    if (isinf(result)) mpfr_set_si_2exp(error, result < 0 ? -1 : 1, max_exponent + 1, MPFR_RNDN);
    mpfr_sub(error, error, truth, MPFR_RNDN);
    mpfr_mul_2si(error, error, precision_of(width) - 1 - exponent, MPFR_RNDN);
    return fabs(mpfr_get_d(error, MPFR_RNDN));
}

void measure(const math_function *function, real_width width, arguments input, worst_case *worst) {
    double error = error_of_result(function, width, input, evaluate(function, width, input));
    if (error > worst->error) *worst = (worst_case){error, input};
}

worst_case measure_samples(const math_function *function, real_width width, long count) {
    worst_case worst = {0};
    uint64_t state = 1;
    for (long i = 0; i < count; i++) measure(function, width, sample_arguments(function, width, &state), &worst);
    return worst;
}
