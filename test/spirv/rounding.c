// The portable division and square root, built for the host, with estimates as bad as Vulkan allows.
#include "device/spirv/builtins.h"
#include "test/support/random.h"
#include "test/support/test.h"

#include <math.h>

uint32_t __cgpu_support_divide32(uint32_t x, uint32_t y);
uint64_t __cgpu_support_divide64(uint64_t x, uint64_t y);
uint32_t __cgpu_support_sqrt32(uint32_t x);
uint64_t __cgpu_support_sqrt64(uint64_t x);

enum { TRIALS = 300000, MAX_ERROR = 5 };

static uint64_t seed = 1;

static float spoil(float value) {
    int error = (int)random_below(&seed, 2 * MAX_ERROR + 1) - MAX_ERROR;
    return value + (float)error * (nextafterf(value, INFINITY) - value);
}

float __cgpu_builtin_divide(float x, float y) { return spoil(x / y); }
float __cgpu_builtin_sqrt(float x) { return spoil(sqrtf(x)); }

/// Exponents are often at either end, and fractions often short, which gives exact results and ties.
static uint64_t random_real(int exponent_bits, int fraction_bits) {
    uint64_t top = (UINT64_C(1) << exponent_bits) - 1;
    const uint64_t exponents[] = {
        0, 1, top / 2, top / 2 + 1, top - 1, top, random_below(&seed, top), random_below(&seed, top)};
    uint64_t fraction = random_below(&seed, 4) ? random_next(&seed) : UINT64_MAX;
    if (random_below(&seed, 2))
        fraction = random_below(&seed, 2) ? fraction << random_below(&seed, 64) : fraction >> random_below(&seed, 64);
    uint64_t sign_and_exponent = random_below(&seed, 2) << exponent_bits | exponents[random_below(&seed, 8)];
    return sign_and_exponent << fraction_bits | fraction >> (64 - fraction_bits);
}

#define COMPARE(real, bits, exponent_bits, fraction_bits, divide, root)                                            \
    for (int i = 0; i < TRIALS; i++) {                                                                             \
        union {                                                                                                    \
            bits raw;                                                                                              \
            real value;                                                                                            \
        } x = {(bits)random_real(exponent_bits, fraction_bits)},                                                   \
          y = {(bits)random_real(exponent_bits, fraction_bits)}, got[] = {{divide(x.raw, y.raw)}, {root(x.raw)}},  \
          wanted[] = {{.value = x.value / y.value}, {.value = (real)sqrt((double)x.value)}};                       \
        for (int j = 0; j < 2; j++)                                                                                \
            if (isnan(wanted[j].value) ? !isnan(got[j].value) : got[j].raw != wanted[j].raw)                       \
                ck_abort_msg("%s of %a and %a is %a, not %a", j ? #root : #divide, x.value, y.value, got[j].value, \
                             wanted[j].value);                                                                     \
    }

START_TEST(floats_round_as_the_hosts_do) {
    COMPARE(float, uint32_t, 8, 23, __cgpu_support_divide32, __cgpu_support_sqrt32);
}

START_TEST(doubles_round_as_the_hosts_do) {
    COMPARE(double, uint64_t, 11, 52, __cgpu_support_divide64, __cgpu_support_sqrt64);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, floats_round_as_the_hosts_do);
    tcase_add_test(tests, doubles_round_as_the_hosts_do);
}
