// A worker is one OS thread's share of a launch: it takes blocks from the job and runs each to its end.
#pragma once

#include "common/twin.h"
#include "common/wire.h"
#include "host/backend.h"
#include "host/cpu/fiber.h"
#include "host/cpu/gangs.h"
#include "host/cpu/platform.h"
#include "host/cpu/races.h"
#include "host/cpu/stacks.h"

#include <stdatomic.h>

/// One launch. Workers change nothing here but `next_block`.
struct job {
    twin_run *run;
    twin_declare *declare;                ///< NULL unless the image is checked.
    const struct twin_gang_kernel *gangs; ///< If set, it runs in place of `run`, unless the job is cooperative.
    const struct launch *launch;
    const struct wire_link *link;
    uint32_t kernel_index, warp_size, worker_count;
    bool cooperative;  ///< Its threads wait for each other, so each needs a fiber.
    size_t stack_size; ///< How far beneath the top of a stack its limit lies.
    size_t frame_size; ///< No function of the kernel has more in variables.
    uint64_t block_count;
    _Alignas(CACHE_LINE_SIZE) _Atomic uint64_t next_block;
};

/// The call that some threads wait in, as the first of them made it.
struct rendezvous {
    const char *site;
    enum twin_wait kind;
    uint32_t thread;
};

/// A live lane is running, or else in one of the three masks.
struct warp {
    uint64_t ready, in_warp_call, in_barrier;
    struct rendezvous rendezvous;
    uint64_t votes;
    uint32_t round; ///< How many warp calls it has completed.
};

struct thread {
    struct fiber fiber;
    const void *stack_limit;
    uint32_t index[3];
    uint32_t offered, source_lane; ///< Of its shuffle.
    uint64_t answer;               ///< What the call that it waits in will return.
    bool finished;                 ///< Its fiber is between two calls of the kernel.
};

struct worker {
    struct twin_worker twin;
    struct job *job;
    uint64_t blocks_left; ///< Of those that it has taken.
    /// What a fiber calls each time that it is resumed afresh. It returns at the next such time.
    void (*body)(struct worker *worker);

    struct fiber scheduler; ///< Runs on the OS thread's own stack.
    struct stacks stacks;
    struct thread *threads; ///< One for each stack.
    struct races races;
    struct gangs gangs;

    // The running block of a cooperative job.
    uint32_t thread_count, warp_count, warp_shift;
    uint32_t running;          ///< The flat index of the running thread.
    struct rendezvous barrier; ///< Its site is NULL while no thread waits there.
    struct warp warps[TWIN_MAX_WARPS];
};

static inline struct worker *worker_of(struct twin_worker *twin) { return (struct worker *)twin; }

static inline void unflatten(uint64_t flat, const uint32_t dimensions[3], uint32_t index[3]) {
    for (int axis = 0; axis < 3; axis++) {
        index[axis] = (uint32_t)(flat % dimensions[axis]);
        flat /= dimensions[axis];
    }
}

/// NULL if memory runs out.
struct worker *worker_create(void);
void worker_destroy(struct worker *worker);
/// Gets the stacks and the shared memory that `job` needs, on the OS thread that will run it.
GPU_MUST_CHECK gpu_status worker_prepare(struct worker *worker, struct job *job);

// For the three ways to run a block.

/// Moves on to another block, or returns false if none is left.
bool worker_next_block(struct worker *worker);
/// Readies a thread's fiber to call `body` when it is next resumed, whatever it was in the middle of.
void worker_reset_thread(struct worker *worker, uint32_t index);

/// Each runs blocks until none is left: with a loop over each row of threads, as gangs, or with a fiber for each
/// thread.
void run_rows(struct worker *worker);
void run_gangs(struct worker *worker);
void run_cooperatively(struct worker *worker);
