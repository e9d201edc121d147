// Launches, the pool, copies and printf.
#include "../bench.h"
#include "bench_kernels.gpu.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { STORED = 0x600d, LINE_SIZE = 64 };

static bool check_stored(struct job *job, bool of_peer) {
    (void)of_peer;
    return *(const uint32_t *)job_read_output(job) == STORED;
}

/// The module has kernels that print, though this one does not.
void make_launch(struct job *job) {
    job->output = job_buffer(job, GPU_ELEMENT(uint32_t), 1);
    job_add_call(job, "store", gpu_launch_linear(1, 1), GPU_ARGS(job->output, (uint32_t)STORED));
    job->is_paced_by_host = true;
    job->check = check_stored;
}

void make_launch_sync(struct job *job) {
    make_launch(job);
    job->waits_each_time = true;
}

static gpu_status queue_temporary(struct job *job) {
    gpu_buffer *temporary;
    gpu_status status = gpu_buffer_alloc_async(job->context, GPU_BYTES, TEMPORARY_BYTES, NULL, &temporary);
    if (status != GPU_SUCCESS) return status;
    status = store_through_launch(job->module, gpu_launch_linear(1, 1), job->output, temporary, STORED);
    gpu_buffer_free_async(temporary, NULL);
    return status;
}

void make_alloc_free(struct job *job) {
    job->output = job_buffer(job, GPU_ELEMENT(uint32_t), 1);
    job_add_call(job, "alloc_free", (gpu_launch_config){0}, GPU_ARGS(job->output, (uint32_t)STORED));
    job->queue = queue_temporary;
    job->is_paced_by_host = true;
    job->check = check_stored;
}

static gpu_status queue_blocking_round_trip(struct job *job) {
    gpu_status status = gpu_buffer_copy_from_host(job->output, job->host[0], job->n);
    return status != GPU_SUCCESS ? status : gpu_buffer_copy_to_host(job->output, job->host[1], job->n);
}

static gpu_status queue_round_trip(struct job *job) {
    gpu_status status = gpu_buffer_copy_from_host_async(job->output, job->host[0], job->n, NULL);
    return status != GPU_SUCCESS ? status : gpu_buffer_copy_to_host_async(job->output, job->host[1], job->n, NULL);
}

static void reset_round_trip(struct job *job) {
    job_fill_bits(job, job->output, OUTPUT_SEED);
    memset(job->host[1], 0, job->n * sizeof(uint32_t));
}

static bool check_round_trip(struct job *job, bool of_peer) {
    (void)of_peer;
    return memcmp(job->host[0], job->host[1], job->n * sizeof(uint32_t)) == 0;
}

static size_t size_round_trip(struct job *job) {
    job->n = job_size(job, 1 << 26, 1 << 26, 1 << 16);
    job->output = job_buffer(job, GPU_ELEMENT(uint32_t), job->n);
    return job->n * sizeof(uint32_t);
}

static void add_round_trip(struct job *job, const char *name, uint32_t *sent, uint32_t *returned) {
    job->host[0] = sent;
    job->host[1] = returned;
    for (uint32_t i = 0; i < job->n; i++) sent[i] = random_bits(FIRST_SEED, i);
    job_add_call(job, name, (gpu_launch_config){0}, GPU_ARGS(job->output, (uintptr_t)sent, (uintptr_t)returned));
    job->reset = reset_round_trip;
    job->check = check_round_trip;
}

void make_copy_pinned(struct job *job) {
    size_t size = size_round_trip(job);
    uint32_t *sent = job_host_memory(job, size), *returned = job_host_memory(job, size);
    add_round_trip(job, "copy_pinned", sent, returned);
    job->queue = queue_round_trip;
}

void make_copy_pageable(struct job *job) {
    size_t size = size_round_trip(job);
    // Both sides copy the same memory.
    if (!job->trial->pageable) job->trial->pageable = malloc(2 * size);
    if (!job->trial->pageable) trial_skip(job->trial, "the host is out of memory");
    uint32_t *sent = job->trial->pageable;
    add_round_trip(job, "copy_pageable", sent, sent + job->n);
    job->queue = queue_blocking_round_trip;
}

static void redirect_stdout(struct job *job, int descriptor) {
    if (descriptor < 0 || dup2(descriptor, STDOUT_FILENO) < 0) trial_fail(job->trial, "cannot redirect stdout");
    close(descriptor);
}

static void capture_lines(struct job *job) { redirect_stdout(job, memfd_create("lines", 0)); }

/// Whether each thread's line is there once, as the host's printf writes it.
static bool has_each_line(FILE *lines, bool *seen, uint32_t count) {
    char line[LINE_SIZE], expected[LINE_SIZE];
    uint32_t found = 0;
    for (; fgets(line, sizeof line, lines); found++) {
        unsigned long thread = strtoul(line + strcspn(line, " "), NULL, 10);
        snprintf(expected, sizeof expected, "thread %lu value %f\n", thread, random_real(FIRST_SEED, thread));
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): `seen` has `count` elements.
        if (thread >= count || seen[thread] || strcmp(line, expected) != 0) return false;
        seen[thread] = true;
    }
    return found == count;
}

/// Reads what was captured. The timed runs then write to /dev/null.
static bool check_lines(struct job *job, bool of_peer) {
    (void)of_peer;
    bool *seen = memset(job_host_memory(job, job->n), 0, job->n);
    FILE *lines = reopen_stdout("r");
    if (!lines) trial_fail(job->trial, "cannot read the printed lines");
    bool right = fseek(lines, 0, SEEK_SET) == 0 && has_each_line(lines, seen, job->n);
    fclose(lines);
    redirect_stdout(job, open("/dev/null", O_WRONLY));
    return right;
}

void make_printf(struct job *job) {
    uint32_t n = job->n = job_size(job, 1 << 20, 1 << 20, 1 << 12);
    job_add_call(job, "print_lines", gpu_launch_linear(n, THREADS), GPU_ARGS(job_random_reals(job, n, FIRST_SEED)));
    job->waits_each_time = true;
    job->reset = capture_lines;
    job->check = check_lines;
}
