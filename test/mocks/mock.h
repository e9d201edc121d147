// A stand-in for CUDA's driver and HIP's runtime. Device memory is host memory, and a kernel is a host function.
// A misuse that a real driver might let pass, such as a call in the wrong context, aborts.
#pragma once

#include "common/wire.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    MOCK_MAX_DEVICES = 3,
    MOCK_STATIC_SHARED_SIZE = 1024,
    MOCK_USUAL_SHARED_SIZE = 48 << 10,
    MOCK_LARGE_SHARED_SIZE = 227 << 10,
    MOCK_FRAME_SIZE = 200,
    MOCK_MAX_STACK_SIZE = 512 << 10,
    MOCK_FAULT = 719,
    MOCK_LOWEST_ADDRESS = 1 << 16, ///< Those below are not known to the driver.
};
#define MOCK_MEMORY_SIZE (UINT64_C(6) << 30)

struct mock_device {
    const char *name, *architecture;
    int major, minor;
    bool integrated;
};

struct mock_launch {
    const char *kernel;
    struct wire_link link;
    unsigned grid[3], block[3], shared_size;
    void *stream;
    void **pointers;       ///< One way to give the arguments,
    const char *arguments; ///< and the other, which is HIP's only one.
};

struct mock {
    // What a test sets.
    bool is_hip;
    int version, start_result, device_count;
    struct mock_device devices[MOCK_MAX_DEVICES];
    int load_result;
    const char *load_errors, *load_notes;
    void (*run)(const struct mock_launch *launch);
    long failing_call; ///< The call of this number gives `failure`. A call that frees still frees.
    int failure;
    atomic_bool lost;
    bool events_pending;

    // What a test reads.
    atomic_long calls, objects, device_bytes, spinning_waits, sleeping_waits, switches;
    atomic_size_t stack_limit;
    char code[256]; ///< The start of the latest module, if `keeps_code`.
    bool keeps_code;
};

extern struct mock mock;

/// The calling thread's device, or -1 where CUDA has no current context.
int mock_current_device(void);
void mock_set_current_device(int device);
