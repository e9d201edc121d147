// Copies to, from and between buffers.
#include "host/buffer.h"

#include <stdlib.h>

enum { STAGING_SIZE = 16 << 20 };

/// A copy's direction is in which of its ends are set. With no source it writes zeros.
struct transfer {
    const gpu_buffer *to, *from;
    void *to_host;
    const void *from_host;
    size_t offset, size; ///< In bytes. The offset is into the buffers.
};

static gpu_status queue(gpu_context *context, const struct transfer *transfer, gpu_stream *stream) {
    const struct backend *backend = context->backend;
    size_t size = transfer->size;
    uint64_t from = transfer->from ? transfer->from->address + transfer->offset : 0;
    if (!transfer->to) return BACKEND_CALL(backend, copy_to_host, context, transfer->to_host, from, size, stream);
    uint64_t to = transfer->to->address + transfer->offset;
    if (transfer->from) return BACKEND_CALL(backend, copy, context, to, from, size, stream);
    if (transfer->from_host)
        return BACKEND_CALL(backend, copy_from_host, context, to, transfer->from_host, size, stream);
    return BACKEND_CALL(backend, zero, context, to, size, stream);
}

static gpu_status run(gpu_context *context, struct transfer transfer, gpu_stream *stream, bool waits) {
    TRY(context_check_stream(context, stream));
    TRY(context_begin(context));
    // A driver spins while a copy waits for its turn.
    gpu_status status = waits && context->sleep_while_waiting ? context_wait_stream(context, stream) : GPU_SUCCESS;
    if (status == GPU_SUCCESS && transfer.size) status = queue(context, &transfer, stream);
    if (status == GPU_SUCCESS && waits) status = context_wait_stream(context, stream);
    return context_end(context, status);
}

static gpu_status check_count(const gpu_buffer *buffer, size_t count, const char *direction) {
    if (count <= buffer->length) return GPU_SUCCESS;
    return fail(GPU_ERROR_INVALID_VALUE, "cannot copy %zu elements %s a buffer of %zu", count, direction,
                buffer->length);
}

static gpu_status copy_from_host(gpu_buffer *buffer, const void *host, size_t count, gpu_stream *stream, bool waits) {
    REQUIRE(buffer);
    if (count > 0) REQUIRE(host);
    TRY(check_count(buffer, count, "to"));
    struct transfer transfer = {.to = buffer, .from_host = host, .size = count * buffer->element.size};
    TRY(pinned_check_range(buffer->context, host, transfer.size));
    return run(buffer->context, transfer, stream, waits);
}

static gpu_status copy_to_host(const gpu_buffer *buffer, void *host, size_t count, gpu_stream *stream, bool waits) {
    REQUIRE(buffer);
    if (count > 0) REQUIRE(host);
    TRY(check_count(buffer, count, "from"));
    struct transfer transfer = {.to_host = host, .from = buffer, .size = count * buffer->element.size};
    TRY(pinned_check_range(buffer->context, host, transfer.size));
    return run(buffer->context, transfer, stream, waits);
}

static gpu_status zero(gpu_buffer *buffer, gpu_stream *stream, bool waits) {
    REQUIRE(buffer);
    return run(buffer->context, (struct transfer){.to = buffer, .size = buffer_size(buffer)}, stream, waits);
}

static gpu_status copy_between_contexts(gpu_buffer *to, const gpu_buffer *from, size_t size) {
    char *staging = malloc(size < STAGING_SIZE ? size + 1 : STAGING_SIZE);
    if (!staging) return fail_out_of_host_memory();
    gpu_status status = GPU_SUCCESS;
    for (size_t offset = 0; offset < size && status == GPU_SUCCESS; offset += STAGING_SIZE) {
        size_t step = size - offset < STAGING_SIZE ? size - offset : STAGING_SIZE;
        struct transfer down = {.to_host = staging, .from = from, .offset = offset, .size = step};
        struct transfer up = {.to = to, .from_host = staging, .offset = offset, .size = step};
        status = run(from->context, down, NULL, true);
        if (status == GPU_SUCCESS) status = run(to->context, up, NULL, true);
    }
    free(staging);
    return status;
}

static gpu_status copy(gpu_buffer *to, const gpu_buffer *from, size_t count, gpu_stream *stream, bool waits) {
    REQUIRE(to);
    REQUIRE(from);
    bool untyped = to->element.type == GPU_TYPE_BYTES || from->element.type == GPU_TYPE_BYTES;
    if (to->element.size != from->element.size || (to->element.type != from->element.type && !untyped))
        return fail(GPU_ERROR_INVALID_VALUE,
                    "cannot copy elements of %s (%zu bytes) to a buffer of %s (%zu bytes): use gpu_buffer_view_as",
                    gpu_type_name(from->element.type), from->element.size, gpu_type_name(to->element.type),
                    to->element.size);
    TRY(check_count(from, count, "from"));
    TRY(check_count(to, count, "to"));
    size_t size = count * to->element.size;
    if (to->context != from->context) {
        if (waits) return copy_between_contexts(to, from, size);
        return fail(GPU_ERROR_INVALID_VALUE, "a queued copy cannot go between contexts: use gpu_buffer_copy");
    }
    if (to->address < from->address + size && from->address < to->address + size)
        return fail(GPU_ERROR_INVALID_VALUE, "cannot copy between buffers that overlap");
    return run(to->context, (struct transfer){.to = to, .from = from, .size = size}, stream, waits);
}

gpu_status gpu_buffer_copy_from_host(gpu_buffer *buffer, const void *host, size_t count) {
    return copy_from_host(buffer, host, count, NULL, true);
}

gpu_status gpu_buffer_copy_to_host(const gpu_buffer *buffer, void *host, size_t count) {
    return copy_to_host(buffer, host, count, NULL, true);
}

gpu_status gpu_buffer_copy(gpu_buffer *to, const gpu_buffer *from, size_t count) {
    return copy(to, from, count, NULL, true);
}

gpu_status gpu_buffer_zero(gpu_buffer *buffer) { return zero(buffer, NULL, true); }

gpu_status gpu_buffer_copy_from_host_async(gpu_buffer *buffer, const void *host, size_t count, gpu_stream *stream) {
    return copy_from_host(buffer, host, count, stream, false);
}

gpu_status gpu_buffer_copy_to_host_async(const gpu_buffer *buffer, void *host, size_t count, gpu_stream *stream) {
    return copy_to_host(buffer, host, count, stream, false);
}

gpu_status gpu_buffer_copy_async(gpu_buffer *to, const gpu_buffer *from, size_t count, gpu_stream *stream) {
    return copy(to, from, count, stream, false);
}

gpu_status gpu_buffer_zero_async(gpu_buffer *buffer, gpu_stream *stream) { return zero(buffer, stream, false); }
