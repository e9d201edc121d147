// The front end's state for a context, and the rules for calling its backend.
#pragma once

#include "common/wire.h"
#include "host/driver.h"
#include "host/os.h"
#include "host/tree.h"

#include <stdatomic.h>

enum { REMEMBERED_FREES = 256 };

/// What host/objects.c knows of the memory that checked kernels may use.
struct objects {
    bool is_current;    ///< The device's table has every buffer and variable, and no others.
    bool has_variables; ///< `variables` has those of every module.
    atomic_bool wants_red_zones;
    struct allocation table;
    struct wire_object *live; ///< A copy of the table.
    struct wire_variable *variables;
    size_t live_count, variable_count, free_count;
    struct wire_object freed[REMEMBERED_FREES]; ///< A ring.
};

struct storage_lists {
    struct owned live;      ///< What buffers and graphs keep alive.
    struct tree by_address; ///< The same. Only graphs need this, so it is kept from its first use on.
    bool is_indexed;
    struct storage *retired;                  ///< Unused, and to be released when the whole device is next waited for.
    struct storage *lingering;                ///< Unused, and to be released once this context's own work is done.
    atomic_size_t unused_count, unused_bytes; ///< Of both.
};

struct buffer_pool {
    struct tree idle;    ///< By size class, and then by age.
    struct owned by_age; ///< The same, newest first.
    size_t limit, used_bytes, idle_bytes;
    uint64_t free_count;
    double checked_at; ///< When the driver was last asked how much memory is left.
};

struct context_state {
    /// Guards everything below but the atomics and `pinned`, and every slot of a backend that is not thread-safe.
    os_mutex lock;
    atomic_bool lost;
    char loss[512]; ///< What the first call to see the loss said. Written once, before `lost`.
    int loss_vendor_code;
    atomic_flag recording_loss;
    atomic_size_t references; ///< One until the context is closed, and one for each retained buffer.
    struct owned modules, buffers, streams, events, graphs;
    struct storage_lists storage;
    struct buffer_pool pool;
    struct host_staging *staging; ///< Made on first use, by the thread that has set `staging_busy`.
    atomic_flag staging_busy;
    atomic_bool closed;   ///< Only exported buffers keep it alive.
    os_mutex pinned_lock; ///< Apart from `lock`, so that a queued copy never waits for a drain. Nothing comes after it.
    struct tree pinned;   ///< From a host address to its allocation.
    const void *_Atomic callback_thread; ///< Identifies the thread that is inside the print callback, if any.
    struct services *services;
    struct objects objects;
};

/// Fails where the context must not be touched at all: after a fork, at exit, and within its own print callback.
/// A call that frees an object does nothing then.
GPU_MUST_CHECK gpu_status context_check(const gpu_context *context);

/// Marks this thread as inside the print callback, or no longer so.
void context_set_in_callback(gpu_context *context, bool inside);

/// Come before and after a call of the backend. They lock only if it needs that. After a successful begin,
/// `context_end` must follow; it gives `status` back, and remembers a loss of the device.
GPU_MUST_CHECK gpu_status context_begin(gpu_context *context);
gpu_status context_end(gpu_context *context, gpu_status status);
/// The same, but these always lock, for calls that touch the front end's state too.
GPU_MUST_CHECK gpu_status context_lock(gpu_context *context);
gpu_status context_unlock(gpu_context *context, gpu_status status);
/// Locks in order to free an object, which must work on a lost device too. False where context_check fails.
bool context_lock_to_free(gpu_context *context);

/// Drops a reference. The last one closes the backend's context.
void context_release(gpu_context *context);
/// Frees the handle of a context whose backend is not open, and drops its reference to the driver.
void context_free(gpu_context *context);

/// Fails unless `stream` is NULL or belongs to `context`.
GPU_MUST_CHECK gpu_status context_check_stream(const gpu_context *context, const gpu_stream *stream);
/// Whether work for `stream` goes into another library's graph.
bool context_is_captured(gpu_stream *stream);
/// Between a begin and an end: waits for one stream, or for everything where the backend has one queue.
gpu_status context_wait_stream(gpu_context *context, gpu_stream *stream);
/// Waits for one stream, or all if `stream` is NULL. It holds no lock that it need not.
gpu_status context_wait(gpu_context *context, gpu_stream *stream);

static inline void owned_add(struct owned *list, struct owned *object) {
    *object = (struct owned){.previous = list, .next = list->next};
    list->next->previous = object;
    list->next = object;
}

static inline void owned_remove(struct owned *object) {
    object->previous->next = object->next;
    object->next->previous = object->previous;
}

/// The body may free `object`.
#define FOR_EACH_OWNED(object, list)                                                   \
    for (struct owned *object = (list)->next, *next_ = object->next; object != (list); \
         object = next_, next_ = object->next)
