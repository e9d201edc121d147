#pragma once

#include <gpu/types.h>

enum { LINE_SIZE = 160 };
#define LINE_FORMAT "%6d|%-#10x|%lu|%.*s|%c|%.3f|%e|%g|%a|%%"

struct line_case {
    uint64_t bits;
    double real;
    uint32_t capacity;
};

struct line {
    char text[LINE_SIZE];
    int length;
};

#define LINE_ARGUMENTS(given)                                                                                 \
    (int)(int16_t)(given).bits, (unsigned)(given).bits, (unsigned long)(given).bits, (int)((given).bits % 9), \
        "abcdefg", 'A' + (int)((given).bits % 26), (given).real, (given).real, (given).real, (given).real
