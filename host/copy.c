// Checks copies and fills, and queues or records them.
#include "common/element_types.h"
#include "host/buffer.h"
#include "host/drain.h"
#include "host/graph/record.h"
#include "host/memory/staging.h"
#include "host/memory/transfer.h"

#include <stdlib.h>

enum { BETWEEN_CONTEXTS_SIZE = 16 << 20, WORD_SIZE = sizeof(uint32_t), LARGEST_SPELLED_VALUE = 64 };

/// One call's work. Its steps come between a begin and an end.
struct request {
    gpu_context *context;
    gpu_stream *stream;
    bool waits;
    const gpu_buffer *to, *from; ///< NULL for an end that is not a buffer.
    gpu_graph *recording;
    size_t first_node;
};

static gpu_status end(const struct request *request, gpu_status status) {
    gpu_context *context = request->context;
    if (request->recording) {
        if (status != GPU_SUCCESS) record_undo(request->stream, request->first_node);
        return context_unlock(context, status);
    }
    if (status == GPU_SUCCESS && request->waits) status = context_wait_stream(context, request->stream);
    TRY(context_end(context, status));
    return request->waits ? drain_print_failure(context) : GPU_SUCCESS;
}

static gpu_status begin(struct request *request) {
    gpu_context *context = request->context;
    TRY(context_check_stream(context, request->stream));
    TRY(record_lock(request->stream, &request->recording));
    if (request->recording) {
        request->first_node = request->recording->node_count;
        return GPU_SUCCESS;
    }
    TRY(context_begin(context));
    // A driver spins while a copy waits for its turn.
    if (!request->waits || !context->sleep_while_waiting) return GPU_SUCCESS;
    gpu_status status = context_wait_stream(context, request->stream);
    return status == GPU_SUCCESS ? status : context_end(context, status);
}

static gpu_status put_copy(const struct request *request, struct copy copy) {
    if (copy.width == 0 || copy.height == 0) return GPU_SUCCESS;
    if (copy.height > 1 && (copy.to_pitch > MAX_PITCH || copy.from_pitch > MAX_PITCH)) {
        for (size_t row = 0; row < copy.height; row++) TRY(put_copy(request, copy_of_row(&copy, row)));
        return GPU_SUCCESS;
    }
    if (request->recording) return record_copy(request->stream, &copy, request->to, request->from);
    return staging_copy(request->context, &copy, request->stream);
}

static gpu_status put_fill(const struct request *request, struct fill fill) {
    if (fill.size == 0) return GPU_SUCCESS;
    if (request->recording) return record_fill(request->stream, fill, request->to);
    return transfer_fill(request->context, fill, request->stream);
}

static gpu_status run_copy(struct request request, struct copy copy) {
    TRY(begin(&request));
    return end(&request, put_copy(&request, copy));
}

static gpu_status check_writable(const gpu_buffer *buffer) {
    TRY(buffer_check(buffer));
    return buffer->read_only ? fail(GPU_ERROR_INVALID_VALUE, "cannot write to a read-only buffer") : GPU_SUCCESS;
}

// Copies

static gpu_rows one_row(size_t count) { return (gpu_rows){.width = count, .height = 1}; }

/// Checks one end of a copy, and gives its pitch in bytes. `length` is in elements.
static gpu_status check_end(gpu_rows rows, size_t pitch, size_t length, size_t element_size, const char *direction,
                            size_t *pitch_bytes) {
    if (pitch && pitch < rows.width)
        return fail(GPU_ERROR_INVALID_VALUE, "the %s_pitch of %zu is less than the width of %zu", direction, pitch,
                    rows.width);
    if (!pitch || rows.height < 2) pitch = rows.width;
    *pitch_bytes = pitch * element_size;
    if (rows.width == 0 || rows.height == 0) return GPU_SUCCESS;
    if (rows.width <= length && rows.height - 1 <= (length - rows.width) / pitch) return GPU_SUCCESS;
    if (rows.height == 1)
        return fail(GPU_ERROR_INVALID_VALUE, "cannot copy %zu elements %s a buffer of %zu", rows.width, direction,
                    length);
    return fail(GPU_ERROR_INVALID_VALUE, "cannot copy %zu rows of %zu elements at a pitch of %zu %s a buffer of %zu",
                rows.height, rows.width, pitch, direction, length);
}

/// Fills in the sizes of `copy`. Rows with no gaps between them become one.
static gpu_status measure(const struct request *request, gpu_rows rows, struct copy *copy) {
    const gpu_buffer *to = request->to, *from = request->from;
    size_t size = (to ? to : from)->element.size;
    if (from) TRY(check_end(rows, rows.from_pitch, from->length, size, "from", &copy->from_pitch));
    TRY(check_end(rows, rows.to_pitch, to ? to->length : SIZE_MAX / size, size, "to", &copy->to_pitch));
    if (!from) TRY(check_end(rows, rows.from_pitch, SIZE_MAX / size, size, "from", &copy->from_pitch));
    copy->width = rows.width * size;
    copy->height = rows.height;
    if (rows.height == 0 || rows.width == 0 || (copy->to_pitch == copy->width && copy->from_pitch == copy->width))
        *copy = copy_of_bytes(copy->direction, copy->to, copy->from, copy->width * copy->height);
    return GPU_SUCCESS;
}

