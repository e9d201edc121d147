// What the number parsers and formatters know of characters.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { CASE_BIT = 'a' - 'A', NOT_A_DIGIT = 36 };

/// 0 to 9 for a digit, 10 to 35 for a letter of either case, or NOT_A_DIGIT.
static inline uint32_t digit_value(char c) {
    uint32_t digit = (uint32_t)c - '0', letter = (uint32_t)(c | CASE_BIT) - 'a';
    if (digit < 10) return digit;
    return letter < 26 ? letter + 10 : NOT_A_DIGIT;
}

static inline char digit_character(uint32_t value, bool upper_case) {
    return (char)(value < 10 ? '0' + value : (upper_case ? 'A' : 'a') + value - 10);
}

static inline bool is_space(int c) { return c == ' ' || (uint32_t)c - '\t' <= '\r' - '\t'; }

/// Returns the text after a sign, if there is one.
static inline const char *read_sign(const char *text, bool *negative) {
    *negative = *text == '-';
    return text + (*text == '-' || *text == '+');
}

static inline const char *skip_spaces(const char *text) {
    while (is_space(*text)) text++;
    return text;
}

static inline bool has_hex_prefix(const char *text) { return text[0] == '0' && (text[1] | CASE_BIT) == 'x'; }
