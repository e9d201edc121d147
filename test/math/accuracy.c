// The functions of one or two real arguments, against MPFR. A loop index stands for a function and a width.
#include <float.h>
#include <math.h>

#include "reference.h"
#include "samples.h"
#include "test/support/random.h"
#include "test/support/test.h"

#ifdef __x86_64__
#include <pmmintrin.h>
#endif

enum { SAMPLES = 20000, SLOW_SAMPLES = 4000, QUICK_SAMPLES = 200000 };

static const math_function *function_at(int index) { return &FUNCTIONS[index / WIDTH_COUNT]; }
static real_width width_at(int index) { return (real_width)(index % WIDTH_COUNT); }

static void assert_within_bound(const math_function *function, real_width width, worst_case worst) {
    ck_assert_msg(worst.error <= function->bound, "%s%s(%a, %a) = %a is off by %g ulp", function->name,
                  suffix_of(width), worst.input.x, worst.input.y, evaluate(function, width, worst.input), worst.error);
}

START_TEST(samples_are_within_the_bound) {
    const math_function *function = function_at(_i);
    real_width width = width_at(_i);
    assert_within_bound(function, width, measure_samples(function, width, function->is_slow ? SLOW_SAMPLES : SAMPLES));
}
END_TEST

START_TEST(special_values_follow_annex_f) {
    const math_function *function = function_at(_i);
    real_width width = width_at(_i);
    worst_case worst = {0};
    for (int i = 0; i < SPECIAL_VALUE_COUNT; i++)
        for (int j = 0; j < (function->binary.exact ? SPECIAL_VALUE_COUNT : 1); j++)
            measure(function, width, (arguments){special_value(width, i), special_value(width, j)}, &worst);
    assert_within_bound(function, width, worst);
}
END_TEST

// Whole numbers and their powers give exact results, such as log10(1000), cbrt(27), hypot(3, 4) and tgamma(5).
START_TEST(exact_results_are_met) {
    const math_function *function = function_at(_i);
    real_width width = width_at(_i);
    worst_case worst = {0};
    for (int i = -24; i <= 24; i++)
        for (int j = -2; j <= 24; j++) {
            double power = round_to(width, pow(i, j));
            measure(function, width, function->binary.exact ? (arguments){i, j} : (arguments){power, 0}, &worst);
        }
    assert_within_bound(function, width, worst);
}
END_TEST

/// Measures the numbers `q * 2^exponent` that come closest to multiples of pi/2. Those q are the denominators in the
/// continued fraction of 2^exponent * 2/pi.
static void measure_hardest_angles(const math_function *function, real_width width, int exponent, worst_case *worst) {
    MPFR_DECL_INIT(rest, 1400);
    mpfr_const_pi(rest, MPFR_RNDN);
    mpfr_ui_div(rest, 2, rest, MPFR_RNDN);
    mpfr_mul_2si(rest, rest, exponent, MPFR_RNDN);
    double previous = 0, denominator = 1;
    while (denominator < ldexp(1, precision_of(width))) {
        if (denominator > ldexp(1, precision_of(width) - 8))
            measure(function, width, (arguments){ldexp(denominator, exponent), 0}, worst);
        mpfr_frac(rest, rest, MPFR_RNDN);
        mpfr_ui_div(rest, 1, rest, MPFR_RNDN);
        double next = floor(mpfr_get_d(rest, MPFR_RNDZ)) * denominator + previous;
        previous = denominator;
        denominator = next;
    }
}

START_TEST(angles_beside_multiples_of_half_pi_are_reduced) {
    const char *names[] = {"sin", "cos", "tan"};
    const math_function *function = find_function(names[_i / WIDTH_COUNT]);
    real_width width = width_at(_i);
    worst_case worst = {0};
    for (int exponent = -precision_of(width); exponent + precision_of(width) <= max_exponent_of(width) + 1; exponent++)
        measure_hardest_angles(function, width, exponent, &worst);
    ck_assert_double_gt(worst.error, 0);
    assert_within_bound(function, width, worst);
}
END_TEST

