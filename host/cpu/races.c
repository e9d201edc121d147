#include "host/cpu/report.h"

#ifdef TWIN_TRIPLE
#include <stdlib.h>
#include <string.h>

/// A NaN as any real, and out of range as an index or an address.
enum { POISON = 0xff };

struct shared_variable {
    char *address;
    size_t size, first_history;
    const char *name;
};

struct access {
    const char *site;
    uint64_t time : 54, thread : 10;
};
_Static_assert(TWIN_MAX_BLOCK_THREADS <= 1 << 10, "an access has room for its thread");

/// Two reads are enough to hold one that a later writer is not ordered after, where any is.
struct byte_history {
    struct access write, read, earlier_read;
};

static void declare_shared(struct twin_worker *twin, void *address, uint64_t size, const char *name) {
    struct races *races = &worker_of(twin)->races;
    if (races->variable_count == races->variable_capacity) {
        size_t capacity = 2 * races->variable_capacity + 8;
        struct shared_variable *variables = realloc(races->variables, capacity * sizeof *variables);
        if (!variables) {
            races->out_of_memory = true;
            return;
        }
        races->variables = variables;
        races->variable_capacity = capacity;
    }
    races->variables[races->variable_count++] = (struct shared_variable){address, size, races->history_count, name};
    races->history_count += size;
}

gpu_status races_prepare(struct worker *worker) {
    static const struct twin_services services = {.declare_shared = declare_shared};
    struct races *races = &worker->races;
    struct twin_worker *twin = &worker->twin;
    races->variable_count = races->history_count = 0;
    races->out_of_memory = false;
    twin->services = &services;
    worker->job->declare(twin);
    declare_shared(twin, twin->dynamic_shared, twin->dynamic_shared_size, "gpu_dynamic_shared()");
    if (races->out_of_memory) return fail_out_of_host_memory();
    if (races->history_count <= races->history_capacity) return GPU_SUCCESS;

    // Histories need no clearing afterwards: what they hold is older than the barrier that begins a block.
    struct byte_history *histories = calloc(races->history_count, sizeof *histories);
    if (!histories) return fail_out_of_host_memory();
    free(races->histories);
    races->histories = histories;
    races->history_capacity = races->history_count;
    return GPU_SUCCESS;
}

void races_free(struct races *races) {
    free(races->variables);
    free(races->histories);
}

void races_begin_block(struct races *races) {
    for (size_t i = 0; i < races->variable_count; i++)
        memset(races->variables[i].address, POISON, races->variables[i].size);
    races_note_barrier(races);
}

static uint32_t warp_of(const struct worker *worker, uint32_t thread) { return thread / worker->twin.warp_size; }

/// Whether `past` is ordered before what `thread` does now.
static bool precedes(const struct worker *worker, struct access past, uint32_t thread) {
    const struct races *races = &worker->races;
    uint64_t time = past.time;
    if (time < races->barrier || past.thread == thread) return true;
    uint32_t warp = warp_of(worker, thread);
    if (warp_of(worker, past.thread) == warp && time < races->warp_calls[warp]) return true;
    // Both threads have fenced since, as they do where a lock or a flag orders them. Which lock is not followed.
    return time < races->fences[past.thread] && time < races->fences[thread];
}

static void note_read(const struct worker *worker, struct byte_history *history, struct access now) {
    // A read by another warp is the one to keep, since no warp call will order it.
    bool keep_earlier = !precedes(worker, history->earlier_read, now.thread) &&
                        warp_of(worker, history->earlier_read.thread) != warp_of(worker, now.thread) &&
                        warp_of(worker, history->read.thread) == warp_of(worker, now.thread);
    if (!keep_earlier && !precedes(worker, history->read, now.thread)) history->earlier_read = history->read;
    history->read = now;
}

/// Adds an access to a byte's history, unless it races with one there, which this returns.
static const struct access *note_access(const struct worker *worker, struct byte_history *history, struct access now,
                                        bool writes) {
    if (!precedes(worker, history->write, now.thread)) return &history->write;
    if (!writes) {
        note_read(worker, history, now);
        return NULL;
    }
    if (!precedes(worker, history->read, now.thread)) return &history->read;
    if (!precedes(worker, history->earlier_read, now.thread)) return &history->earlier_read;
    history->write = now;
    return NULL;
}

static const struct shared_variable *find_variable(const struct races *races, const void *address) {
    for (size_t i = 0; i < races->variable_count; i++)
        if ((uintptr_t)address - (uintptr_t)races->variables[i].address < races->variables[i].size)
            return &races->variables[i];
    return NULL;
}

static uint32_t flat_thread(const struct twin_worker *twin) {
    return twin->thread_idx[0] + twin->block_dim[0] * (twin->thread_idx[1] + twin->block_dim[1] * twin->thread_idx[2]);
}

void races_access(struct twin_worker *twin, const void *address, uint64_t size, uint32_t writes, const char *site) {
    struct worker *worker = worker_of(twin);
    struct races *races = &worker->races;
    if (!address) races->fences[flat_thread(twin)] = ++races->clock;
    const struct shared_variable *variable = find_variable(races, address);
    if (!variable) return;

    struct access now = {site, races->clock, flat_thread(twin)};
    size_t first = (uintptr_t)address - (uintptr_t)variable->address;
    for (size_t byte = first; byte < variable->size && byte - first < size; byte++) {
        struct byte_history *history = &races->histories[variable->first_history + byte];
        const struct access *rival = note_access(worker, history, now, writes);
        if (!rival) continue;
        worker_report(worker, GPU_FAILURE_RACE, now.thread, site,
                      "thread %s %s byte %zu of %s, which thread %s %s at %s with no barrier between",
                      worker_thread_name(worker, now.thread).text, writes ? "writes" : "reads", byte, variable->name,
                      worker_thread_name(worker, rival->thread).text, rival == &history->write ? "wrote" : "read",
                      rival->site);
        twin->services->stop(twin);
    }
}
#endif
