#pragma once

#include <gpu/f128.h>

enum { PRINTED_SIZE = 48 };
#define PRINT_FORMAT "%.36g"

struct f128_result {
    gpu_f128 sum, difference, product, quotient, root, from_integer, widened;
    double as_double;
    int64_t as_integer;
    gpu_f128_order order;
    char text[PRINTED_SIZE];
};
