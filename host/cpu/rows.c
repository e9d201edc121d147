// Runs a kernel whose threads never wait for each other: the image loops over each row of a block.
// One fiber runs them all. That gives them a stack of a known size, and a way out for a thread that stops.
#include "host/cpu/worker.h"

#ifdef TWIN_TRIPLE
#include <string.h>

static void yield_to_scheduler(struct worker *worker) {
    fiber_switch(&worker->threads[0].fiber, &worker->scheduler, 0);
}

static void stop(struct twin_worker *twin) { yield_to_scheduler(worker_of(twin)); }

/// Carries on from the worker's thread index.
static void finish_block(struct twin_worker *twin, twin_run *run, const void *arguments) {
    uint32_t *index = twin->thread_idx;
    const uint32_t *size = twin->block_dim;
    for (; index[2] < size[2]; index[2]++, index[1] = 0)
        for (; index[1] < size[1]; index[1]++, index[0] = 0)
            if (index[0] < size[0]) run(twin, arguments, size[0] - index[0]);
    index[2] = 0;
}

static void finish_blocks(struct worker *worker) {
    twin_run *run = worker->job->run;
    const void *arguments = worker->job->launch->arguments;
    do finish_block(&worker->twin, run, arguments);
    while (worker_next_block(worker));
    worker->threads[0].finished = true;
    yield_to_scheduler(worker);
}

void run_rows(struct worker *worker) {
    static const struct twin_services services = {.stop = stop, .access = races_access};
    if (!worker_next_block(worker)) return;
    struct thread *thread = &worker->threads[0];
    worker->body = finish_blocks;
    worker->twin.services = &services;
    worker->twin.stack_limit = thread->stack_limit;
    memset(worker->twin.thread_idx, 0, sizeof worker->twin.thread_idx);
    for (;; worker->twin.thread_idx[0]++) {
        worker_reset_thread(worker, 0);
        fiber_switch(&worker->scheduler, &thread->fiber, 0);
        if (thread->finished) return;
    }
}
#endif
