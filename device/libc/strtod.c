// Text to floating point. Each width has a workspace of its own size.
#include "device/numbers/parse.h"

#include <stdlib.h>

float strtof(const char *restrict text, char **restrict end) {
    uint32_t workspace[DIGITS_WORDS_32];
    return float_of_bits(__cgpu_parse_real(text, end, BINARY32, workspace));
}

double strtod(const char *restrict text, char **restrict end) {
    uint32_t workspace[DIGITS_WORDS_64];
    return double_of_bits(__cgpu_parse_real(text, end, BINARY64, workspace));
}

long double strtold(const char *restrict text, char **restrict end) { return strtod(text, end); }
double atof(const char *text) { return strtod(text, NULL); }
