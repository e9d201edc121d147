#include "host/failure.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const kind_names[] = {
    [GPU_FAILURE_ASSERT] = "assertion failed",
    [GPU_FAILURE_PANIC] = "panic",
    [GPU_FAILURE_ABORT] = "aborted",
    [GPU_FAILURE_EXIT] = "exited",
    [GPU_FAILURE_UNREACHABLE] = "reached unreachable code",
    [GPU_FAILURE_BOUNDS] = "out of bounds",
    [GPU_FAILURE_OVERFLOW] = "signed overflow",
    [GPU_FAILURE_DIVISION_BY_ZERO] = "division by zero",
    [GPU_FAILURE_SHIFT] = "invalid shift",
    [GPU_FAILURE_NULL_POINTER] = "null pointer",
    [GPU_FAILURE_INVALID_FREE] = "invalid free",
    [GPU_FAILURE_STACK_OVERFLOW] = "stack overflow",
    [GPU_FAILURE_DIVERGENCE] = "divergence",
    [GPU_FAILURE_RACE] = "shared memory race",
    [GPU_FAILURE_MISALIGNED] = "misaligned pointer",
    [GPU_FAILURE_INVALID_ACCESS] = "invalid access",
};

static void split_site(gpu_failure *failure) {
    char *colon = strrchr(failure->file, ':');
    if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")]) return;
    failure->line = (uint32_t)strtoul(colon + 1, NULL, 10);
    *colon = '\0';
}

gpu_failure failure_read(const struct wire_failure *record, const char *kernel, bool is_exit) {
    bool known = record->kind != GPU_FAILURE_NONE && record->kind < sizeof kind_names / sizeof *kind_names;
    gpu_failure failure = {
        .kind = is_exit ? GPU_FAILURE_EXIT
                : known ? (gpu_failure_kind)record->kind
                        : GPU_FAILURE_PANIC,
        .thread_count = record->thread_count,
        .block = {record->block[0], record->block[1], record->block[2]},
        .thread = {record->thread[0], record->thread[1], record->thread[2]},
        .index = is_exit ? 0 : record->index,
        .length = is_exit ? 0 : record->length,
        .exit_status = is_exit ? (int)record->index : 0,
    };
    snprintf(failure.kernel, sizeof failure.kernel, "%s", kernel);
    snprintf(failure.file, sizeof failure.file, "%.*s", WIRE_SITE_SIZE - 1, record->site);
    snprintf(failure.message, sizeof failure.message, "%.*s", WIRE_MESSAGE_SIZE - 1,
             known || is_exit ? record->message : "a kernel wrote over the failure record");
    split_site(&failure);
    return failure;
}

void failure_describe(const gpu_failure *failure, size_t stack_size, char report[FAILURE_REPORT_SIZE]) {
    enum { PART_SIZE = 96 };
    char line[PART_SIZE] = "", detail[PART_SIZE] = "", others[PART_SIZE] = "";
    if (failure->line) snprintf(line, sizeof line, ":%" PRIu32, failure->line);
    if (failure->kind == GPU_FAILURE_BOUNDS)
        snprintf(detail, sizeof detail, ": index %" PRId64 ", length %" PRIu64, (int64_t)failure->index,
                 failure->length);
    if (failure->kind == GPU_FAILURE_EXIT) snprintf(detail, sizeof detail, " with status %d", failure->exit_status);
    if (failure->kind == GPU_FAILURE_STACK_OVERFLOW)
        snprintf(detail, sizeof detail, ": GPU_LIMIT_STACK_SIZE is %zu bytes", stack_size);
    if (failure->thread_count > 1)
        snprintf(others, sizeof others, "; first of %" PRIu32 " threads", failure->thread_count);
    gpu_dim3 block = failure->block, thread = failure->thread;
    snprintf(report, FAILURE_REPORT_SIZE, "%s%s: %s%s%s%s [kernel %s, block (%u, %u, %u), thread (%u, %u, %u)%s]\n",
             *failure->file ? failure->file : "cgpu", line, kind_names[failure->kind], detail,
             *failure->message ? ": " : "", failure->message, failure->kernel, block.x, block.y, block.z, thread.x,
             thread.y, thread.z, others);
}