static gpu_status copy_from_host(gpu_buffer *buffer, const void *host, gpu_rows rows, gpu_stream *stream, bool waits) {
    REQUIRE(buffer);
    if (rows.width > 0 && rows.height > 0) REQUIRE(host);
    TRY(check_writable(buffer));
    struct request request = {.context = buffer->context, .stream = stream, .waits = waits, .to = buffer};
    struct copy copy = {.direction = COPY_FROM_HOST, .to = buffer->address, .from = (uintptr_t)host};
    TRY(measure(&request, rows, &copy));
    TRY(pinned_check_range(buffer->context, host, rows_extent(&copy, copy.from_pitch)));
    return run_copy(request, copy);
}

static gpu_status copy_to_host(const gpu_buffer *buffer, void *host, gpu_rows rows, gpu_stream *stream, bool waits) {
    REQUIRE(buffer);
    if (rows.width > 0 && rows.height > 0) REQUIRE(host);
    TRY(buffer_check(buffer));
    struct request request = {.context = buffer->context, .stream = stream, .waits = waits, .from = buffer};
    struct copy copy = {.direction = COPY_TO_HOST, .to = (uintptr_t)host, .from = buffer->address};
    TRY(measure(&request, rows, &copy));
    TRY(pinned_check_range(buffer->context, host, rows_extent(&copy, copy.to_pitch)));
    return run_copy(request, copy);
}

static gpu_status copy_between_contexts(gpu_buffer *to, const gpu_buffer *from, size_t size) {
    char *between = malloc(size < BETWEEN_CONTEXTS_SIZE ? size + 1 : BETWEEN_CONTEXTS_SIZE);
    if (!between) return fail_out_of_host_memory();
    struct request down = {.context = from->context, .waits = true}, up = {.context = to->context, .waits = true};
    gpu_status status = GPU_SUCCESS;
    for (size_t offset = 0; offset < size && status == GPU_SUCCESS; offset += BETWEEN_CONTEXTS_SIZE) {
        size_t step = size - offset < BETWEEN_CONTEXTS_SIZE ? size - offset : BETWEEN_CONTEXTS_SIZE;
        status = run_copy(down, copy_of_bytes(COPY_TO_HOST, (uintptr_t)between, from->address + offset, step));
        if (status == GPU_SUCCESS)
            status = run_copy(up, copy_of_bytes(COPY_FROM_HOST, to->address + offset, (uintptr_t)between, step));
    }
    free(between);
    return status;
}

static gpu_status check_elements(gpu_element to, gpu_element from) {
    bool untyped = to.type == GPU_TYPE_BYTES || from.type == GPU_TYPE_BYTES;
    if (to.size == from.size && (to.type == from.type || untyped || element_wraps_half(to, from))) return GPU_SUCCESS;
    return fail(GPU_ERROR_INVALID_VALUE,
                "cannot copy elements of %s (%zu bytes) to a buffer of %s (%zu bytes): use gpu_buffer_view_as",
                gpu_type_name(from.type), from.size, gpu_type_name(to.type), to.size);
}

static gpu_status copy_within(gpu_buffer *to, const gpu_buffer *from, gpu_rows rows, gpu_stream *stream, bool waits) {
    REQUIRE(to);
    REQUIRE(from);
    TRY(check_writable(to));
    TRY(buffer_check(from));
    TRY(check_elements(to->element, from->element));
    struct request request = {.context = to->context, .stream = stream, .waits = waits, .to = to, .from = from};
    struct copy copy = {.direction = COPY_WITHIN, .to = to->address, .from = from->address};
    TRY(measure(&request, rows, &copy));
    if (to->context != from->context) {
        if (waits) return copy_between_contexts(to, from, copy.width);
        return fail(GPU_ERROR_INVALID_VALUE, "a queued copy cannot go between contexts: use gpu_buffer_copy");
    }
    if (copy_overlaps(&copy)) return fail(GPU_ERROR_INVALID_VALUE, "cannot copy between buffers that overlap");
    return run_copy(request, copy);
}

gpu_status gpu_buffer_copy_from_host(gpu_buffer *buffer, const void *host, size_t count) {
    return copy_from_host(buffer, host, one_row(count), NULL, true);
}

gpu_status gpu_buffer_copy_to_host(const gpu_buffer *buffer, void *host, size_t count) {
    return copy_to_host(buffer, host, one_row(count), NULL, true);
}

gpu_status gpu_buffer_copy(gpu_buffer *to, const gpu_buffer *from, size_t count) {
    return copy_within(to, from, one_row(count), NULL, true);
}

gpu_status gpu_buffer_copy_from_host_async(gpu_buffer *buffer, const void *host, size_t count, gpu_stream *stream) {
    return copy_from_host(buffer, host, one_row(count), stream, false);
}

gpu_status gpu_buffer_copy_to_host_async(const gpu_buffer *buffer, void *host, size_t count, gpu_stream *stream) {
    return copy_to_host(buffer, host, one_row(count), stream, false);
}

