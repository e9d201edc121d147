// Allocation, views and pinned memory.
#include "host/buffer.h"

#include "common/element_types.h"
#include "host/memory/pool.h"
#include "host/objects.h"

#include <gpu/interop.h>
#include <inttypes.h>
#include <stdlib.h>

gpu_status buffer_add(gpu_buffer pattern, gpu_buffer **buffer) {
    gpu_buffer *added = malloc(sizeof *added);
    if (!added) return fail_out_of_host_memory();
    *added = pattern;
    if (added->storage) storage_retain(added->context, added->storage);
    objects_note_buffer(added->context);
    owned_add(&added->context->state->buffers, &added->owned);
    *buffer = added;
    return GPU_SUCCESS;
}

static gpu_status lock_and_add(gpu_buffer pattern, gpu_buffer **buffer) {
    TRY(context_lock(pattern.context));
    return context_unlock(pattern.context, buffer_add(pattern, buffer));
}

static gpu_status check_element(gpu_element element, size_t length) {
    const struct element_type *type = element_type_of(element.type);
    if (!type) return fail(GPU_ERROR_INVALID_VALUE, "%d is not a gpu_type", (int)element.type);
    if (element.size == 0 || (type->size && element.size != type->size))
        return fail(GPU_ERROR_INVALID_VALUE, "an element of type %s cannot have %zu bytes", gpu_type_name(element.type),
                    element.size);
    if (length > SIZE_MAX / element.size)
        return fail(GPU_ERROR_OUT_OF_MEMORY, "%zu elements of %zu bytes exceed the address space", length,
                    element.size);
    return GPU_SUCCESS;
}

static gpu_status try_allocating(gpu_context *context, enum memory_kind kind, size_t size, struct storage **storage) {
    TRY(context_begin(context));
    return context_end(context, storage_allocate(context, kind, size, storage));
}

static gpu_status allocate(gpu_context *context, enum memory_kind kind, size_t size, struct storage **storage) {
    storage_limit_backlog(context);
    gpu_status status = try_allocating(context, kind, size, storage);
    if (status != GPU_ERROR_OUT_OF_MEMORY || !context_lock_to_free(context)) return status;
    bool has_unused = context->state->storage.unused_count > 0;
    has_unused |= pool_reclaim(context);
    context_unlock(context, GPU_SUCCESS);
    if (!has_unused) return status;
    storage_flush(context);
    return try_allocating(context, kind, size, storage);
}

static gpu_status check_new(const gpu_buffer *pattern) {
    TRY(check_element(pattern->element, pattern->length));
    const gpu_device_properties *device = &pattern->context->device->properties;
    if (!device->max_buffer_size || buffer_size(pattern) <= device->max_buffer_size) return GPU_SUCCESS;
    return fail(GPU_ERROR_OUT_OF_MEMORY, "cannot allocate %zu bytes: the max_buffer_size of %s is %" PRIu64,
                buffer_size(pattern), device->name, device->max_buffer_size);
}

/// Makes the first buffer over new memory, or else retires that. The caller holds the lock.
static gpu_status add_first(gpu_buffer pattern, struct storage *storage, gpu_buffer **buffer) {
    pattern.storage = storage;
    pattern.address = storage->allocation.address;
    storage->extent = (struct wire_object){pattern.address, buffer_size(&pattern)};
    gpu_status status = buffer_add(pattern, buffer);
    if (status != GPU_SUCCESS) storage_retire(pattern.context, storage);
    return status;
}

static gpu_status allocate_buffer(gpu_buffer pattern, enum memory_kind kind, gpu_buffer **buffer) {
    TRY(check_new(&pattern));
    if (pattern.length == 0) return lock_and_add(pattern, buffer);
    struct storage *storage;
    TRY(allocate(pattern.context, kind, objects_padded_size(pattern.context, buffer_size(&pattern)), &storage));
    os_lock(&pattern.context->state->lock);
    return context_unlock(pattern.context, add_first(pattern, storage, buffer));
}

