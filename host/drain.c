#include "host/drain.h"

#include "host/failure.h"
#include "host/memory/pool.h"
#include "host/memory/transfer.h"
#include "host/objects.h"
#include "host/services.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/// Records come over in pieces of this many words, which is enough to share among threads.
enum { WINDOW_WORDS = 512 << 10, NOTE_SIZE = 256 };

static void emit(void *data, gpu_output output, const char *text, size_t length) {
    gpu_context *context = data;
    const struct services *services = context->state->services;
    if (services->print) {
        context_set_in_callback(context, true);
        services->print(services->print_user_data, output, text, length);
        context_set_in_callback(context, false);
        return;
    }
    FILE *file = output == GPU_STDOUT ? stdout : stderr;
    fwrite(text, 1, length, file);
    fflush(file);
}

static struct registration *find_registration(const struct services *services, uint32_t number) {
    return (struct registration *)tree_floor(&services->registrations, number);
}

static struct print_format *find_format(void *data, uint32_t number) {
    struct registration *registration = find_registration(data, number);
    if (!registration || number - registration->node.key >= registration->manifest->format_count) return NULL;
    return &registration->formats[number - registration->node.key];
}

static const char *kernel_name(const struct services *services, uint32_t number) {
    const struct registration *registration = find_registration(services, number);
    if (!registration || number - registration->node.key >= registration->manifest->kernel_count) return "?";
    return registration->manifest->kernels[number - registration->node.key].name;
}

/// Prints the records in the next `*count` words. Sets `*count` to how many the next window needs, or to zero at the
/// end.
static gpu_status print_window(gpu_context *context, struct printer *printer, size_t end, struct text *window,
                               size_t *count) {
    struct services *services = context->state->services;
    if (!text_reserve(window, *count * sizeof(uint64_t))) return fail_out_of_host_memory();
    uint64_t *words = (uint64_t *)window->data;
    TRY(services_read(context, words, services->records.address + services->printed_words * sizeof *words,
                      *count * sizeof *words));
    size_t used;
    gpu_status status = printer_print(printer, words, *count, &used);
    services->printed_words += used;
    size_t left = end - services->printed_words, next = used < *count ? (uint32_t)words[used] : 1;
    if (next == 0 || next > left) {
        printer->damaged += used < *count && words[used] != 0;
        *count = 0;
    } else {
        *count = next > WINDOW_WORDS ? next : left < WINDOW_WORDS ? left : WINDOW_WORDS;
    }
    return status;
}

static void finish_printing(gpu_context *context, struct printer *printer) {
    printer_finish(printer);
    static const char note[] = "cgpu: some text is lost, because a kernel wrote over the print buffer\n";
    if (printer->damaged) emit(context, GPU_STDERR, note, sizeof note - 1);
}

static gpu_status print_records(gpu_context *context, size_t cursor) {
    struct services *services = context->state->services;
    size_t capacity = services->records.size / sizeof(uint64_t), end = cursor < capacity ? cursor : capacity;
    if (services->printed_words >= end) return GPU_SUCCESS;
    struct printer printer = {.print = emit, .print_data = context, .find_format = find_format, .find_data = services};
    struct text window = {0};
    gpu_status status = GPU_SUCCESS;
    size_t count = end - services->printed_words < WINDOW_WORDS ? end - services->printed_words : WINDOW_WORDS;
    while (count > 0 && status == GPU_SUCCESS) status = print_window(context, &printer, end, &window, &count);
    text_free(&window);
    finish_printing(context, &printer);
    return status;
}

static void count_dropped(gpu_context *context, uint64_t dropped) {
    struct services *services = context->state->services;
    if (dropped == 0) return;
    services->prints_dropped += dropped;
    char note[NOTE_SIZE];
    snprintf(note, sizeof note, "cgpu: %" PRIu64 " printf call%s dropped: GPU_LIMIT_PRINT_BUFFER_SIZE is %zu bytes\n",
             dropped, dropped == 1 ? " was" : "s were", services->print_buffer_size);
    emit(context, GPU_STDERR, note, strlen(note));
}

