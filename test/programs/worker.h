// A worker is a process that opens one device, and runs bundles on it until none is left.
#pragma once

#include "test/programs/programs.h"

#include <stdatomic.h>

enum { EXIT_DEVICE_LOST = 3, EXIT_NO_DEVICE = 77 };
enum { TWIN_NARROWEST_WARP = 8, TWIN_USUAL_WARP = 32, TWIN_WIDEST_WARP = 64 };

/// One load of a bundle. The twin has a job for each width that the bundle's sections name.
struct job {
    const struct bundle *bundle;
    uint32_t twin_warp_size;
};

/// What all the workers of a backend share. It lies in shared memory.
struct queue {
    gpu_backend backend;
    size_t stack_size;
    unsigned time_limit; ///< Seconds for each load and each launch. SIGALRM ends a worker that takes longer.
    struct job *jobs;
    size_t job_count;
    atomic_size_t next_job, passed, failed, skipped;
};

/// Where a worker is. It lies in shared memory too, so that it outlives a crash.
struct progress {
    const struct job *job;         ///< NULL between jobs.
    const struct section *section; ///< NULL while the bundle is loaded or unloaded.
    char device[256];              ///< Its name, or why there is none.
};

/// Goes on from `progress`, if that names a job and a section, and then takes jobs from the queue.
_Noreturn void work(struct queue *queue, struct progress *progress);

/// Prints one line about the program that `progress` names, and counts it as failed.
__attribute__((format(printf, 3, 4))) void report_failure(struct queue *queue, const struct progress *progress,
                                                          const char *format, ...);
