// Valid JSON texts: edge cases of each scalar, and seeded documents that are made of them.
#pragma once

#include "test/libc/device.h"
#include "test/support/random.h"

// clang-format off
static const char *const scalars[] = {
    "null", "true", "false", "0", "-0", "-0.0e-0", "7", "1E+2", "0.1", "1e39", "1e309", "-1e-999", "123456789.125",
    "9223372036854775807", "9223372036854775808", "-9223372036854775808", "-9223372036854775809",
    "18446744073709551615", "18446744073709551616", "184467440737095516150", "-1",
    "\"\"", "\"a\"", "\"\\u0061\"", "\"\x7f/\"", "\"\\\"\\\\\\/\\b\\f\\n\\r\\t\"", "\"a\\u0000b\"",
    "\"\\u007F\\u0080\\u07ff\\u0800\\uD7FF\\ue000\\uffff\"", "\"\\ud800\\udc00\\uDBFF\\uDFFF\"",
    "\"\xc2\x80\xdf\xbf\xe0\xa0\x80\xed\x9f\xbf\xee\x80\x80\"", "\"\xf0\x90\x80\x80\xf4\x8f\xbf\xbf\"",
};
enum { FIRST_STRING = 21 };
// clang-format on

static inline char *write_space(char *text, uint64_t *seed) {
    while (random_below(seed, 5) == 0) *text++ = " \t\r\n"[random_below(seed, 4)];
    return text;
}

static inline char *write_value(char *text, uint64_t *seed, int depth) {
    text = write_space(text, seed);
    if (random_below(seed, 5) >= (uint64_t)depth)
        return write_space(stpcpy(text, scalars[random_below(seed, COUNT_OF(scalars))]), seed);
    bool is_object = random_below(seed, 2);
    *text++ = is_object ? '{' : '[';
    for (uint64_t count = random_below(seed, 5), i = 0; i < count; i++) {
        if (i) *text++ = ',';
        if (is_object) {
            const char *name = scalars[FIRST_STRING + random_below(seed, COUNT_OF(scalars) - FIRST_STRING)];
            text = stpcpy(write_space(stpcpy(write_space(text, seed), name), seed), ":");
        }
        text = write_value(text, seed, depth - 1);
    }
    return write_space(stpcpy(write_space(text, seed), is_object ? "}" : "]"), seed);
}
