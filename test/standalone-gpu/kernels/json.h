#pragma once

#include <gpu/json.h>

enum { LONGEST_RECORD = 300, NAME_SIZE = 24, MOST_VALUES = 40 };

struct record {
    char text[LONGEST_RECORD];
    uint32_t length;
};

/// What is absent from a record stays zero.
struct fields {
    size_t error_offset, count;
    int64_t id, sum;
    float score;
    gpu_json_status status;
    char name[NAME_SIZE];
    bool active;
};
