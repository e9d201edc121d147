// A target layer for the device library as host code. Its threads interleave at atomics in an order that a seed fixes,
// and the lanes of a warp form groups as a GPU's do, which the twin's never do.
#pragma once

#include "common/heap.h"

#include <gpu/types.h>
#include <setjmp.h>

typedef void thread_body(uint32_t thread);

struct simulation {
    thread_body *body;
    uint32_t threads, warp_size; ///< Each warp is a block.
    uint64_t seed;
    /// Unless NULL, runs alone now and then, while every other thread stands wherever it has got to.
    void (*interruption)(void);
};

void simulate(struct simulation simulation);
/// Runs `body` on OS threads, each a block of its own.
void run_on_host_threads(thread_body *body, uint32_t threads);

/// Replaces the heap with an empty one of `size` bytes that lies `offset` bytes into a page.
void start_heap(size_t size, size_t offset);
struct heap_usage heap_usage(void);
bool is_in_heap(const void *block, size_t size);

void *device_malloc(size_t size);
void *device_calloc(size_t count, size_t size);
void *device_realloc(void *block, size_t size);
void *device_aligned_alloc(size_t alignment, size_t size);
void device_free(void *block);

/// Stands for --checked.
extern bool is_checked;

/// A failure that no FAILURE_OF awaits fails the test.
extern jmp_buf *failure_handler;

/// The kind of failure that `statement` reports, or GPU_FAILURE_NONE.
#define FAILURE_OF(statement)                \
    __extension__({                          \
        jmp_buf handler;                     \
        failure_handler = &handler;          \
        latest_failure = GPU_FAILURE_NONE;   \
        if (setjmp(handler) == 0) statement; \
        failure_handler = NULL;              \
        latest_failure;                      \
    })
extern gpu_failure_kind latest_failure;
