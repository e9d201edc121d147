// Complex arithmetic and integer powers, against libgcc and against the same sums in binary128.
#include "inputs.h"
#include "test/support/test.h"

#include <complex.h>
#include <limits.h>
#include <math.h>

typedef float complex float_operation(float, float, float, float);
typedef double complex double_operation(double, double, double, double);

float_operation __mulsc3, __divsc3, device___mulsc3, device___divsc3;
double_operation __muldc3, __divdc3, device___muldc3, device___divdc3;
float __powisf2(float, int), device___powisf2(float, int);
double __powidf2(double, int), device___powidf2(double, int);

DEVICE(creal);
DEVICE(cimagf);
DEVICE(cabs);
DEVICE(cargf);
DEVICE(conj);
DEVICE(cprojf);

static bool same_complex(double complex a, double complex b) {
    return same_value(creal(a), creal(b)) && same_value(cimag(a), cimag(b));
}

#define CHECK_AGAINST_LIBGCC(name, a, b, c, d) \
    REQUIRE(same_complex(device_##name(a, b, c, d), name(a, b, c, d)), #name "(%a, %a, %a, %a)", a, b, c, d)

START_TEST(recovers_infinities_and_zeros) {
    static const float parts[] = {0.0f, -0.0f, 2, -2, INFINITY, -INFINITY, NAN};
    enum { N = COUNT_OF(parts) };
    for (int i = 0; i < N * N * N * N; i++) {
        float a = parts[i % N], b = parts[i / N % N], c = parts[i / N / N % N], d = parts[i / N / N / N];
        CHECK_AGAINST_LIBGCC(__mulsc3, a, b, c, d);
        CHECK_AGAINST_LIBGCC(__muldc3, a, b, c, d);
        // libgcc divides floats by the textbook formula, and doubles by one that gives zeros other signs.
        CHECK_AGAINST_LIBGCC(__divsc3, a, b, c, d);
        REQUIRE(same_complex(device___divdc3(a, b, c, d), __divsc3(a, b, c, d)), "__divdc3(%a, %a, %a, %a)", a, b, c,
                d);
    }
}
END_TEST

START_TEST(multiplies_without_fusing) {
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        float a = random_float(&seed), b = random_float(&seed), c = random_float(&seed), d = random_float(&seed);
        volatile float ac = a * c, bd = b * d, ad = a * d, bc = b * c;
        if (isnan(ac - bd) && isnan(ad + bc)) continue;
        REQUIRE(same_complex(device___mulsc3(a, b, c, d), __builtin_complex(ac - bd, ad + bc)), "(%a, %a, %a, %a)", a,
                b, c, d);
    }
    ck_assert(isinf(creal(device___muldc3(1e200, NAN, 1e200, 1))));
}
END_TEST

/// Requires an error within three epsilons of the quotient's modulus, wherever that modulus is in range.
static void check_quotient(const double *parts, double complex got, quad epsilon, quad least, quad largest) {
    quad a = parts[0], b = parts[1], c = parts[2], d = parts[3], norm = c * c + d * d;
    quad real = (a * c + b * d) / norm, imaginary = (b * c - a * d) / norm;
    quad square = real * real + imaginary * imaginary;
    if (!(square < largest * largest / 2)) return;
    real -= creal(got);
    imaginary -= cimag(got);
    REQUIRE(real * real + imaginary * imaginary <= 9 * epsilon * epsilon * square + least * least,
            "(%a, %a) / (%a, %a) gives (%a, %a)", parts[0], parts[1], parts[2], parts[3], creal(got), cimag(got));
}

START_TEST(divides_over_the_whole_range) {
    uint64_t seed = 2;
    for (int i = 0; i < 100000; i++) {
        double x[4], y[4];
        for (int part = 0; part < 4; part++) {
            x[part] = random_float(&seed);
            y[part] = random_double(&seed);
        }
        float complex single = device___divsc3((float)x[0], (float)x[1], (float)x[2], (float)x[3]);
        check_quotient(x, single, FLT_EPSILON, FLT_TRUE_MIN, FLT_MAX);
        check_quotient(y, device___divdc3(y[0], y[1], y[2], y[3]), DBL_EPSILON, DBL_TRUE_MIN, DBL_MAX);
    }
    ck_assert(same_complex(device___divdc3(1e300, 1e-300, 1, 0), __builtin_complex(1e300, 1e-300)));
    ck_assert(same_complex(device___divdc3(DBL_MAX, DBL_MAX, INFINITY, INFINITY), 0));
}
END_TEST

START_TEST(takes_values_apart) {
    ck_assert(device_creal(3 + 4 * I) == 3 && device_cimagf(3 + 4 * I) == 4 && device_cabs(3 + 4 * I) == 5);
    ck_assert(device_cargf(3 + 4 * I) == cargf(3 + 4 * I));
    ck_assert(device_conj(3 + 4 * I) == 3 - 4 * I && device_cprojf(3 + 4 * I) == 3 + 4 * I);
    ck_assert(same_complex(device_cprojf(__builtin_complex(NAN, -INFINITY)), __builtin_complex(INFINITY, -0.0f)));
}
END_TEST

START_TEST(raises_to_integer_powers) {
    uint64_t seed = 3;
    for (int i = 0; i < 50000; i++) {
        int exponent = i % 100 ? (int)random_below(&seed, 200) - 100 : INT_MIN;
        double base = i % 3 ? random_between(&seed, -2, 2) : random_double(&seed);
        float single = (float)base;
        REQUIRE(same_value(device___powidf2(base, exponent), __powidf2(base, exponent)), "%a^%d", base, exponent);
        REQUIRE(same_value(device___powisf2(single, exponent), __powisf2(single, exponent)), "%af^%d", single,
                exponent);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, recovers_infinities_and_zeros);
    tcase_add_test(tests, multiplies_without_fusing);
    tcase_add_test(tests, divides_over_the_whole_range);
    tcase_add_test(tests, takes_values_apart);
    tcase_add_test(tests, raises_to_integer_powers);
}
