// Graphs, pooled memory, parts and pitched copies, on real devices. The same tests run in three programs: as shipped,
// under AddressSanitizer, and on Vulkan queues that run nothing sooner than they must. A file's cases share one
// context, since a GPU can take seconds to open.
#pragma once

#include "runtime.gpu.h"
#include "test/host/checks.h"
#include "test/support/random.h"

extern gpu_context *context;
extern gpu_module *module;
extern struct text printed[2];

/// Sets those three.
void open_runtime(int device);
const gpu_device_properties *device_properties(void);

gpu_stream *new_stream(void);
gpu_event *new_event(void);
/// Zeros.
gpu_buffer *new_words(size_t count);
uint32_t word_at(const gpu_buffer *buffer, size_t index);
void *new_pinned(size_t bytes);

/// A few blocks on `stream`, for the kernel `step`.
gpu_launch_config on(gpu_stream *stream);
static inline uint32_t stepped(uint32_t word, uint32_t salt) { return word * 3 + salt; }

typedef void test_adder(TCase *tests, const TTest *test);
void add_copy_tests(TCase *tests, test_adder *add);
void add_graph_tests(TCase *tests, test_adder *add);
void add_stream_tests(TCase *tests, test_adder *add);
