// One device with one module loaded, for the length of a test. What the kernels print is kept, not shown.
#pragma once

#include "test/support/devices.h"

#include <inttypes.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

extern struct rig {
    gpu_context *context;
    gpu_module *module;
    const gpu_device_properties *device;
    uint32_t width;
} rig;

/// `index` is the test's `_i`.
void rig_start(int index, gpu_image image);
/// A fixture for tcase_add_checked_fixture: it frees all that the calls below gave.
void rig_stop(void);

/// Zeroed host memory, and untyped buffers.
void *scratch(size_t size);
gpu_buffer *zeroed(size_t size);
gpu_buffer *upload(const void *data, size_t size);
void *download(const gpu_buffer *buffer);
/// What has been printed since the last call.
char *take_output(gpu_output output);

static inline gpu_launch_config shape(uint32_t blocks, uint32_t threads) {
    return (gpu_launch_config){.grid = {blocks, 1, 1}, .block = {threads, 1, 1}};
}

/// Each launches a kernel and synchronizes. FAIL requires the launch to end in a failure, and gives it.
#define RUN(kernel, config, ...) rig_run(kernel, config, GPU_ARGS(__VA_ARGS__))
#define FAIL(kernel, config, ...) rig_fail(kernel, config, GPU_ARGS(__VA_ARGS__))
void rig_run(const char *kernel, gpu_launch_config config, const gpu_arg *args, size_t count);
gpu_failure rig_fail(const char *kernel, gpu_launch_config config, const gpu_arg *args, size_t count);

// Check's own assertions make a system call even when they hold, which is too slow for loops.

/// Compares integers. The rest is a format that says where.
#define EXPECT_EQUAL(got, wanted, where, ...)                                                                  \
    do {                                                                                                       \
        uint64_t got_ = (uint64_t)(got), wanted_ = (uint64_t)(wanted);                                         \
        if (got_ != wanted_)                                                                                   \
            ck_abort_msg("%s is %#" PRIx64 ", not %#" PRIx64 ", at " where, #got, got_, wanted_, __VA_ARGS__); \
    } while (0)

#define EXPECT_TEXT(text, part)                                                               \
    do {                                                                                      \
        const char *text_ = (text), *part_ = (part);                                          \
        if (!strstr(text_, part_)) ck_abort_msg("\"%s\" is not in \"%.900s\"", part_, text_); \
    } while (0)

/// The kernels pin the lines that fail with #line.
#define EXPECT_FAILURE(failure, wanted_kind, wanted_file, wanted_line) \
    do {                                                               \
        ck_assert_int_eq((failure).kind, wanted_kind);                 \
        EXPECT_TEXT((failure).file, wanted_file);                      \
        ck_assert_uint_eq((failure).line, wanted_line);                \
    } while (0)