/// The first failure stays until it is reported, though a failed check displaces an exit.
static void keep_failures(gpu_context *context, const struct wire_control *control) {
    struct services *services = context->state->services;
    gpu_failure *pending = &services->pending;
    const struct wire_failure *failure = &control->failure, *exited = &control->exit;
    gpu_failure_kind before = pending->kind;
    if (failure->thread_count && (pending->kind == GPU_FAILURE_NONE || pending->kind == GPU_FAILURE_EXIT)) {
        *pending = failure_read(failure, kernel_name(services, failure->kernel), false);
        if (pending->kind == GPU_FAILURE_INVALID_ACCESS) objects_explain(context, &control->access, pending);
    } else if (failure->thread_count) {
        pending->thread_count += failure->thread_count;
    } else if (exited->thread_count && (int)exited->index != 0 && pending->kind == GPU_FAILURE_NONE) {
        *pending = failure_read(exited, kernel_name(services, exited->kernel), true);
    }
    if (pending->kind != before) services->pending_printed = false;
}

/// Another stream's kernel may be ringing the doorbell even now.
static bool has_rung(const struct services *services) {
    _Atomic uint32_t *doorbell = services->doorbell.host;
    return doorbell && atomic_load_explicit(doorbell, memory_order_relaxed) != 0;
}

gpu_status drain(gpu_context *context) {
    struct services *services = context->state->services;
    if (!has_rung(services)) return GPU_SUCCESS;
    TRY(BACKEND_CALL(context->backend, wait_context, context));
    struct wire_control control;
    TRY(services_read(context, &control, services->control.address, sizeof control));
    TRY(print_records(context, control.print_cursor));
    // If what follows fails, the next drain must not read these records again.
    services->printed_words = control.print_cursor;

    size_t start = offsetof(struct wire_control, print_cursor);
    TRY(services_mark_unwritten(context, &services->records, control.print_cursor));
    TRY(transfer_fill(context, (struct fill){services->control.address + start, sizeof control - start, 0}, NULL));
    atomic_store_explicit((_Atomic uint32_t *)services->doorbell.host, 0, memory_order_relaxed);
    services->printed_words = 0;
    count_dropped(context, control.prints_dropped[0] | (uint64_t)control.prints_dropped[1] << 32);
    keep_failures(context, &control);
    return context_wait_stream(context, NULL);
}

/// Describes the pending failure, and prints that unless it has been.
static void print_pending(gpu_context *context, char report[FAILURE_REPORT_SIZE]) {
    struct services *services = context->state->services;
    failure_describe(&services->pending, context->stack_size, report);
    if (!services->pending_printed) emit(context, GPU_STDERR, report, strlen(report));
    services->pending_printed = true;
}

/// Prints the pending failure, if there is one, and gives its status.
static gpu_status report_failure(gpu_context *context) {
    struct services *services = context->state->services;
    if (services->pending.kind == GPU_FAILURE_NONE) return GPU_SUCCESS;
    char report[FAILURE_REPORT_SIZE];
    print_pending(context, report);
    services->reported = services->pending;
    services->pending.kind = GPU_FAILURE_NONE;
    gpu_status status = services->reported.kind == GPU_FAILURE_EXIT ? GPU_ERROR_EXIT : GPU_ERROR_ASSERT;
    return fail(status, "%.*s", (int)strlen(report) - 1, report);
}

static gpu_status print_failure(gpu_context *context) {
    struct services *services = context->state->services;
    if (has_rung(services)) {
        struct wire_control control;
        TRY(services_read(context, &control, services->control.address, sizeof control));
        // Text alone is left for a synchronize.
        if (control.failure.thread_count || (control.exit.thread_count && (int)control.exit.index != 0))
            TRY(drain(context));
    }
    char report[FAILURE_REPORT_SIZE];
    if (services->pending.kind != GPU_FAILURE_NONE) print_pending(context, report);
    return GPU_SUCCESS;
}

