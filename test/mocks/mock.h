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
    MOCK_MAX_PARAMETERS = 8, ///< For a kernel in a graph.
    MOCK_FAULT = 719,
    MOCK_LOWEST_ADDRESS = 1 << 16, ///< Those below are not known to the driver.
};
#define MOCK_LINKED_CODE "what the linker made"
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
    int load_result, link_result, launch_result;
    const char *load_errors, *load_notes;
    void (*run)(const struct mock_launch *launch);
    /// The size of a kernel's parameter, or zero after its last. A graph copies the arguments by this.
    size_t (*parameter_size)(const char *kernel, size_t index);
    const void *pageable; ///< Memory that the driver does not know, though it takes any other for its own.
    long failing_call;    ///< The call of this number gives `failure`. A call that frees still frees.
    int failure;
    atomic_bool lost;
    bool events_pending, streams_busy;
    bool refuses_copies;   ///< Pitched ones, and those in a graph.
    void *captured_stream; ///< Another library is capturing it.
    size_t memory_size;    ///< Unless this is zero, the device has only so much to allocate.

    // What a test reads.
    atomic_long calls, objects, device_bytes, spinning_waits, sleeping_waits, switches;
    atomic_long stream_waits, graphs_built, nodes_changed, replays, programmatic_edges;
    atomic_size_t stack_limit;
    char code[256]; ///< The start of the latest module, if `keeps_code`.
    bool keeps_code;
    unsigned linked_registers, link_options; ///< The latest linker's limit, and how many options it had.
};

extern struct mock mock;

/// The calling thread's device, or -1 where CUDA has no current context.
int mock_current_device(void);
void mock_set_current_device(int device);
/// What hipGetLastError would give this thread.
int mock_last_error(void);
