// Measures the largest error of the device's math functions, for docs/accuracy.md.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sweep.h"

static const char USAGE[] =
    "usage: math-survey every [FUNCTION]...         every float, for functions of one argument\n"
    "       math-survey float COUNT [FUNCTION]...   seeded samples\n"
    "       math-survey double COUNT [FUNCTION]...\n";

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