gpu_status drain_print_failure(gpu_context *context) {
    TRY(context_lock(context));
    return context_unlock(context, print_failure(context));
}

gpu_status drain_and_report(gpu_context *context, gpu_stream *stream) {
    TRY(context_wait(context, stream));
    if (stream)
        storage_collect(context);
    else
        storage_flush(context);
    TRY(context_lock(context));
    if (!stream) pool_relieve_pressure(context);
    gpu_status status = drain(context);
    return context_unlock(context, status == GPU_SUCCESS ? report_failure(context) : status);
}

gpu_status gpu_context_synchronize(gpu_context *context) {
    REQUIRE(context);
    return drain_and_report(context, NULL);
}

gpu_status gpu_stream_synchronize(gpu_stream *stream) {
    REQUIRE(stream);
    if (stream->recording) return fail(GPU_ERROR_NOT_RECORDABLE, "cannot wait for a stream that is being recorded");
    return drain_and_report(stream->context, stream);
}

// Printing while kernels run. A kernel reserves a record and then writes each of its words once, in no known order.
// The buffer is filled with a mark beforehand, so a record is complete when none of it is left. An argument that
// happens to equal the mark only holds the text back until the next drain.

/// The number of words in the complete records at the start of `words`.
static size_t count_complete(const uint64_t *words, size_t count) {
    size_t written = 0, complete = 0;
    while (written < count && (uint32_t)words[written] != UNWRITTEN_MARK && words[written] >> 32 != UNWRITTEN_MARK)
        written++;
    while (complete < written && (uint32_t)words[complete] != 0 && (uint32_t)words[complete] <= written - complete)
        complete += (uint32_t)words[complete];
    return complete;
}

static gpu_status print_so_far(gpu_context *context) {
    const struct backend *backend = context->backend;
    struct services *services = context->state->services;
    bool idle = true;
    if (context->has_one_queue) TRY(BACKEND_CALL(backend, query_stream, context, NULL, &idle));
    if (!idle)
        return fail(GPU_ERROR_UNSUPPORTED, "%s has one queue, and cannot be read while it works",
                    context->device->name);
    if (!backend->peek || context->has_one_queue) return drain(context);
    if (!has_rung(services)) return GPU_SUCCESS;
    uint32_t cursor;
    uint64_t address = services->control.address + offsetof(struct wire_control, print_cursor);
    TRY(BACKEND_CALL(backend, peek, context, &cursor, address, sizeof cursor));
    size_t capacity = services->records.size / sizeof(uint64_t), end = cursor < capacity ? cursor : capacity;
    if (services->printed_words >= end) return GPU_SUCCESS;
    size_t count = end - services->printed_words, used = 0;
    uint64_t *words = malloc(count * sizeof *words);
    if (!words) return fail_out_of_host_memory();
    address = services->records.address + services->printed_words * sizeof *words;
    gpu_status status = BACKEND_CALL(backend, peek, context, words, address, count * sizeof *words);
    struct printer printer = {.print = emit, .print_data = context, .find_format = find_format, .find_data = services};
    if (status == GPU_SUCCESS) status = printer_print(&printer, words, count_complete(words, count), &used);
    services->printed_words += used;
    finish_printing(context, &printer);
    free(words);
    return status;
}

gpu_status gpu_context_flush_output(gpu_context *context) {
    REQUIRE(context);
    TRY(context_lock(context));
    return context_unlock(context, print_so_far(context));
}

gpu_failure gpu_context_failure(gpu_context *context) {
    gpu_failure failure = {.kind = GPU_FAILURE_NONE};
    if (!context || !context_lock_to_free(context)) return failure;
    failure = context->state->services->reported;
    context_unlock(context, GPU_SUCCESS);
    return failure;
}
