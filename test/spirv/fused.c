// The forms of fma for a device that has none, built for the host.
#include "device/spirv/casts.h"
#include "device/spirv/rounding.h"
#include "test/spirv/fma_cases.h"

#include <fenv.h>

enum { TRIALS = 1000000 };

typedef uint32_t form(uint32_t x, uint32_t y, uint32_t z);
static form *const forms[] = {__cgpu_support_fma32_widened, __cgpu_support_fma32_split};

static float call(form *function, const float operands[3]) {
    return as_float(function(float_bits(operands[0]), float_bits(operands[1]), float_bits(operands[2])));
}

START_TEST(forms_round_as_the_host_does) {
    uint64_t seed = 1;
    size_t hard = 0;
    for (int i = 0; i < TRIALS; i++) {
        float operands[3];
        make_fma_case(&seed, operands);
        float got = call(forms[_i], operands);
        if (forms[_i] == __cgpu_support_fma32_split && meets_subnormals(operands)) continue;
        check_fma(operands, got);
        hard += !isnan(got) && got != (float)((double)operands[0] * operands[1] + operands[2]);
    }
    ck_assert_msg(hard > TRIALS / 1000, "only %zu cases would show a second rounding", hard);
}

/// Has the processor treat subnormal operands and results as zeros.
static void flush_subnormals(fenv_t *environment) {
#ifdef __x86_64__
    enum { FLUSH_RESULTS = 1 << 15, FLUSH_OPERANDS = 1 << 6 };
    environment->__mxcsr |= FLUSH_RESULTS | FLUSH_OPERANDS;
#else
    enum { FLUSH_BOTH = 1 << 24 };
    environment->__fpcr |= FLUSH_BOTH;
#endif
}

START_TEST(flushing_touches_only_operands_and_results) {
    fenv_t keeping, flushing;
    fegetenv(&keeping);
    flushing = keeping;
    flush_subnormals(&flushing);
    uint64_t seed = 2;
    for (int i = 0; i < TRIALS / 2; i++) {
        float operands[3];
        make_fma_case(&seed, operands);
        fesetenv(&flushing);
        float got = call(forms[_i], operands);
        fesetenv(&keeping);
        for (size_t j = 0; j < 3; j++)
            if (fpclassify(operands[j]) == FP_SUBNORMAL) operands[j] = copysignf(0, operands[j]);
        if (!meets_subnormals(operands) || fabsf(got) == FLT_MIN)
            check_fma(operands, got);
        else if (got != 0 || !signbit(got) != !signbit(fmaf(operands[0], operands[1], operands[2])))
            ck_abort_msg("%a * %a + %a is flushed to %a", operands[0], operands[1], operands[2], got);
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, forms_round_as_the_host_does, 0, sizeof forms / sizeof *forms);
    tcase_add_loop_test(tests, flushing_touches_only_operands_and_results, 0, sizeof forms / sizeof *forms);
}
