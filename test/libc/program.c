// Ordinary C that is built twice, as a kernel and against the host's library. The two must print the same.
#include "test/support/random.h"

#include <complex.h>
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TRIALS = 24 };

typedef unsigned __int128 uint128;

static void print_numbers(uint64_t *seed) {
    char text[400], *end;
    union {
        uint64_t bits;
        double value;
    } number = {random_next(seed)};
    int length = snprintf(text, sizeof text, "%.*e|%+12.3f|%a|%#hhx|%-5c|%" PRId64, (int)random_below(seed, 30),
                          number.value, number.value, number.value, (int)number.bits, 'x', (int64_t)number.bits);
    double value = strtod(text, &end);
    printf("%s %d %a %td %ld\n", text, length, value, end - text, strtol(strrchr(text, '|') + 1, NULL, 0));

    // An odd integer just above 2^24 or 2^53 lies halfway between two results.
    uint64_t odd = random_below(seed, 1000) | 1;
    snprintf(text, sizeof text, "%" PRIu64 ".0 %" PRIu64 "0e-1", (1 << 24) + odd, (UINT64_C(1) << 53) + odd);
    float single = strtof(text, &end);
    printf("%a %a\n", single, strtod(end, NULL));
}

static void print_wide(uint128 value) {
    printf("%016" PRIx64 "%016" PRIx64 " ", (uint64_t)(value >> 64), (uint64_t)value);
}

static void print_operators(uint64_t *seed) {
    uint128 a = (uint128)random_next(seed) << 64, b = (uint128)random_next(seed) << 64;
    a |= random_next(seed);
    b = b >> random_below(seed, 128) | 1;
    print_wide(a * b);
    print_wide(a / b);
    print_wide(a % b);
    print_wide((__int128)a / (__int128)b);
    print_wide((__int128)a % (__int128)b);
    print_wide((uint128)((double)a / 3));
    print_wide((__int128)((float)(__int128)a / 3));
    __int128 product;
    printf("%d ", __builtin_mul_overflow((__int128)(a >> 64), (__int128)b, &product));

    // Small integers keep every step exact, whichever formula the host uses.
    double complex x = (double)random_below(seed, 99) - 7 * I, y = 3 + (double)random_below(seed, 99) * I;
    float complex quotient = (float complex)x / (float complex)(y - cimag(y) * I + 1 + 4 * I);
    printf("%g %g %g %g ", creal(x * y), cimag(conj(x * y)), crealf(quotient), cimagf(quotient));
    printf("%a\n", __builtin_powi(1.5, (int)random_below(seed, 20)));
}

static int compare_words(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

static void print_words(uint64_t *seed) {
    char text[48] = {0}, *words[sizeof text], *rest;
    for (size_t i = 0; i < sizeof text - 1; i++) text[i] = "abc ,"[random_below(seed, 5)];
    memmove(text + random_below(seed, 9), text + 4, 30);
    const char *found = strstr(text, "aba");
    printf("%td", found ? found - text : -1);
    size_t count = 0;
    for (char *word = strtok_r(text, " ,", &rest); word; word = strtok_r(NULL, " ,", &rest)) words[count++] = word;
    qsort(words, count, sizeof *words, compare_words);
    for (size_t i = 0; i < count; i++) printf(" %c%s", toupper(*words[i]), words[i] + 1);
    const char *key = "ab";
    printf(" %d\n", bsearch(&key, words, count, sizeof *words, compare_words) != NULL);
}

/// No kernel reaches this, so its hosted calls do no harm.
int file_exists(const char *path) {
    FILE *file = fopen(path, "r");
    return file && fclose(file) == 0;
}

int main(void) {
    uint64_t seed = 1;
    for (int i = 0; i < TRIALS; i++) {
        print_numbers(&seed);
        print_operators(&seed);
        print_words(&seed);
    }
    return 0;
}
