// Runs kernels that gcc has compiled, and prints what run-programs should expect of each. It shares no code with the
// cpu backend, so that the two cannot share a fault.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_ARGUMENTS = 4, MAX_BLOCK_SIZE = 256, MAX_OFFER_SIZE = 32 };

struct launch {
    const char *kernel;
    void (*call)(void);
    uint32_t grid, block;
    uint32_t stack_size;    ///< The GPU_LIMIT_STACK_SIZE that it needs, or 0.
    bool has_thread_locals; ///< If so, each thread is one of the host's, and none may wait for another.
    bool uses_warps;        ///< If so, it runs once at each width.
    struct argument {
        const void *bytes;
        size_t size;
    } arguments[MAX_ARGUMENTS];
};

/// Adds a launch for `main` to run.
void add_launch(const struct launch *launch);

#define ARGUMENT(object) {&(object), sizeof(object)}
#define LAUNCH(name, argument_list, ...)                                                         \
    static void call_##name(void) { name argument_list; }                                        \
    __attribute__((constructor)) static void add_##name(void) {                                  \
        static const struct launch launch = {.kernel = #name, .call = call_##name, __VA_ARGS__}; \
        add_launch(&launch);                                                                     \
    }

/// Where the running thread is.
extern struct position {
    uint32_t thread, block, block_size, warp_size;
} current;

enum scope { WARP, BLOCK };

/// Waits until every live thread of the warp or block has called this with the same `site`, and offers them a value.
void rendezvous(enum scope scope, int site, const void *value, size_t size);

/// Copies what a thread offered at the caller's last rendezvous. Returns false if that thread was not there.
bool read_offer(uint64_t thread, void *value, size_t size);

_Noreturn void end_thread(void);
