#include "host/cpu/worker.h"

#ifdef TWIN_TRIPLE
#include <stdlib.h>
#include <string.h>

enum {
    /// Beneath the limit, for frames larger than the compiler foresaw, sanitizers' reports and signal handlers.
    SPARE_STACK_SIZE = TWIN_STACK_RESERVE + (192 << 10),
    /// For the vectors that a region spills.
    GANG_STACK_SIZE = 1 << 20,
    /// A worker takes this fraction of its fair share of what is left, so that all end together.
    SHARE_DIVISOR = 8,
};

struct worker *worker_create(void) { return calloc(1, sizeof(struct worker)); }

static void free_threads(struct worker *worker) {
    for (size_t i = 0; i < worker->stacks.count; i++) fiber_abandon(&worker->threads[i].fiber);
    stacks_unmap(&worker->stacks);
    free(worker->threads);
    worker->threads = NULL;
}

void worker_destroy(struct worker *worker) {
    if (!worker) return;
    free_threads(worker);
    races_free(&worker->races);
    gangs_free(&worker->gangs);
    free(worker->twin.dynamic_shared);
    free(worker);
}

static size_t larger(size_t a, size_t b) { return a > b ? a : b; }

static gpu_status reserve_threads(struct worker *worker, size_t count, size_t stack_size) {
    if (count <= worker->stacks.count && stack_size <= worker->stacks.size) return GPU_SUCCESS;
    // Never shrinking keeps kernels that take turns from mapping stacks at every launch.
    size_t new_count = larger(count, worker->stacks.count), new_size = larger(stack_size, worker->stacks.size);
    free_threads(worker);
    worker->threads = calloc(new_count, sizeof *worker->threads);
    if (!worker->threads) return fail_out_of_host_memory();
    if (stacks_map(&worker->stacks, new_count, new_size) || stacks_map(&worker->stacks, count, stack_size))
        return GPU_SUCCESS;
    return fail(GPU_ERROR_OUT_OF_MEMORY, "cannot map %zu stacks of %zu bytes: lower GPU_LIMIT_STACK_SIZE", count,
                stack_size);
}

/// The size is exact, so that AddressSanitizer sees an overrun.
static gpu_status reserve_dynamic_shared(struct twin_worker *twin, uint32_t size) {
    if (twin->dynamic_shared && size == twin->dynamic_shared_size) return GPU_SUCCESS;
    void *memory;
    if (posix_memalign(&memory, CACHE_LINE_SIZE, size ? size : 1) != 0) return fail_out_of_host_memory();
    free(twin->dynamic_shared);
    twin->dynamic_shared = memory;
    twin->dynamic_shared_size = size;
    return GPU_SUCCESS;
}

static void set_dimensions(uint32_t to[3], gpu_dim3 from) {
    to[0] = from.x;
    to[1] = from.y;
    to[2] = from.z;
}

static void advance(uint32_t index[3], const uint32_t dimensions[3]) {
    for (int axis = 0; axis < 3 && ++index[axis] == dimensions[axis]; axis++) index[axis] = 0;
}

gpu_status worker_prepare(struct worker *worker, struct job *job) {
    const struct launch *launch = job->launch;
    worker->job = job;
    worker->blocks_left = 0;
    worker->twin.warp_size = job->warp_size;
    set_dimensions(worker->twin.grid_dim, launch->grid);
    set_dimensions(worker->twin.block_dim, launch->block);
    worker->thread_count = job->cooperative ? launch->block.x * launch->block.y * launch->block.z : 1;
    // The last frame to pass its check may reach beneath the limit, and the one that fails lies beneath that.
    size_t spare = 2 * job->frame_size + SPARE_STACK_SIZE + (job->gangs ? GANG_STACK_SIZE : 0);
    TRY(reserve_threads(worker, worker->thread_count, job->stack_size + spare));
    TRY(reserve_dynamic_shared(&worker->twin, launch->dynamic_shared_size));

    uint32_t index[3] = {0};
    for (uint32_t i = 0; i < worker->thread_count; i++, advance(index, worker->twin.block_dim)) {
        size_t size;
        const char *stack = stacks_get(&worker->stacks, i, &size);
        worker->threads[i].stack_limit = stack + size - job->stack_size;
        memcpy(worker->threads[i].index, index, sizeof index);
    }
    if (job->gangs) return gangs_prepare(worker);
    return job->declare ? races_prepare(worker) : GPU_SUCCESS;
}

static bool take_blocks(struct worker *worker) {
    struct job *job = worker->job;
    uint64_t first = atomic_load_explicit(&job->next_block, memory_order_relaxed), count;
    bool may_wait = job->cooperative || (job->gangs && job->gangs->polls);
    do {
        if (first == job->block_count) return false;
        // A cooperative block may wait for the one before it, which had better not be at the end of another's share.
        count = may_wait ? 1 : (job->block_count - first) / (SHARE_DIVISOR * job->worker_count) + 1;
    } while (!atomic_compare_exchange_weak_explicit(&job->next_block, &first, first + count, memory_order_relaxed,
                                                    memory_order_relaxed));
    worker->blocks_left = count;
    unflatten(first, worker->twin.grid_dim, worker->twin.block_idx);
    return true;
}

bool worker_next_block(struct worker *worker) {
    if (worker->blocks_left > 0)
        advance(worker->twin.block_idx, worker->twin.grid_dim);
    else if (!take_blocks(worker))
        return false;
    worker->blocks_left--;
    if (worker->job->declare) races_begin_block(&worker->races);
    return true;
}

static void run_fiber(void *data) {
    struct worker *worker = data;
    for (;;) worker->body(worker);
}

void worker_reset_thread(struct worker *worker, uint32_t index) {
    struct thread *thread = &worker->threads[index];
    if (!thread->finished) {
        size_t size;
        char *stack = stacks_get(&worker->stacks, index, &size);
        fiber_abandon(&thread->fiber);
        fiber_start(&thread->fiber, stack, size, run_fiber, worker);
    }
    thread->finished = false;
}
#endif
