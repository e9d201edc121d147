// What a new process does in the row first_start: it runs the kernel sha256 on one block of zeros.
#pragma once

#include <stdint.h>

#define FIRST_KERNEL "sha256"
enum { DIGEST_WORDS = 8, MESSAGE_WORDS = 16 };

/// The process writes this to its standard output.
struct first_answer {
    uint32_t digest[DIGEST_WORDS];
    uint8_t device_uuid[16];
};
