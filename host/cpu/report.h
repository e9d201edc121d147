// Failures that the twin itself finds, such as divergence and races.
#pragma once

#include "host/cpu/worker.h"

/// Records a failure of thread `index` of the running block, as a kernel would.
__attribute__((format(printf, 5, 6))) void worker_report(struct worker *worker, gpu_failure_kind kind, uint32_t index,
                                                         const char *site, const char *format, ...);

struct thread_name {
    char text[40];
};
/// As in "(3, 1, 0)", from a flat index.
struct thread_name worker_thread_name(const struct worker *worker, uint32_t index);

/// Two threads wait in different calls, so neither can go on. The failure is the first one's.
void report_divergence(struct worker *worker, struct rendezvous one, struct rendezvous other);