// pow multiplies the error of log(x) by y. That is worst where x is reduced least, and the result is extreme.
START_TEST(pow_keeps_its_bound_at_the_ends_of_the_range) {
    const math_function *function = find_function("pow");
    real_width width = width_at(_i);
    worst_case worst = {0};
    uint64_t state = 6;
    for (int i = 0; i < SAMPLES; i++) {
        double x = round_to(width, (i & 1 ? M_SQRT2 : M_SQRT1_2) * random_between(&state, 0.98, 1.02));
        double exponent = max_exponent_of(width) * random_between(&state, 0.9, 1.01);
        measure(function, width, (arguments){x, round_to(width, (i & 2 ? exponent : -exponent) / log2(x))}, &worst);
    }
    assert_within_bound(function, width, worst);
}
END_TEST

START_TEST(long_double_form_is_the_double_one) {
    const math_function *function = &FUNCTIONS[_i];
    uint64_t state = 2;
    for (int i = 0; i < SLOW_SAMPLES; i++) {
        arguments input = sample_arguments(function, DOUBLE, &state);
        double result = function->unary.exact ? function->unary.in_long_double(input.x)
                                              : function->binary.in_long_double(input.x, input.y);
        if (!is_same(result, evaluate(function, DOUBLE, input)))
            ck_abort_msg("%sl(%a, %a) = %a", function->name, input.x, input.y, result);
    }
}
END_TEST

/// Makes this thread's arithmetic treat subnormals as zeros, or stop doing so.
static void set_flushing(bool flush) {
#ifdef __x86_64__
    _MM_SET_FLUSH_ZERO_MODE(flush ? _MM_FLUSH_ZERO_ON : _MM_FLUSH_ZERO_OFF);
    _MM_SET_DENORMALS_ZERO_MODE(flush ? _MM_DENORMALS_ZERO_ON : _MM_DENORMALS_ZERO_OFF);
#else
    const uint64_t flush_to_zero = 1 << 24;
    __asm__ volatile("msr fpcr, %0" : : "r"(flush ? flush_to_zero : 0) : "memory");
#endif
}

static double evaluate_flushing(const math_function *function, real_width width, arguments input) {
    set_flushing(true);
    double result = evaluate(function, width, input);
    set_flushing(false);
    return result;
}

static bool is_subnormal(real_width width, double x) {
    return x != 0 && fabs(x) < (width == FLOAT ? FLT_MIN : DBL_MIN);
}

START_TEST(flushing_subnormals_changes_no_normal_result) {
    const math_function *function = function_at(_i);
    real_width width = width_at(_i);
    ck_assert_double_eq(evaluate_flushing(find_function("exp2"), DOUBLE, (arguments){-1030, 0}), 0);
    uint64_t state = 3;
    for (int i = 0; i < QUICK_SAMPLES; i++) {
        arguments input = sample_arguments(function, width, &state);
        double expected = evaluate(function, width, input);
        if (is_subnormal(width, input.x) || is_subnormal(width, input.y) || is_subnormal(width, expected)) continue;
        double result = evaluate_flushing(function, width, input);
        if (!is_same(result, expected))
            ck_abort_msg("%s%s(%a, %a) is %a, not %a", function->name, suffix_of(width), input.x, input.y, result,
                         expected);
    }
}
END_TEST

void add_tests(TCase *tests) {
    int count = FUNCTION_COUNT * WIDTH_COUNT;
    tcase_add_loop_test(tests, samples_are_within_the_bound, 0, count);
    tcase_add_loop_test(tests, special_values_follow_annex_f, 0, count);
    tcase_add_loop_test(tests, exact_results_are_met, 0, count);
    tcase_add_loop_test(tests, angles_beside_multiples_of_half_pi_are_reduced, 0, 3 * WIDTH_COUNT);
    tcase_add_loop_test(tests, pow_keeps_its_bound_at_the_ends_of_the_range, 0, WIDTH_COUNT);
    tcase_add_loop_test(tests, flushing_subnormals_changes_no_normal_result, 0, count);
    tcase_add_loop_test(tests, long_double_form_is_the_double_one, 0, FUNCTION_COUNT);
}
