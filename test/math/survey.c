// Measures the largest error of the device's math functions, for docs/accuracy.md.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "reference.h"

static const char USAGE[] =
    "usage: math-survey every [FUNCTION]...         every float, for functions of one argument\n"
    "       math-survey float COUNT [FUNCTION]...   seeded samples\n"
    "       math-survey double COUNT [FUNCTION]...\n";

typedef union {
    uint32_t bits;
    float value;
} float_encoding;

typedef union {
    uint64_t bits;
    double value;
} double_encoding;

/// The state of a pass over every float. The host's double function, whose own error is about 2^-28 of a float's ulp,
/// finds the inputs that may be the worst so far, and MPFR settles each of those.
typedef struct {
    const math_function *function;
    worst_case worst;
} sweep;

static bool may_be_worst(const sweep *pass, float x, double estimate) {
    float result = pass->function->unary.in_float(x);
    if (isnan(estimate) || isnan(result)) return !(isnan(estimate) && isnan(result));
    if (!signbit(estimate) != !signbit(result)) return true;
    if (isinf(result)) return result != (float)estimate;
    double_encoding binade = {.value = fabs(estimate) < 0x1p-126 ? 0x1p-126 : estimate};
    binade.bits &= 0x7ff0000000000000u;
    double miss = fabs(result - estimate);
    if (isinf(miss)) return true;
    double worst_miss = pass->worst.error * 0x1p-23;
    return miss > worst_miss * binade.value * (1 + 0x1p-20) && miss > worst_miss * least_scale(pass->function, x);
}

static void visit(sweep *pass, float x, double estimate) {
    if (may_be_worst(pass, x, estimate)) measure(pass->function, FLOAT, (arguments){x, 0}, &pass->worst);
}

static worst_case measure_every_float(const math_function *function) {
    // Starting from a good sample spares MPFR the long climbs where the error grows with each input.
    sweep pass = {function, measure_samples(function, FLOAT, 100000)};
    for (uint32_t bits = 0; bits < 0x80000000u; bits++) {
        float x = (float_encoding){bits}.value;
        double estimate = function->unary.host(x);
        visit(&pass, x, estimate);
        if (function->symmetry == ASYMMETRIC) estimate = function->unary.host(-x);
        visit(&pass, -x, function->symmetry == ODD ? -estimate : estimate);
    }
    return pass.worst;
}

/// Prints a row, and returns whether the function is within its bound. A count of 0 means every float.
static bool survey(const math_function *function, real_width width, long count) {
    worst_case worst = count ? measure_samples(function, width, count) : measure_every_float(function);
    printf("%s%s\t%.3f\t%a", function->name, suffix_of(width), ceil(worst.error * 1000) / 1000, worst.input.x);
    if (function->binary.exact) printf(", %a", worst.input.y);
    printf("%s\n", worst.error > function->bound ? "\tOVER ITS BOUND" : "");
    fflush(stdout);
    return worst.error <= function->bound;
}

static int usage(void) {
    fputs(USAGE, stderr);
    return EXIT_FAILURE;
}

int main(int argc, char **argv) {
    if (argc < 2) return usage();
    real_width width = strcmp(argv[1], "double") == 0 ? DOUBLE : FLOAT;
    long count = 0;
    if (strcmp(argv[1], "every") != 0) {
        if (argc < 3 || (width == FLOAT && strcmp(argv[1], "float") != 0)) return usage();
        char *end;
        count = strtol(argv[2], &end, 10);
        if (count <= 0 || *end) return usage();
    }

    int first_name = count ? 3 : 2;
    bool passed = true;
    for (int i = 0; argc == first_name && i < FUNCTION_COUNT; i++)
        if (count || FUNCTIONS[i].unary.exact) passed &= survey(&FUNCTIONS[i], width, count);
    for (int i = first_name; i < argc; i++) {
        const math_function *function = find_function(argv[i]);
        if (!function || !(count || function->unary.exact)) {
            fprintf(stderr, "math-survey: no function%s is named %s\n", count ? "" : " of one argument", argv[i]);
            return EXIT_FAILURE;
        }
        passed &= survey(function, width, count);
    }
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