gpu_status gpu_buffer_alloc(gpu_context *context, gpu_element element, size_t length, gpu_buffer **buffer) {
    REQUIRE(context);
    REQUIRE(buffer);
    gpu_buffer pattern = {.context = context, .length = length, .element = element};
    return allocate_buffer(pattern, MEMORY_DEVICE, buffer);
}

gpu_status gpu_buffer_alloc_mapped(gpu_context *context, gpu_element element, size_t length, gpu_buffer **buffer) {
    REQUIRE(context);
    REQUIRE(buffer);
    gpu_buffer pattern = {.context = context, .length = length, .element = element};
    return allocate_buffer(pattern, MEMORY_MAPPED, buffer);
}

static gpu_status take_from_pool(gpu_buffer pattern, gpu_stream *stream, gpu_buffer **buffer) {
    if (context_is_captured(stream))
        return fail(GPU_ERROR_NOT_RECORDABLE, "cannot allocate on a stream that another library is capturing");
    struct storage *storage;
    TRY(pool_take(pattern.context, objects_padded_size(pattern.context, buffer_size(&pattern)), stream, &storage));
    return add_first(pattern, storage, buffer);
}

gpu_status gpu_buffer_alloc_async(gpu_context *context, gpu_element element, size_t length, gpu_stream *stream,
                                  gpu_buffer **buffer) {
    REQUIRE(context);
    REQUIRE(buffer);
    TRY(context_check_stream(context, stream));
    gpu_buffer pattern = {.context = context, .length = length, .element = element};
    // A graph runs at any later time and on any stream, so its memory is its own.
    if (length == 0 || (stream && stream->recording)) return allocate_buffer(pattern, MEMORY_DEVICE, buffer);
    TRY(check_new(&pattern));
    storage_limit_backlog(context);
    TRY(context_lock(context));
    return context_unlock(context, take_from_pool(pattern, stream, buffer));
}

static gpu_status check_foreign(const gpu_buffer *pattern) {
    gpu_context *context = pattern->context;
    TRY(check_element(pattern->element, pattern->length));
    size_t size = buffer_size(pattern);
    if (size > 0 && (pattern->address == 0 || size > UINT64_MAX - pattern->address))
        return fail(GPU_ERROR_INVALID_VALUE, "cannot adopt %zu bytes at address %#" PRIx64, size, pattern->address);
    if (size == 0 || !context->backend->check_adopted) return GPU_SUCCESS;
    TRY(context_begin(context));
    return context_end(context, BACKEND_CALL(context->backend, check_adopted, context, pattern->address, size));
}

gpu_status gpu_buffer_adopt(gpu_context *context, gpu_ptr ptr, gpu_element element, size_t length,
                            gpu_buffer **buffer) {
    REQUIRE(context);
    REQUIRE(buffer);
    gpu_buffer pattern = {.context = context, .address = ptr.address, .length = length, .element = element};
    TRY(check_foreign(&pattern));
    return lock_and_add(pattern, buffer);
}

gpu_status buffer_borrow(gpu_buffer pattern, void (*deleter)(void *owner), void *owner, gpu_buffer **buffer) {
    TRY(check_foreign(&pattern));
    struct storage *storage = malloc(sizeof *storage);
    if (!storage) return fail_out_of_host_memory();
    *storage = (struct storage){.allocation.size = buffer_size(&pattern),
                                .extent = {pattern.address, buffer_size(&pattern)},
                                .deleter = deleter,
                                .owner = owner};
    pattern.storage = storage;
    gpu_status status = lock_and_add(pattern, buffer);
    if (status != GPU_SUCCESS) free(storage);
    return status; // NOLINT(clang-analyzer-unix.Malloc): the buffer has the storage now.
}

/// With `is_ordered`, only work before this point of `stream` uses the memory.
static void free_buffer(gpu_buffer *buffer, bool is_ordered, gpu_stream *stream) {
    if (!buffer || buffer->is_part || !context_lock_to_free(buffer->context)) return;
    gpu_context *context = buffer->context;
    struct storage *storage = buffer->storage;
    if (!storage) objects_note_free(context, buffer_extent(buffer));
    owned_remove(&buffer->owned);
    free(buffer);
    bool is_unused = storage && storage_unreference(context, storage);
    bool is_pooled = is_unused && is_ordered && storage->pooled_size && !context_is_captured(stream);
    if (is_pooled)
        pool_put(context, storage, stream);
    else if (is_unused)
        storage_retire(context, storage);
    context_unlock(context, GPU_SUCCESS);
    if (is_unused && !is_pooled) storage_collect(context);
}

