// Allocation, views and pinned memory.
#include "host/buffer.h"

#include "common/element_types.h"
#include "host/objects.h"

#include <gpu/interop.h>
#include <inttypes.h>
#include <stdlib.h>

struct storage {
    struct tree_node node; ///< For pinned memory, keyed by its address.
    struct allocation allocation;
    size_t buffer_count;
    struct wire_object extent;    ///< Of its first buffer.
    void (*deleter)(void *owner); ///< Set instead of `allocation`, for borrowed memory.
    void *owner;
};

gpu_status buffer_add(gpu_buffer pattern, gpu_buffer **buffer) {
    gpu_buffer *added = malloc(sizeof *added);
    if (!added) return fail_out_of_host_memory();
    *added = pattern;
    if (added->storage && added->storage->buffer_count++ == 0)
        added->storage->extent = (struct wire_object){added->address, buffer_size(added)};
    objects_note_buffer(added->context);
    owned_add(&added->context->state->buffers, &added->owned);
    *buffer = added;
    return GPU_SUCCESS;
}

struct wire_object buffer_extent(const gpu_buffer *buffer) {
    return buffer->storage ? buffer->storage->extent : (struct wire_object){buffer->address, buffer_size(buffer)};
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

static gpu_status allocate(gpu_context *context, enum memory_kind kind, size_t size, struct storage **storage) {
    struct storage *made = calloc(1, sizeof *made);
    if (!made) return fail_out_of_host_memory();
    made->allocation = (struct allocation){.kind = kind, .size = size};
    gpu_status status = context_begin(context);
    if (status == GPU_SUCCESS)
        status = context_end(context, BACKEND_CALL(context->backend, allocate, context, &made->allocation));
    if (status != GPU_SUCCESS) {
        free(made);
        return status;
    }
    *storage = made;
    return GPU_SUCCESS;
}

/// The caller does not hold the lock, since a release may wait for the device.
static void release(gpu_context *context, struct storage *storage) {
    if (!storage) return;
    if (storage->deleter) {
        context_wait(context, NULL);
        storage->deleter(storage->owner);
    } else {
        if (!context->backend->thread_safe) os_lock(&context->state->lock);
        BACKEND_CALL(context->backend, release, context, &storage->allocation);
        context_end(context, GPU_SUCCESS);
    }
    free(storage);
}

gpu_status gpu_buffer_alloc(gpu_context *context, gpu_element element, size_t length, gpu_buffer **buffer) {
    REQUIRE(context);
    REQUIRE(buffer);
    TRY(check_element(element, length));
    gpu_buffer pattern = {.context = context, .length = length, .element = element};
    const gpu_device_properties *device = &context->device->properties;
    if (device->max_buffer_size && buffer_size(&pattern) > device->max_buffer_size)
        return fail(GPU_ERROR_OUT_OF_MEMORY, "cannot allocate %zu bytes: the max_buffer_size of %s is %" PRIu64,
                    buffer_size(&pattern), device->name, device->max_buffer_size);
    if (length > 0) {
        TRY(allocate(context, MEMORY_DEVICE, objects_padded_size(context, buffer_size(&pattern)), &pattern.storage));
        pattern.address = pattern.storage->allocation.address;
    }
    gpu_status status = lock_and_add(pattern, buffer);
    if (status != GPU_SUCCESS) release(context, pattern.storage);
    return status;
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
    *storage = (struct storage){.deleter = deleter, .owner = owner};
    pattern.storage = storage;
    gpu_status status = lock_and_add(pattern, buffer);
    if (status != GPU_SUCCESS) free(storage);
    return status; // NOLINT(clang-analyzer-unix.Malloc): the buffer has the storage now.
}

/// Releases the storage if this was its last buffer.
static struct storage *free_handle(gpu_buffer *buffer) {
    struct storage *storage = buffer->storage;
    if (!storage || storage->buffer_count == 1) objects_note_free(buffer->context, buffer_extent(buffer));
    free(buffer);
    return storage && --storage->buffer_count == 0 ? storage : NULL;
}

void gpu_buffer_free(gpu_buffer *buffer) {
    if (!buffer || !context_lock_to_free(buffer->context)) return;
    gpu_context *context = buffer->context;
    owned_remove(&buffer->owned);
    struct storage *unused = free_handle(buffer);
    context_unlock(context, GPU_SUCCESS);
    release(context, unused);
}

void buffers_free_all(gpu_context *context) {
    struct context_state *state = context->state;
    FOR_EACH_OWNED(buffer, &state->buffers) gpu_buffer_free((gpu_buffer *)buffer);
    while (state->pinned.root) release(context, (struct storage *)tree_remove(&state->pinned, state->pinned.root->key));
}

/// All but the list links, which other threads change.
static gpu_buffer pattern_of(const gpu_buffer *buffer) {
    return (gpu_buffer){.context = buffer->context,
                        .storage = buffer->storage,
                        .address = buffer->address,
                        .length = buffer->length,
                        .element = buffer->element};
}

gpu_status gpu_buffer_view(gpu_buffer *buffer, size_t first, size_t length, gpu_buffer **view) {
    REQUIRE(buffer);
    REQUIRE(view);
    if (first > buffer->length || length > buffer->length - first)
        return fail(GPU_ERROR_INVALID_VALUE, "cannot view %zu elements from element %zu of a buffer of %zu", length,
                    first, buffer->length);
    gpu_buffer pattern = pattern_of(buffer);
    pattern.address += first * buffer->element.size;
    pattern.length = length;
    return lock_and_add(pattern, view);
}

gpu_status gpu_buffer_view_as(gpu_buffer *buffer, gpu_element element, gpu_buffer **view) {
    REQUIRE(buffer);
    REQUIRE(view);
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
    context_release(context);
}

size_t gpu_buffer_length(const gpu_buffer *buffer) { return buffer ? buffer->length : 0; }

gpu_element gpu_buffer_element(const gpu_buffer *buffer) { return buffer ? buffer->element : GPU_BYTES; }

gpu_ptr gpu_buffer_ptr(const gpu_buffer *buffer) { return (gpu_ptr){buffer ? buffer->address : 0}; }

gpu_context *gpu_buffer_context(const gpu_buffer *buffer) { return buffer ? buffer->context : NULL; }

gpu_status gpu_pinned_alloc(gpu_context *context, size_t bytes, void **host) {
    REQUIRE(context);
    REQUIRE(host);
    struct storage *storage;
    TRY(allocate(context, MEMORY_PINNED, bytes ? bytes : 1, &storage));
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
    release(context, storage);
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
