// Spreads a job's blocks over the calling thread and a context's helper threads.
#pragma once

#include "host/cpu/worker.h"

struct pool;

/// `size` counts the caller. Helpers start when a job first has blocks for them. Returns NULL if memory runs out.
struct pool *pool_create(uint32_t size);
void pool_destroy(struct pool *pool);
/// Returns when every block has run. One call at a time. Where helpers cannot start, the caller does their work.
GPU_MUST_CHECK gpu_status pool_run(struct pool *pool, struct job *job);
