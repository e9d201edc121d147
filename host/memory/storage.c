#include "host/memory/storage.h"

#include "host/objects.h"

#include <stdlib.h>

/// The backlog is at most this many allocations, this many bytes, and this share of the device's memory.
enum { MAX_UNUSED_COUNT = 1024, MAX_UNUSED_BYTES = 1 << 30, UNUSED_SHARE = 16 };

gpu_status storage_allocate(gpu_context *context, enum memory_kind kind, size_t size, struct storage **storage) {
    struct storage *made = calloc(1, sizeof *made);
    if (!made) return fail_out_of_host_memory();
    made->allocation = (struct allocation){.kind = kind, .size = size};
    gpu_status status = BACKEND_CALL(context->backend, allocate, context, &made->allocation);
    if (status == GPU_SUCCESS)
        *storage = made;
    else
        free(made);
    return status;
}

static struct storage *look_up(const struct tree *tree, uint64_t address) {
    struct storage *found = (struct storage *)tree_floor(tree, address);
    return found && address - found->extent.start < found->extent.size ? found : NULL;
}

static void add_to_index(struct tree *tree, struct storage *storage) {
    // Borrowed memory may overlap any other.
    storage->is_indexed = !look_up(tree, storage->extent.start);
    storage->node.key = storage->extent.start;
    if (storage->is_indexed) tree_insert(tree, &storage->node);
}

struct storage *storage_find(gpu_context *context, uint64_t address) {
    struct storage_lists *lists = &context->state->storage;
    // Oldest first, since what is borrowed from one of our own buffers is younger than that.
    for (struct owned *link = lists->live.previous; !lists->is_indexed && link != &lists->live; link = link->previous)
        add_to_index(&lists->by_address, storage_of(link));
    lists->is_indexed = true;
    return look_up(&lists->by_address, address);
}

void storage_retain(gpu_context *context, struct storage *storage) {
    struct storage_lists *lists = &context->state->storage;
    if (storage->references++ > 0 || storage->extent.size == 0) return;
    context->state->pool.used_bytes += storage->pooled_size;
    owned_add(&lists->live, &storage->link);
    if (lists->is_indexed) add_to_index(&lists->by_address, storage);
}

bool storage_unreference(gpu_context *context, struct storage *storage) {
    if (--storage->references > 0) return false;
    if (storage->extent.size == 0) return true;
    context->state->pool.used_bytes -= storage->pooled_size;
    owned_remove(&storage->link);
    if (storage->is_indexed) tree_remove(&context->state->storage.by_address, storage->node.key);
    objects_note_free(context, storage->extent);
    return true;
}

static void release(gpu_context *context, struct storage *storage) {
    BACKEND_CALL(context->backend, release, context, &storage->allocation);
    free(storage);
}

void storage_retire(gpu_context *context, struct storage *storage) {
    const struct backend *backend = context->backend;
    bool waits = backend->release_waits && !storage->deleter;
    // A backend can order the reuse of device memory after queued work, but not the host's next write to its own.
    bool lingers = storage->deleter || (backend->query_stream && storage->allocation.kind != MEMORY_DEVICE);
    if (!waits && !lingers) {
        release(context, storage);
        return;
    }
    struct storage_lists *lists = &context->state->storage;
    struct storage **list = waits ? &lists->retired : &lists->lingering;
    storage->next_unused = *list;
    *list = storage;
    lists->unused_count++;
    lists->unused_bytes += storage->allocation.size;
}

void storage_drop(gpu_context *context, struct storage *storage) {
    if (storage && storage_unreference(context, storage)) storage_retire(context, storage);
}

/// Empties a list whose memory no work uses. Gives the borrowed part of it, for call_deleters.
static struct storage *release_list(gpu_context *context, struct storage **list) {
    struct storage *borrowed = NULL;
    while (*list) {
        struct storage *storage = *list;
        *list = storage->next_unused;
        context->state->storage.unused_count--;
        context->state->storage.unused_bytes -= storage->allocation.size;
        if (storage->deleter) {
            storage->next_unused = borrowed;
            borrowed = storage;
        } else {
            release(context, storage);
        }
    }
    return borrowed;
}

static void call_deleters(struct storage *borrowed) {
    for (struct storage *next; borrowed; borrowed = next) {
        next = borrowed->next_unused;
        borrowed->deleter(borrowed->owner);
        free(borrowed);
    }
}

void storage_release_retired(gpu_context *context) { release_list(context, &context->state->storage.retired); }

/// A lost device runs nothing, and the next wait reports the loss.
static bool stream_is_idle(gpu_context *context, gpu_stream *stream) {
    bool idle = false;
    gpu_status status = BACKEND_CALL(context->backend, query_stream, context, stream, &idle);
    return status == GPU_SUCCESS ? idle : status == GPU_ERROR_DEVICE_LOST;
}

static bool is_idle(gpu_context *context) {
    if (!context->backend->query_stream) return true;
    // Asking about any stream would spoil another library's capture.
    FOR_EACH_OWNED(stream, &context->state->streams)
        if (context_is_captured((gpu_stream *)stream)) return false;
    FOR_EACH_OWNED(stream, &context->state->streams)
        if (!stream_is_idle(context, (gpu_stream *)stream)) return false;
    return stream_is_idle(context, NULL);
}

void storage_collect(gpu_context *context) {
    struct storage_lists *lists = &context->state->storage;
    if (lists->unused_count == 0 || !context_lock_to_free(context)) return;
    struct storage *borrowed = lists->lingering && is_idle(context) ? release_list(context, &lists->lingering) : NULL;
    context_unlock(context, GPU_SUCCESS);
    call_deleters(borrowed);
}

void storage_flush(gpu_context *context) {
    struct storage_lists *lists = &context->state->storage;
    // A deleter may free another of this context's buffers.
    for (bool again = true; again && lists->unused_count > 0 && context_lock_to_free(context);) {
        if (lists->lingering) (void)BACKEND_CALL(context->backend, wait_context, context);
        struct storage *borrowed = release_list(context, &lists->lingering), *retired = lists->retired;
        lists->retired = NULL;
        context_unlock(context, GPU_SUCCESS);
        // This waits for work that other threads have queued since, so it must not hold them up.
        release_list(context, &retired);
        again = borrowed != NULL;
        call_deleters(borrowed);
    }
}

void storage_limit_backlog(gpu_context *context) {
    const struct storage_lists *lists = &context->state->storage;
    if (lists->unused_count < MAX_UNUSED_COUNT && lists->unused_bytes <= MAX_UNUSED_BYTES &&
        lists->unused_bytes <= context->device->properties.memory_size / UNUSED_SHARE)
        return;
    context_wait(context, NULL); // So that the lock is not held meanwhile.
    storage_flush(context);
}
