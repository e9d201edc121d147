// One call of printf and of snprintf, which a test writes and a kernel makes.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum format_argument { TAKES_INT, TAKES_LONG, TAKES_DOUBLE, TAKES_STRING, TAKES_WIDE_STRING };

struct format_case {
    char format[32]; ///< Takes a width, a precision and one value.
    int32_t width, precision;
    uint32_t argument; ///< A format_argument.
    uint64_t bits;     ///< Zero makes a string NULL.
    char string[8];
    uint32_t wide_string[8];

    int32_t length;
    char text[1600];
};
