// Lets a program's own signal handler ask what the twin was running. The library installs none.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct twin_position {
    uint32_t block[3], thread[3];
    bool has_thread; ///< If not, several of the block's threads were running together, as vector code.
};

/// Comes before any launch. From then on, each OS thread has a stack for signal handlers while it runs blocks.
void twin_watch(void);
/// Later launches run one thread at a time. That is slow, and makes each position exact.
void twin_step_threads(void);
/// Safe in a signal handler. False unless this OS thread is running a watched kernel.
bool twin_find_position(struct twin_position *position);

// For the pool.
struct job;
struct worker;
void watch_adjust_job(struct job *job);
void watch_run(struct worker *worker, void (*run)(struct worker *worker));
