// How the cpu backend calls a twin image, and what the image calls back. Part of image format 1.
#pragma once

#include <stdint.h>

struct twin_worker;

/// Calls from the running thread. A `site` is "file:line"; calls whose sites differ as text are different calls.
struct twin_services {
    void (*barrier)(struct twin_worker *worker, const char *site);
    uint64_t (*ballot)(struct twin_worker *worker, uint32_t vote, const char *site);
    /// `lane` is below the warp's width. An absent or exited lane gives the caller's own value.
    /// The result has 32 bits.
    uint64_t (*shuffle)(struct twin_worker *worker, uint32_t value, uint32_t lane, const char *site);
    /// Ends the running thread, whose index is in the worker. It does not return.
    void (*stop)(struct twin_worker *worker);
    /// Checked images only: one shared variable of the kernel, at its address for the calling OS thread.
    void (*declare_shared)(struct twin_worker *worker, void *address, uint64_t size, const char *name);
    /// Checked images only: a plain load or store, which may or may not be of shared memory, is about to happen.
    void (*access)(struct twin_worker *worker, const void *address, uint64_t size, uint32_t writes, const char *site);
};

/// One for each OS thread. A block's threads all run on one OS thread, since its shared variables are thread-local.
/// The host sets `thread_idx` and `stack_limit` again each time that it resumes a fiber.
struct twin_worker {
    uint32_t thread_idx[3], block_idx[3], block_dim[3], grid_dim[3];
    uint32_t warp_size;
    uint32_t dynamic_shared_size;
    void *dynamic_shared;
    /// A recursive call whose frame lies below this fails. The host keeps TWIN_STACK_RESERVE bytes of stack beneath it.
    const void *stack_limit;
    const struct twin_services *services;
};

enum { TWIN_STACK_RESERVE = 32 << 10, TWIN_ARGUMENT_ALIGNMENT = 64 };

/// The image exports one for each kernel. It runs `count` threads in a loop, along x from `worker->thread_idx`, which
/// it updates before any call back. A kernel that synchronizes or has warp calls needs a fiber for each thread, and
/// count 1.
#define TWIN_RUN_PREFIX "__cgpu_run_"
typedef void twin_run(struct twin_worker *worker, const void *arguments, uint32_t count);

/// A checked image also exports one of these for each kernel. It calls declare_shared for each shared variable.
#define TWIN_DECLARE_PREFIX "__cgpu_declare_"
typedef void twin_declare(struct twin_worker *worker);
