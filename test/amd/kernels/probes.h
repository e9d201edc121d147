// The types that the probes and the host share.
#pragma once

#include <stdint.h>

/// LLVM's layout for amdgcn would put `wide` at 8, and make the struct 32 bytes.
struct tagged {
    char tag;
    unsigned __int128 wide;
    uint32_t after;
};

// Six such frames must fit in the 16 KiB that NVIDIA's Vulkan gives a thread.
enum { TABLE_LENGTH = 3, FRAME_WORDS = 640 };

/// As the arguments of `mixed` lie.
struct mixed_arguments {
    char letter;
    unsigned __int128 wide;
    short small;
    struct tagged record;
    _Bool flag;
    void *out;
    float real;
};
