// Reads one conversion of a printf format. The compiler, the device and the host all use this one reading.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { CONVERSION_ABSENT = -1, CONVERSION_FROM_ARGUMENT = -2 };

enum conversion_flag { FLAG_LEFT = 1, FLAG_PLUS = 2, FLAG_SPACE = 4, FLAG_ALTERNATE = 8, FLAG_ZERO = 16 };

struct conversion {
    uint32_t flags;
    int32_t width;     ///< Or CONVERSION_ABSENT or CONVERSION_FROM_ARGUMENT. Saturates at INT32_MAX.
    int32_t precision; ///< Likewise.
    uint32_t bytes;    ///< The size of an integer argument: 1, 2, 4 or 8. For %c and %s, 8 means wide.
    char letter;       ///< Zero when the format ends inside the conversion.
};

static inline uint32_t conversion_flag_of(char c) {
    switch (c) {
    case '-': return FLAG_LEFT;
    case '+': return FLAG_PLUS;
    case ' ': return FLAG_SPACE;
    case '#': return FLAG_ALTERNATE;
    case '0': return FLAG_ZERO;
    default: return 0;
    }
}

static inline const char *conversion_read_count(const char *text, int32_t *count) {
    if (*text == '*') {
        *count = CONVERSION_FROM_ARGUMENT;
        return text + 1;
    }
    for (; *text >= '0' && *text <= '9'; text++) {
        int32_t so_far = *count < 0 ? 0 : *count;
        *count = so_far > (INT32_MAX - 9) / 10 ? INT32_MAX : so_far * 10 + (*text - '0');
    }
    return text;
}

/// C23's w32 or wf32. A width that no type has is left unread, and so counts as an unknown conversion.
static inline const char *conversion_read_bits(const char *text, uint32_t *bytes) {
    bool is_fast = text[1] == 'f';
    const char *digits = text + 1 + is_fast;
    int32_t bits = 0;
    const char *end = conversion_read_count(digits, &bits);
    if (bits != 8 && bits != 16 && bits != 32 && bits != 64) return text;
    *bytes = is_fast && bits > 8 ? 8 : (uint32_t)bits / 8;
    return end;
}

static inline const char *conversion_read_length(const char *text, uint32_t *bytes) {
    if (*text == 'w') return conversion_read_bits(text, bytes);
    for (;; text++) {
        switch (*text) {
        case 'h': *bytes = *bytes == 4 ? 2 : 1; break;
        case 'j':
        case 'l':
        case 'L':
        case 'q':
        case 't':
        case 'z':
        case 'Z': *bytes = 8; break;
        default: return text;
        }
    }
}

/// `text` points just past a '%'. Returns the text after the conversion.
static inline const char *conversion_read(const char *text, struct conversion *conversion) {
    *conversion = (struct conversion){.width = CONVERSION_ABSENT, .precision = CONVERSION_ABSENT, .bytes = 4};
    // The apostrophe asks for digit grouping, which the C locale does not have.
    for (; conversion_flag_of(*text) || *text == '\''; text++) conversion->flags |= conversion_flag_of(*text);
    text = conversion_read_count(text, &conversion->width);
    if (*text == '.') {
        conversion->precision = 0;
        text = conversion_read_count(text + 1, &conversion->precision);
    }
    text = conversion_read_length(text, &conversion->bytes);
    conversion->letter = *text;
    if (*text == 'C' || *text == 'S') { // POSIX's names for %lc and %ls.
        conversion->letter = *text == 'C' ? 'c' : 's';
        conversion->bytes = 8;
    }
    return *text ? text + 1 : text;
}

/// What a conversion takes from the arguments, after any `*` width and precision.
enum conversion_argument { ARGUMENT_NONE, ARGUMENT_INTEGER, ARGUMENT_REAL, ARGUMENT_POINTER, ARGUMENT_STRING };

static inline enum conversion_argument conversion_argument(const struct conversion *conversion) {
    switch (conversion->letter) {
    case 'b':
    case 'B':
    case 'c':
    case 'd':
    case 'i':
    case 'o':
    case 'u':
    case 'x':
    case 'X': return ARGUMENT_INTEGER;
    case 'a':
    case 'A':
    case 'e':
    case 'E':
    case 'f':
    case 'F':
    case 'g':
    case 'G': return ARGUMENT_REAL;
    case 'n':
    case 'p': return ARGUMENT_POINTER;
    case 's': return ARGUMENT_STRING;
    default: return ARGUMENT_NONE;
    }
}
