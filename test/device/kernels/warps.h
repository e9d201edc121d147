#pragma once

#include <stdint.h>

struct lane {
    uint32_t width, lane, warp, warp_count, voters;
};

/// Of a size that is no multiple of a register's.
struct parcel {
    uint8_t bytes[11];
};

struct cargo {
    double real;
    uint32_t word;
    uint8_t byte;
    struct parcel parcel;
};

enum { DOWN, UP, XOR, BROADCAST, PATTERN_COUNT };

struct votes {
    uint64_t ballot;
    uint32_t all, any, count, uniform;
};

struct numbers {
    int64_t i64;
    uint64_t u64;
    double f64;
    int32_t i32;
    uint32_t u32;
    float f32;
};

struct reductions {
    struct numbers sum, min, max;
};