void gpu_buffer_free(gpu_buffer *buffer) { free_buffer(buffer, false, NULL); }

void gpu_buffer_free_async(gpu_buffer *buffer, gpu_stream *stream) {
    free_buffer(buffer, buffer && (!stream || (stream->context == buffer->context && !stream->recording)), stream);
}

void buffers_free_all(gpu_context *context) {
    struct context_state *state = context->state;
    FOR_EACH_OWNED(buffer, &state->buffers) gpu_buffer_free((gpu_buffer *)buffer);
    os_lock(&state->lock);
    while (state->pinned.root)
        storage_drop(context, (struct storage *)tree_remove(&state->pinned, state->pinned.root->key));
    pool_reclaim(context);
    os_unlock(&state->lock);
    storage_flush(context);
}

/// All but the list links, which other threads change.
static gpu_buffer pattern_of(const gpu_buffer *buffer) {
    return (gpu_buffer){.context = buffer->context,
                        .storage = buffer->storage,
                        .address = buffer->address,
                        .length = buffer->length,
                        .element = buffer->element,
                        .module = buffer->module,
                        .read_only = buffer->read_only};
}

static gpu_buffer narrowed(const gpu_buffer *buffer, size_t first, size_t length) {
    if (!buffer->context) return (gpu_buffer){.element = buffer->element, .asked = buffer->asked};
    if (first > buffer->length || length > buffer->length - first)
        return (gpu_buffer){.element = buffer->element, .asked = {first, length, buffer->length}};
    gpu_buffer pattern = pattern_of(buffer);
    pattern.address += first * buffer->element.size;
    pattern.length = length;
    return pattern;
}

gpu_status buffer_check(const gpu_buffer *buffer) {
    if (buffer->context) return GPU_SUCCESS;
    return fail(GPU_ERROR_INVALID_VALUE, "cannot view %zu elements from element %zu of a buffer of %zu",
                buffer->asked.length, buffer->asked.first, buffer->asked.whole_length);
}

gpu_status gpu_buffer_view(gpu_buffer *buffer, size_t first, size_t length, gpu_buffer **view) {
    REQUIRE(buffer);
    REQUIRE(view);
    gpu_buffer pattern = narrowed(buffer, first, length);
    TRY(buffer_check(&pattern));
    return lock_and_add(pattern, view);
}

static gpu_buffer *place(gpu_part *room, gpu_buffer pattern) {
    _Static_assert(sizeof pattern <= sizeof *room, "a gpu_part holds a buffer");
    pattern.is_part = true;
    return memcpy(room, &pattern, sizeof pattern);
}

gpu_buffer *gpu_buffer_part(gpu_part *room, const gpu_buffer *buffer, size_t first, size_t length) {
    return room && buffer ? place(room, narrowed(buffer, first, length)) : NULL;
}

gpu_buffer *gpu_buffer_part_at(gpu_part *room, gpu_context *context, gpu_ptr ptr, size_t bytes) {
    gpu_buffer pattern = {.context = context, .address = ptr.address, .length = bytes, .element = GPU_BYTES};
    // A null pointer has no bytes.
    if (!context || (!ptr.address && bytes)) pattern = (gpu_buffer){.element = GPU_BYTES, .asked.length = bytes};
    return room ? place(room, pattern) : NULL;
}

gpu_status gpu_buffer_view_as(gpu_buffer *buffer, gpu_element element, gpu_buffer **view) {
    REQUIRE(buffer);
    REQUIRE(view);
    TRY(buffer_check(buffer));
    TRY(check_element(element, 0));
    if (buffer_size(buffer) % element.size != 0)
        return fail(GPU_ERROR_INVALID_VALUE, "a buffer of %zu bytes is not a whole number of %zu-byte elements",
                    buffer_size(buffer), element.size);
    gpu_buffer pattern = pattern_of(buffer);
    pattern.length = buffer_size(buffer) / element.size;
    pattern.element = element;
    return lock_and_add(pattern, view);
}

