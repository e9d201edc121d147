#pragma once

#include <gpu/base64.h>

enum { MOST_BYTES = 50, MOST_CHARACTERS = GPU_BASE64_ENCODED_SIZE(MOST_BYTES) };

struct base64_case {
    uint8_t data[MOST_BYTES];
    char text[MOST_CHARACTERS];
    uint32_t size, length;
    gpu_base64_form form;
};

struct base64_answer {
    gpu_base64_result encoded, decoded;
    char text[MOST_CHARACTERS];
    uint8_t data[MOST_BYTES];
};