gpu_status gpu_buffer_copy_async(gpu_buffer *to, const gpu_buffer *from, size_t count, gpu_stream *stream) {
    return copy_within(to, from, one_row(count), stream, false);
}

gpu_status gpu_buffer_copy_rows_from_host_async(gpu_buffer *buffer, const void *host, gpu_rows rows,
                                                gpu_stream *stream) {
    return copy_from_host(buffer, host, rows, stream, false);
}

gpu_status gpu_buffer_copy_rows_to_host_async(const gpu_buffer *buffer, void *host, gpu_rows rows, gpu_stream *stream) {
    return copy_to_host(buffer, host, rows, stream, false);
}

gpu_status gpu_buffer_copy_rows_async(gpu_buffer *to, const gpu_buffer *from, gpu_rows rows, gpu_stream *stream) {
    return copy_within(to, from, rows, stream, false);
}

// Fills. Devices repeat only a byte or an aligned word, so any other value is written once and then doubled by copies.

struct pattern {
    const unsigned char *bytes;
    size_t period;
};

static struct pattern shortest_pattern(const unsigned char *value, size_t size) {
    for (size_t period = 1; period <= WORD_SIZE && period < size; period *= 2)
        if (size % period == 0 && memcmp(value, value + period, size - period) == 0)
            return (struct pattern){value, period};
    return (struct pattern){value, size};
}

/// Writes the buffer's first `size` bytes with fills alone.
static gpu_status spell(const struct request *request, struct pattern pattern, size_t size) {
    for (size_t done = 0; done < size;) {
        struct fill fill = {request->to->address + done, 1, word_of_byte(pattern.bytes[done % pattern.period])};
        if (pattern.period == 1) {
            fill.size = size;
        } else if (fill.address % WORD_SIZE == 0 && size - done >= WORD_SIZE) {
            unsigned char bytes[WORD_SIZE];
            for (size_t i = 0; i < WORD_SIZE; i++) bytes[i] = pattern.bytes[(done + i) % pattern.period];
            memcpy(&fill.word, bytes, sizeof bytes);
            fill.size = WORD_SIZE % pattern.period ? WORD_SIZE : (size - done) / WORD_SIZE * WORD_SIZE;
        }
        TRY(put_fill(request, fill));
        done += fill.size;
    }
    return GPU_SUCCESS;
}

static gpu_status repeat(const struct request *request, struct pattern pattern) {
    uint64_t address = request->to->address;
    size_t size = buffer_size(request->to);
    if (size == 0 || WORD_SIZE % pattern.period == 0) return spell(request, pattern, size);
    // A copy from pinned memory, or one in a graph, would read the value after this call has returned.
    if (pattern.period <= LARGEST_SPELLED_VALUE || request->recording || context_is_captured(request->stream) ||
        pinned_find(request->context, pattern.bytes))
        TRY(spell(request, pattern, pattern.period));
    else
        TRY(put_copy(request, copy_of_bytes(COPY_FROM_HOST, address, (uintptr_t)pattern.bytes, pattern.period)));
    for (size_t done = pattern.period; done < size; done *= 2)
        TRY(put_copy(request,
                     copy_of_bytes(COPY_WITHIN, address + done, address, done < size - done ? done : size - done)));
    return GPU_SUCCESS;
}

static gpu_status run_fill(gpu_buffer *buffer, struct pattern pattern, gpu_stream *stream, bool waits) {
    REQUIRE(buffer);
    TRY(check_writable(buffer));
    struct request request = {
        .context = buffer->context, .stream = stream, .waits = waits, .to = buffer, .from = buffer};
    TRY(begin(&request));
    return end(&request, repeat(&request, pattern));
}

static gpu_status fill(gpu_buffer *buffer, const void *value, size_t size, gpu_stream *stream, bool waits) {
    REQUIRE(buffer);
    REQUIRE(value);
    bool is_untyped = buffer->element.type == GPU_TYPE_BYTES;
    if (is_untyped ? size == 0 || buffer->length % size != 0 : size != buffer->element.size)
        return fail(GPU_ERROR_INVALID_VALUE, "cannot fill %zu elements of %s (%zu bytes) with a value of %zu bytes",
                    buffer->length, gpu_type_name(buffer->element.type), buffer->element.size, size);
    return run_fill(buffer, shortest_pattern(value, size), stream, waits);
}

static const struct pattern zeros = {(const unsigned char *)"", 1};

gpu_status gpu_buffer_zero(gpu_buffer *buffer) { return run_fill(buffer, zeros, NULL, true); }

gpu_status gpu_buffer_zero_async(gpu_buffer *buffer, gpu_stream *stream) {
    return run_fill(buffer, zeros, stream, false);
}

gpu_status gpu_buffer_fill(gpu_buffer *buffer, const void *value, size_t size) {
    return fill(buffer, value, size, NULL, true);
}

gpu_status gpu_buffer_fill_async(gpu_buffer *buffer, const void *value, size_t size, gpu_stream *stream) {
    return fill(buffer, value, size, stream, false);
}
