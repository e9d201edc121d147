// Slow and plain forms of the device library's text calls.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/// Encodes a bit at a time, and returns the text's length.
static inline size_t reference_base64(char *text, const uint8_t *data, size_t size, bool for_url) {
    const char *alphabet = for_url ? "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
                                   : "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t length = 0;
    for (size_t first = 0; first < 8 * size; first += 6) {
        int digit = 0;
        for (size_t bit = first; bit < first + 6; bit++)
            digit = 2 * digit + (bit < 8 * size && data[bit / 8] >> (7 - bit % 8) & 1);
        text[length++] = alphabet[digit];
    }
    while (!for_url && length % 4) text[length++] = '=';
    return length;
}

/// The offsets are SIZE_MAX where there is no match.
struct reference_matches {
    size_t first, last, count;
};

static inline struct reference_matches reference_search(const char *text, size_t length, const char *pattern,
                                                        size_t pattern_length) {
    struct reference_matches matches = {SIZE_MAX, SIZE_MAX, 0};
    for (size_t at = 0; at + pattern_length <= length; at++) {
        if (memcmp(text + at, pattern, pattern_length) != 0) continue;
        if (matches.count++ == 0) matches.first = at;
        matches.last = at;
    }
    return matches;
}
