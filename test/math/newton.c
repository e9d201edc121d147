// The layers' reciprocals and roots are correctly rounded from any estimate that the hardware may give.
#include "test/support/random.h"
#include "test/support/test.h"

#include <math.h>

float device_test_refine_root(float x, float inverse);
float device_test_refine_float(float x, float estimate);
double device_test_refine_double(double x, double estimate);

START_TEST(every_reciprocal_is_refined_from_sixteen_ulp_away) {
    for (int digits = 1 << 23; digits < 1 << 24; digits++) {
        float x = (float)digits, wanted = 1 / x;
        for (int ulps = -16; ulps <= 16; ulps++) {
            float estimate = wanted + (float)ulps * 0x1p-47f;
            if (device_test_refine_float(x, estimate) != wanted) ck_abort_msg("1 / %a from %a", x, estimate);
        }
    }
}
END_TEST

START_TEST(every_root_is_refined_from_four_ulp_away) {
    ck_assert_float_eq(device_test_refine_root(0, 0x1p60f), 0);
    for (int digits = 1 << 23; digits < 1 << 24; digits++)
        for (int doubled = 0; doubled < 2; doubled++) {
            float x = (float)(digits << doubled), wanted = sqrtf(x), inverse = (float)(1 / sqrt((double)x));
            for (int ulps = -4; ulps <= 4; ulps++) {
                float estimate = inverse + (float)ulps * (inverse < 0x1p-12f ? 0x1p-36f : 0x1p-35f);
                if (device_test_refine_root(x, estimate) != wanted) ck_abort_msg("sqrt(%a) from %a", x, estimate);
            }
        }
}
END_TEST

// Digits that are nearly all ones, or nearly all zeros, have the reciprocals that are nearest to a tie.
START_TEST(doubles_are_refined_from_nineteen_bits) {
    uint64_t seed = 7;
    for (int i = 1; i <= 1000000; i++) {
        int nearness = 1 + i / 3;
        double x = i % 3 == 0   ? 2 - nearness * 0x1p-51
                   : i % 3 == 1 ? 1 + nearness * 0x1p-51
                                : 1 + (double)random_below(&seed, UINT64_C(1) << 51) * 0x1p-51;
        double estimate = (1 + random_between(&seed, -0x1p-19, 0x1p-19)) / x;
        if (device_test_refine_double(x, estimate) != 1 / x) ck_abort_msg("1 / %a from %a", x, estimate);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_reciprocal_is_refined_from_sixteen_ulp_away);
    tcase_add_test(tests, every_root_is_refined_from_four_ulp_away);
    tcase_add_test(tests, doubles_are_refined_from_nineteen_bits);
}