gpu_status buffer_retain(gpu_buffer *buffer, gpu_buffer **retained) {
    gpu_context *context = buffer->context;
    TRY(context_lock(context));
    gpu_status status = buffer_add(pattern_of(buffer), retained);
    if (status == GPU_SUCCESS) {
        // It forms a list of its own, where closing the context does not find it.
        struct owned *links = &(*retained)->owned;
        owned_remove(links);
        *links = (struct owned){links, links};
        context->state->references++;
    }
    return context_unlock(context, status);
}

void buffer_release(gpu_buffer *retained) {
    gpu_context *context = retained->context;
    if (context_check(context) != GPU_SUCCESS) return;
    gpu_buffer_free(retained);
    if (context->state->closed) storage_flush(context);
    context_release(context);
}

size_t gpu_buffer_length(const gpu_buffer *buffer) { return buffer ? buffer->length : 0; }

gpu_element gpu_buffer_element(const gpu_buffer *buffer) { return buffer ? buffer->element : GPU_BYTES; }

gpu_ptr gpu_buffer_ptr(const gpu_buffer *buffer) { return (gpu_ptr){buffer ? buffer->address : 0}; }

gpu_context *gpu_buffer_context(const gpu_buffer *buffer) { return buffer ? buffer->context : NULL; }

bool gpu_buffer_is_read_only(const gpu_buffer *buffer) { return buffer && buffer->read_only; }

void *gpu_buffer_host(const gpu_buffer *buffer) {
    const struct allocation *allocation = buffer && buffer->storage ? &buffer->storage->allocation : NULL;
    if (!allocation || allocation->kind != MEMORY_MAPPED) return NULL;
    return (char *)allocation->host + (buffer->address - allocation->address);
}

gpu_status gpu_pinned_alloc(gpu_context *context, size_t bytes, void **host) {
    REQUIRE(context);
    REQUIRE(host);
    struct storage *storage;
    TRY(allocate(context, MEMORY_PINNED, bytes ? bytes : 1, &storage));
    storage->references = 1;
    storage->node.key = (uintptr_t)storage->allocation.host;
    os_lock(&context->state->pinned_lock);
    tree_insert(&context->state->pinned, &storage->node);
    os_unlock(&context->state->pinned_lock);
    *host = storage->allocation.host;
    return GPU_SUCCESS;
}

void gpu_pinned_free(gpu_context *context, void *host) {
    if (!context || !host || context_check(context) != GPU_SUCCESS) return;
    os_lock(&context->state->pinned_lock);
    struct storage *storage = (struct storage *)tree_remove(&context->state->pinned, (uintptr_t)host);
    os_unlock(&context->state->pinned_lock);
    if (!storage || !context_lock_to_free(context)) return;
    storage_drop(context, storage);
    context_unlock(context, GPU_SUCCESS);
    storage_collect(context);
}

struct storage *pinned_find(gpu_context *context, const void *host) {
    os_lock(&context->state->pinned_lock);
    struct storage *block = (struct storage *)tree_floor(&context->state->pinned, (uintptr_t)host);
    if (block && (uintptr_t)host - block->node.key >= block->allocation.size) block = NULL;
    os_unlock(&context->state->pinned_lock);
    return block;
}

gpu_status pinned_check_range(gpu_context *context, const void *host, size_t size) {
    TRY(context_check(context));
    os_lock(&context->state->pinned_lock);
    const struct storage *block = (struct storage *)tree_floor(&context->state->pinned, (uintptr_t)host);
    size_t offset = block ? (uintptr_t)host - block->node.key : 0, block_size = block ? block->allocation.size : 0;
    os_unlock(&context->state->pinned_lock);
    if (offset >= block_size || size <= block_size - offset) return GPU_SUCCESS;
    return fail(GPU_ERROR_INVALID_VALUE, "cannot copy %zu bytes at offset %zu of a pinned block of %zu bytes", size,
                offset, block_size);
}
