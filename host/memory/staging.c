#include "host/memory/staging.h"

#include "host/fence.h"
#include "host/memory/transfer.h"

#include <stdio.h>
#include <stdlib.h>

enum { PIECE_SIZE = 2 << 20, MAX_WORKERS = 8, SLOTS = 2, SMALLEST_COPY = 2 * SLOTS * PIECE_SIZE, MESSAGE_SIZE = 512 };

struct worker {
    struct allocation memory; ///< A piece for each slot. Its size is zero until the worker is first needed.
    gpu_event *fences[SLOTS]; ///< After the device's latest use of each.
    gpu_status status;
    int vendor_code;
    char message[MESSAGE_SIZE];
};

struct host_staging {
    gpu_context *context;
    struct copy copy;
    gpu_stream *stream;
    atomic_size_t next_offset;
    struct worker workers[MAX_WORKERS];
};

/// The next piece that no worker has. Its width is zero after the last.
static struct copy take_piece(struct host_staging *staging) {
    const struct copy *copy = &staging->copy;
    size_t offset = atomic_fetch_add(&staging->next_offset, PIECE_SIZE);
    size_t left = offset < copy->width ? copy->width - offset : 0;
    return copy_of_bytes(copy->direction, copy->to + offset, copy->from + offset,
                         left < PIECE_SIZE ? left : PIECE_SIZE);
}

static char *memory_of(const struct worker *worker, size_t slot) {
    return (char *)worker->memory.host + slot * PIECE_SIZE;
}

static gpu_status start_piece(struct host_staging *staging, struct worker *worker, size_t slot, struct copy piece) {
    TRY(fence_wait(worker->fences[slot]));
    if (piece.direction == COPY_FROM_HOST) memcpy(memory_of(worker, slot), copy_host_end(&piece), piece.width);
    *(piece.direction == COPY_FROM_HOST ? &piece.from : &piece.to) = (uintptr_t)memory_of(worker, slot);
    TRY(transfer_copy(staging->context, &piece, staging->stream));
    TRY(fence_record(staging->context, &worker->fences[slot], staging->stream));
    // Asking makes a backend that gathers commands into batches start this one.
    bool reached;
    return fence_query(worker->fences[slot], &reached);
}

static gpu_status finish_piece(const struct worker *worker, size_t slot, const struct copy *piece) {
    if (piece->direction != COPY_TO_HOST) return GPU_SUCCESS;
    TRY(fence_wait(worker->fences[slot]));
    memcpy(copy_host_end(piece), memory_of(worker, slot), piece->width);
    return GPU_SUCCESS;
}

static gpu_status move_pieces(struct host_staging *staging, struct worker *worker) {
    struct copy previous = {0};
    for (size_t slot = 0;; slot = !slot) {
        struct copy piece = take_piece(staging);
        if (piece.width) TRY(start_piece(staging, worker, slot, piece));
        if (previous.width) TRY(finish_piece(worker, !slot, &previous));
        if (!piece.width) return GPU_SUCCESS;
        previous = piece;
    }
}

static void work(void *data, size_t index) {
    struct host_staging *staging = data;
    struct worker *worker = &staging->workers[index];
    worker->status = move_pieces(staging, worker);
    if (worker->status == GPU_SUCCESS) return;
    // An error's message belongs to the thread that met it.
    worker->vendor_code = gpu_error_vendor_code();
    snprintf(worker->message, sizeof worker->message, "%s", gpu_error_message());
}

/// How many workers have memory, of those that the copy can keep busy.
static size_t prepare_workers(gpu_context *context, size_t size) {
    struct context_state *state = context->state;
    if (!state->staging) state->staging = calloc(1, sizeof *state->staging);
    size_t count = 0, processors = os_processor_count();
    for (; state->staging && count < MAX_WORKERS && count < processors && count < size / PIECE_SIZE / SLOTS; count++) {
        struct worker *worker = &state->staging->workers[count];
        struct allocation memory = {.kind = MEMORY_PINNED, .size = (size_t)SLOTS * PIECE_SIZE};
        if (worker->memory.size) continue;
        if (BACKEND_CALL(context->backend, allocate, context, &memory) != GPU_SUCCESS) break;
        worker->memory = memory;
    }
    return count;
}

static gpu_status stage(gpu_context *context, const struct copy *copy, gpu_stream *stream) {
    size_t count = prepare_workers(context, copy->width);
    if (count == 0) return transfer_copy(context, copy, stream);
    struct host_staging *staging = context->state->staging;
    staging->context = context;
    staging->copy = *copy;
    staging->stream = stream;
    staging->next_offset = 0;
    WITH_DEFAULT_FLOAT_MODES;
    os_run_in_parallel(work, staging, count);
    for (const struct worker *worker = staging->workers; worker < staging->workers + count; worker++) {
        if (worker->status == GPU_SUCCESS) continue;
        // A piece may be on its way with no fence after it.
        (void)context_wait_stream(context, stream);
        return fail_with_code(worker->status, worker->vendor_code, "%s", worker->message);
    }
    return GPU_SUCCESS;
}

gpu_status staging_copy(gpu_context *context, const struct copy *copy, gpu_stream *stream) {
    const struct backend *backend = context->backend;
    bool gains = copy->width >= SMALLEST_COPY && copy->height == 1 && copy->direction != COPY_WITHIN &&
                 backend->wants_staging && !context_is_captured(stream) &&
                 BACKEND_CALL(backend, wants_staging, context, copy_host_end(copy));
    // The copy that has the workers may be waiting for another stream's work.
    if (!gains || atomic_flag_test_and_set(&context->state->staging_busy)) return transfer_copy(context, copy, stream);
    gpu_status status = stage(context, copy, stream);
    atomic_flag_clear(&context->state->staging_busy);
    return status;
}

void staging_free(gpu_context *context) {
    struct host_staging *staging = context->state->staging;
    for (size_t i = 0; staging && i < MAX_WORKERS; i++) {
        struct worker *worker = &staging->workers[i];
        for (size_t slot = 0; slot < SLOTS; slot++) fence_free(worker->fences[slot]);
        if (worker->memory.size) BACKEND_CALL(context->backend, release, context, &worker->memory);
    }
    free(staging);
    context->state->staging = NULL;
}
