// The memory behind buffers and pinned blocks. It is counted, and released without making the one who frees it wait.
// The caller holds the context's lock, except where a function says otherwise.
#pragma once

#include "host/context.h"

struct storage {
    struct tree_node node;        ///< In the tree of live, pinned or idle memory.
    struct allocation allocation; ///< Borrowed memory has only its size here.
    struct wire_object extent;    ///< What its first buffer covered. Pinned memory has none.
    struct owned link;            ///< In the list of live or of idle memory.
    bool is_indexed;              ///< In the tree of live memory.
    size_t references;            ///< From buffers, graphs and gpu_pinned_alloc.
    void (*deleter)(void *owner); ///< Set for borrowed memory.
    void *owner;
    struct storage *next_unused;

    // For memory of the pool. All but the size are for while it is idle.
    size_t pooled_size;
    gpu_stream *freed_on; ///< Work on this stream may still use it, unless it is settled.
    bool settled;
    gpu_event *fence;
};

static inline struct storage *storage_of(struct owned *link) {
    return (struct storage *)((char *)link - offsetof(struct storage, link));
}

/// Gives memory with no references, in no tree. The caller is between a context_begin and a context_end.
GPU_MUST_CHECK gpu_status storage_allocate(gpu_context *context, enum memory_kind kind, size_t size,
                                           struct storage **storage);
/// The live memory that holds `address`, or NULL.
struct storage *storage_find(gpu_context *context, uint64_t address);

/// The first reference makes memory live.
void storage_retain(gpu_context *context, struct storage *storage);
/// Drops a reference. True if it was the last, and the caller must now retire the memory or put it in the pool.
GPU_MUST_CHECK bool storage_unreference(gpu_context *context, struct storage *storage);
/// Releases memory with no references, now or once queued work is done with it.
void storage_retire(gpu_context *context, struct storage *storage);
/// Does both. `storage` may be NULL.
void storage_drop(gpu_context *context, struct storage *storage);

/// Releases the retired memory, which waits for the device if there is any.
void storage_release_retired(gpu_context *context);

// The caller of these does not hold the lock, since a deleter may call into the library.

/// Releases what can be with no wait.
void storage_collect(gpu_context *context);
/// Waits for the device if there is unused memory, and releases all of it.
void storage_flush(gpu_context *context);
/// The same, but only if so much has piled up that more should not be allocated first.
void storage_limit_backlog(gpu_context *context);
