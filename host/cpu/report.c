#include "host/cpu/report.h"

#ifdef TWIN_TRIPLE
#include <stdio.h>
#include <string.h>

struct thread_name worker_thread_name(const struct worker *worker, uint32_t index) {
    uint32_t axes[3];
    unflatten(index, worker->twin.block_dim, axes);
    struct thread_name name;
    snprintf(name.text, sizeof name.text, "(%u, %u, %u)", axes[0], axes[1], axes[2]);
    return name;
}

void worker_report(struct worker *worker, gpu_failure_kind kind, uint32_t index, const char *site, const char *format,
                   ...) {
    const struct job *job = worker->job;
    struct wire_control *control = (struct wire_control *)job->link->control;
    struct wire_failure *failure = &control->failure;
    if (__atomic_fetch_add(&failure->thread_count, 1, __ATOMIC_RELAXED) != 0) return;
    failure->kind = kind;
    failure->kernel = job->link->first_kernel + job->kernel_index;
    memcpy(failure->block, worker->twin.block_idx, sizeof failure->block);
    unflatten(index, worker->twin.block_dim, failure->thread);
    size_t length = strlen(site), kept = length < sizeof failure->site ? length : sizeof failure->site - 1;
    memcpy(failure->site, site + length - kept, kept + 1);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->message, sizeof failure->message, format, arguments);
    va_end(arguments);
    __atomic_store_n((uint32_t *)control->doorbell, 1, __ATOMIC_RELAXED);
}

static const char *name_of(enum twin_wait kind) { return kind == TWIN_BARRIER ? "barrier" : "warp call"; }

void report_divergence(struct worker *worker, struct rendezvous one, struct rendezvous other) {
    worker_report(worker, GPU_FAILURE_DIVERGENCE, one.thread, one.site,
                  "thread %s waits in this %s, while thread %s waits in the %s at %s",
                  worker_thread_name(worker, one.thread).text, name_of(one.kind),
                  worker_thread_name(worker, other.thread).text, name_of(other.kind), other.site);
}
#endif
