#pragma once

#include <gpu/types.h>

struct lane_input {
    int64_t value;
    bool vote, returns_early;
};

struct lane_result {
    uint64_t ballot;
    int64_t broadcast, least;
    uint32_t width, lane, warp, down, up, butterfly, popcount;
    float sum;
    bool all, any, uniform;
};
