#pragma once

#include <gpu/f128.h>

enum { NUMBER_SIZE = 200 };

struct number {
    char text[NUMBER_SIZE];
};

struct parsed {
    gpu_f128 as_f128;
    double as_double;
    float as_float;
    uint32_t float_length, double_length, f128_length;
};
