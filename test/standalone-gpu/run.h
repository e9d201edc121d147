// What a group uses to run its kernels on one device and to check their results.
//
// A group frees nothing: its memory and buffers last until it ends. A failed host call ends it as a failure.
#pragma once

#include "test/support/random.h"

#include <gpu/host.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum variant { DEBUG_VARIANT, FAST_VARIANT, VARIANT_COUNT };

struct group {
    const char *name;
    void (*test)(void);
    gpu_image (*images[VARIANT_COUNT])(void);
};

extern const struct group groups[];
extern const size_t group_count;

struct tally {
    uint64_t launches, checks, failures, skips;
};

/// The group that is running.
extern struct run {
    const struct group *group;
    gpu_context *context;
    gpu_module *module;
    const gpu_device_properties *device;
    bool small;
    uint64_t seed;
    struct tally tally;
} run;

/// The context must print through capture_text.
struct tally run_group(gpu_context *context, const struct group *group, enum variant variant, bool small);
void capture_text(void *unused, gpu_output output, const char *text, size_t length);
/// What the device has printed since the last call.
char *take_text(gpu_output output);

// Checks

__attribute__((format(printf, 3, 4))) void record_failure(const char *file, int line, const char *format, ...);
#define EXPECT(condition, ...) \
    (run.tally.checks++, (condition) ? (void)0 : record_failure(__FILE__, __LINE__, __VA_ARGS__))

void expect_equal(const char *file, int line, const char *what, size_t index, uint64_t got, uint64_t want);
/// Compares two integers, or the bits of two floats. `index` is for the message.
#define EXPECT_EQUAL(index, got, want) expect_equal(__FILE__, __LINE__, #got, index, (uint64_t)(got), (uint64_t)(want))
#define EXPECT_FLOAT(index, got, want) expect_equal(__FILE__, __LINE__, #got, index, float_bits(got), float_bits(want))
#define EXPECT_DOUBLE(index, got, want) \
    expect_equal(__FILE__, __LINE__, #got, index, double_bits(got), double_bits(want))
/// Every NaN has the same bits here.
uint64_t float_bits(float value);
uint64_t double_bits(double value);

void require_status(const char *file, int line, gpu_status got, gpu_status want);
#define MUST(call) require_status(__FILE__, __LINE__, call, GPU_SUCCESS)

// Memory

void *host_zeros(size_t size);
#define HOST(T, count) ((T *)host_zeros(sizeof(T) * (count)))

/// With no `values`, the buffer holds a pattern that no kernel should leave. A write past its end is a failure.
gpu_buffer *new_buffer(gpu_element element, size_t count, const void *values);
#define UPLOAD(values, count) new_buffer(GPU_ELEMENT(__typeof__(*(values))), count, values)
#define OUTPUT(T, count) new_buffer(GPU_ELEMENT(T), count, NULL)
#define ZEROS(T, count) new_buffer(GPU_ELEMENT(T), count, HOST(T, count))
void *download(const gpu_buffer *buffer);

// Launches

/// If the device lacks a feature that the kernel needs, the rest of the group is skipped.
gpu_function *find_kernel(const char *name);
gpu_status launch_and_wait(const char *kernel, gpu_launch_config config, const gpu_arg *args, size_t arg_count);
#define LAUNCH_EXPECTING(status, kernel, config, ...) \
    require_status(__FILE__, __LINE__, launch_and_wait(#kernel, config, GPU_ARGS(__VA_ARGS__)), status)
#define LAUNCH(kernel, config, ...) LAUNCH_EXPECTING(GPU_SUCCESS, kernel, config, __VA_ARGS__)

static inline gpu_launch_config blocks_of(uint32_t blocks, uint32_t threads) {
    return (gpu_launch_config){.grid = {blocks, 1, 1}, .block = {threads, 1, 1}};
}

/// Enough blocks to cover `extent`.
static inline gpu_launch_config covering(gpu_dim3 extent, gpu_dim3 block) {
    gpu_dim3 grid = {(extent.x - 1) / block.x + 1, (extent.y - 1) / block.y + 1, (extent.z - 1) / block.z + 1};
    return (gpu_launch_config){.grid = grid, .block = block};
}

// Inputs

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline uint32_t scaled(uint32_t full, uint32_t small) { return run.small ? small : full; }
static inline uint64_t any_bits(void) { return random_next(&run.seed); }
static inline uint32_t any_below(uint32_t bound) { return (uint32_t)random_below(&run.seed, bound); }
static inline double any_between(double low, double high) { return random_between(&run.seed, low, high); }
void *any_bytes(size_t size);
/// From -1 to 1.
float *any_floats(size_t count);
