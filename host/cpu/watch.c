#include "host/cpu/watch.h"

#include "host/cpu/worker.h"

#ifdef TWIN_TRIPLE
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static bool is_watched, steps_threads;
static _Thread_local const struct worker *running_worker;

void twin_watch(void) { is_watched = true; }

void twin_step_threads(void) { steps_threads = true; }

bool twin_find_position(struct twin_position *position) {
    const struct worker *worker = running_worker;
    if (!worker) return false;
    const uint32_t *size = worker->twin.block_dim;
    bool is_alone = size[0] * size[1] * size[2] == 1;
    *position = (struct twin_position){.has_thread = worker->job->cooperative || is_alone};
    memcpy(position->block, worker->twin.block_idx, sizeof position->block);
    if (!is_alone) memcpy(position->thread, worker->twin.thread_idx, sizeof position->thread);
    return true;
}

void watch_adjust_job(struct job *job) {
    if (!steps_threads) return;
    job->cooperative = true;
    job->gangs = NULL;
}

void watch_run(struct worker *worker, void (*run)(struct worker *worker)) {
    enum { SIGNAL_STACK_SIZE = 256 << 10 };
    if (!is_watched) return run(worker);
    // The kernel may have run off its own stack.
    stack_t own = {.ss_sp = malloc(SIGNAL_STACK_SIZE), .ss_size = SIGNAL_STACK_SIZE}, previous;
    bool has_stack = own.ss_sp && sigaltstack(&own, &previous) == 0;
    running_worker = worker;
    run(worker);
    running_worker = NULL;
    if (has_stack) sigaltstack(&previous, NULL);
    free(own.ss_sp);
}
#endif
