// Arithmetic has the host's bits, and the fast functions keep to their bounds.
#include "test/device/kernels/arithmetic.h"

#include "arithmetic.gpu.h"
#include "test/device/rig.h"
#include "test/support/random.h"

#include <float.h>
#include <math.h>

enum { THREADS = 100, BLOCKS = 200, COUNT = THREADS * BLOCKS };

static double float_ulp(double value) { return ldexp(1, ilogb(value) - (FLT_MANT_DIG - 1)); }

static void check_within(const char *name, double x, double got, double wanted, double bound) {
    if (!(fabs(got - wanted) <= bound)) ck_abort_msg("%s(%a) is %a, not within %g of %a", name, x, got, bound, wanted);
}

static void check_ulps(const char *name, float x, float got, double wanted, double ulps) {
    check_within(name, x, got, wanted, ulps * float_ulp(wanted));
}

static float random_magnitude(uint64_t *seed, double exponent) {
    return (float)exp2(random_between(seed, -exponent, exponent));
}

START_TEST(fast_math_keeps_to_its_bounds) {
    rig_start(_i, arithmetic_image());
    struct fast_results *inputs = scratch(COUNT * sizeof *inputs);
    uint64_t seed = 6;
    for (size_t i = 0; i < COUNT; i++) {
        inputs[i].sin = inputs[i].cos = (float)random_between(&seed, -M_PI, M_PI);
        inputs[i].exp2 = (float)random_between(&seed, -1, 1) * (i % 2 ? 125.0f : 2.0f);
        inputs[i].log2 = random_magnitude(&seed, i % 2 ? 125 : 1);
        inputs[i].sqrt = random_magnitude(&seed, 125);
        inputs[i].rsqrt = random_magnitude(&seed, 100);
        inputs[i].div = random_magnitude(&seed, 20);
    }
    gpu_buffer *buffer = upload(inputs, COUNT * sizeof *inputs);
    RUN("approximate", shape(BLOCKS, THREADS), buffer);
    const struct fast_results *got = download(buffer), *x = inputs;
    bool is_tight = rig.device->backend == GPU_BACKEND_CUDA || rig.device->backend == GPU_BACKEND_HIP;
    for (; x < inputs + COUNT; x++, got++) {
        check_within("sin", x->sin, got->sin, sin((double)x->sin), is_tight ? 0x1p-20 : 0x1p-11);
        check_within("cos", x->cos, got->cos, cos((double)x->cos), is_tight ? 0x1p-20 : 0x1p-11);
        check_ulps("exp2", x->exp2, got->exp2, exp2((double)x->exp2), 3 + 2 * fabsf(x->exp2));
        if (x->log2 >= 0.5 && x->log2 <= 2)
            check_within("log2", x->log2, got->log2, log2((double)x->log2), 0x1p-21);
        else
            check_ulps("log2", x->log2, got->log2, log2((double)x->log2), 3);
        check_ulps("sqrt", x->sqrt, got->sqrt, sqrt((double)x->sqrt), 4);
        check_ulps("rsqrt", x->rsqrt, got->rsqrt, 1 / sqrt((double)x->rsqrt), 4);
        check_ulps("div", x->div, got->div, (double)x->div / x->rsqrt, 3);
    }
}

START_TEST(nothing_is_fused_and_all_is_correctly_rounded) {
    rig_start(_i, arithmetic_image());
    double (*doubles)[3] = scratch(COUNT * sizeof *doubles);
    float (*floats)[3] = scratch(COUNT * sizeof *floats);
    uint64_t seed = 7;
    for (size_t i = 0; i < COUNT; i++)
        for (int j = 0; j < 3; j++) floats[i][j] = (float)(doubles[i][j] = random_between(&seed, j ? -4 : 0, 4));
    gpu_buffer *buffer = zeroed(COUNT * sizeof(struct exact_results));
    RUN("round_exactly", shape(BLOCKS, THREADS), buffer, upload(doubles, COUNT * sizeof *doubles),
        upload(floats, COUNT * sizeof *floats));
    const struct exact_results *got = download(buffer);
    size_t telling = 0;
    for (size_t i = 0; i < COUNT; i++, got++) {
        double a = doubles[i][0], b = doubles[i][1], c = doubles[i][2];
        float x = floats[i][0], y = floats[i][1], z = floats[i][2];
        check_within("a * b + c", a, got->unfused, a * b + c, 0);
        check_within("fma", a, got->fused, fma(a, b, c), 0);
        check_within("a / b", a, got->quotient, a / b, 0);
        check_within("sqrt", a, got->root, sqrt(a), 0);
        check_within("x * y + z", x, got->unfused_float, x * y + z, 0);
        check_within("fmaf", x, got->fused_float, fmaf(x, y, z), 0);
        check_within("x / y", x, got->quotient_float, x / y, 0);
        check_within("sqrtf", x, got->root_float, sqrtf(x), 0);
        telling += got->unfused != got->fused && got->unfused_float != got->fused_float;
    }
    ck_assert_uint_gt(telling, 100);
}

START_TEST(subnormals_are_kept_unless_the_device_says_otherwise) {
    rig_start(_i, arithmetic_image());
    const struct subnormal_results from = {DBL_MIN, -3 * DBL_TRUE_MIN, FLT_MIN, -3 * FLT_TRUE_MIN};
    gpu_buffer *buffer = zeroed(sizeof from);
    RUN("halve", shape(1, 1), buffer, upload(&from, sizeof from));
    const struct subnormal_results *got = download(buffer);
    ck_assert(got->half_float == FLT_MIN / 2 || (rig.device->flushes_float_subnormals && got->half_float == 0));
    ck_assert(got->half_double == DBL_MIN / 2 || (rig.device->flushes_double_subnormals && got->half_double == 0));
    ck_assert(got->copied_float == from.copied_float && got->copied_double == from.copied_double);
}

static unsigned __int128 join(const uint64_t halves[2]) { return (unsigned __int128)halves[1] << 64 | halves[0]; }

START_TEST(hidden_calls_match_the_host) {
    rig_start(_i, arithmetic_image());
    struct helper_results inputs[THREADS];
    uint64_t seed = 8;
    for (size_t i = 0; i < THREADS; i++) {
        for (int half = 0; half < 2; half++) {
            inputs[i].quotient[half] = random_next(&seed);
            inputs[i].remainder[half] = half && i % 2 ? 0 : random_next(&seed) >> i % 64 | 1;
            inputs[i].product[half] = random_between(&seed, -9, 9);
        }
        inputs[i].sine = random_between(&seed, -100, 100);
    }
    gpu_buffer *buffer = upload(inputs, sizeof inputs);
    RUN("call_helpers", shape(1, THREADS), buffer);
    const struct helper_results *got = download(buffer);
    for (const struct helper_results *x = inputs; x < inputs + THREADS; x++, got++) {
        ck_assert(join(got->quotient) == join(x->quotient) / join(x->remainder));
        ck_assert(join(got->remainder) == join(x->quotient) % join(x->remainder));
        ck_assert(got->product[0] == x->product[0] * x->sine - x->product[1] * 3);
        ck_assert(got->product[1] == x->product[0] * 3 + x->product[1] * x->sine);
        check_within("sin", x->sine, got->sine, sin(x->sine), 2 * DBL_EPSILON * fabs(sin(x->sine)));
    }
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, rig_stop);
    add_device_test(tests, fast_math_keeps_to_its_bounds);
    add_device_test(tests, nothing_is_fused_and_all_is_correctly_rounded);
    add_device_test(tests, subnormals_are_kept_unless_the_device_says_otherwise);
    add_device_test(tests, hidden_calls_match_the_host);
}
