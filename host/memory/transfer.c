#include "host/memory/transfer.h"

static gpu_status copy_row(gpu_context *context, struct copy row, gpu_stream *stream) {
    const struct backend *backend = context->backend;
    if (row.direction == COPY_FROM_HOST)
        return BACKEND_CALL(backend, copy_from_host, context, row.to, copy_host_end(&row), row.width, stream);
    if (row.direction == COPY_TO_HOST)
        return BACKEND_CALL(backend, copy_to_host, context, copy_host_end(&row), row.from, row.width, stream);
    return BACKEND_CALL(backend, copy, context, row.to, row.from, row.width, stream);
}

gpu_status transfer_copy(gpu_context *context, const struct copy *copy, gpu_stream *stream) {
    if (copy->height > 1 && context->backend->copy_rows) {
        gpu_status status = BACKEND_CALL(context->backend, copy_rows, context, copy, stream);
        // A driver may take only some pitches.
        if (status != GPU_ERROR_INVALID_VALUE || gpu_error_vendor_code() == 0) return status;
    }
    for (size_t row = 0; row < copy->height; row++) TRY(copy_row(context, copy_of_row(copy, row), stream));
    return GPU_SUCCESS;
}

gpu_status transfer_fill(gpu_context *context, struct fill fill, gpu_stream *stream) {
    return BACKEND_CALL(context->backend, fill, context, &fill, stream);
}

bool copy_overlaps(const struct copy *copy) {
    uint64_t to = copy->to, from = copy->from;
    if (to >= from + rows_extent(copy, copy->from_pitch) || from >= to + rows_extent(copy, copy->to_pitch))
        return false;
    for (size_t to_row = 0, from_row = 0; to_row < copy->height && from_row < copy->height;) {
        if (to < from + copy->width && from < to + copy->width) return true;
        if (to < from)
            to += copy->to_pitch, to_row++;
        else
            from += copy->from_pitch, from_row++;
    }
    return false;
}
