// The device heap: its speed when fresh and after churn, and how full it gets.
#include "../bench.h"
#include "bench_kernels.gpu.h"

#include <stdlib.h>

enum { FIXED_BLOCK = 64, ALIGNMENT = 16, CHURN_ROUNDS = 200, COMPARED_ROUNDS = 11, EXHAUSTING_SEED = 1000 };

struct block {
    uint64_t address, size;
};

static int compare_blocks(const void *left, const void *right) {
    uint64_t a = ((const struct block *)left)->address, b = ((const struct block *)right)->address;
    return (a > b) - (a < b);
}

/// Whether every thread got an aligned block that overlaps no other.
static bool are_apart(struct job *job, uint32_t least, uint32_t most) {
    const uint64_t *addresses = job_read_output(job);
    if (!job->host[1]) job->host[1] = job_host_memory(job, job->n * sizeof(struct block));
    struct block *blocks = job->host[1];
    for (uint32_t i = 0; i < job->n; i++)
        blocks[i] = (struct block){addresses[i], random_size(FIRST_SEED, i, least, most)};
    qsort(blocks, job->n, sizeof *blocks, compare_blocks);
    uint64_t free_from = 1;
    for (uint32_t i = 0; i < job->n; i++) {
        if (blocks[i].address < free_from || blocks[i].address % ALIGNMENT) return false;
        free_from = blocks[i].address + blocks[i].size;
    }
    return true;
}

static bool is_all_freed(struct job *job) {
    gpu_context_usage usage;
    MUST(job, gpu_context_get_usage(job->context, &usage));
    return usage.heap_used == 0 && usage.heap_failures == 0;
}

static bool check_fixed(struct job *job, bool of_peer) {
    return are_apart(job, FIXED_BLOCK, FIXED_BLOCK) && (of_peer || is_all_freed(job));
}

static bool check_mixed(struct job *job, bool of_peer) {
    return are_apart(job, SMALLEST_BLOCK, LARGEST_BLOCK) && (of_peer || is_all_freed(job));
}

/// The heap has 2 KiB for each thread. Returns its size.
static size_t make_heap(struct job *job) {
    job->n = job_size(job, 1 << 20, 1 << 17, 1 << 13);
    size_t size = HEAP_SIZE / (1 << 20) * job->n;
    MUST(job, gpu_context_set_limit(job->context, GPU_LIMIT_HEAP_SIZE, size));
    job->output = job_buffer(job, GPU_ELEMENT(uint64_t), job->n);
    return size;
}

/// One kernel allocates and the next frees, so that all the blocks are live at once.
static void make_malloc(struct job *job, uint32_t least, uint32_t most) {
    make_heap(job);
    gpu_launch_config config = gpu_launch_linear(job->n, THREADS);
    job_add_call(job, "allocate", config, GPU_ARGS(job->output, (uint32_t)FIRST_SEED, least, most));
    job_add_call(job, "release", config, GPU_ARGS(job->output));
    job->checks_again = true;
}

void make_malloc_64(struct job *job) {
    make_malloc(job, FIXED_BLOCK, FIXED_BLOCK);
    job->check = check_fixed;
}

void make_malloc_mixed(struct job *job) {
    make_malloc(job, SMALLEST_BLOCK, LARGEST_BLOCK);
    job->check = check_mixed;
}

/// A job whose first input counts the allocations that failed.
static struct job open_job(struct trial *trial) {
    struct job job = {.trial = trial, .context = trial->context};
    job.module = job_load(&job, bench_kernels_image());
    job.inputs[0] = job_buffer(&job, GPU_ELEMENT(uint32_t), 1);
    MUST(&job, gpu_buffer_zero(job.inputs[0]));
    return job;
}

/// Gives each thread a block, and then times rounds in which half of them swap theirs.
static void churn(struct job *job, double seconds[CHURN_ROUNDS]) {
    gpu_launch_config config = gpu_launch_linear(job->n, THREADS);
    MUST(job, allocate_launch(job->module, config, job->output, FIRST_SEED, SMALLEST_BLOCK, LARGEST_BLOCK));
    MUST(job, gpu_context_synchronize(job->context));
    for (uint32_t round = 0; round < CHURN_ROUNDS; round++) {
        double start = now();
        MUST(job, churn_launch(job->module, config, job->output, SECOND_SEED + round, job->inputs[0]));
        MUST(job, gpu_context_synchronize(job->context));
        seconds[round] = now() - start;
    }
    uint32_t failures;
    MUST(job, gpu_buffer_copy_to_host(job->inputs[0], &failures, 1));
    if (failures) trial_fail(job->trial, "%u allocations failed in a heap that is a quarter full", failures);
}

static void release_all(struct job *job) {
    MUST(job, release_launch(job->module, gpu_launch_linear(job->n, THREADS), job->output));
    if (!is_all_freed(job)) trial_fail(job->trial, "the heap is not empty after every block was freed");
}

void measure_churn(struct trial *trial) {
    struct job job = open_job(trial);
    make_heap(&job);
    double seconds[CHURN_ROUNDS];
    churn(&job, seconds);
    release_all(&job);
    trial->peer = median(seconds, COMPARED_ROUNDS);
    trial->ours = median(seconds + CHURN_ROUNDS - COMPARED_ROUNDS, COMPARED_ROUNDS);
    trial->ratio = trial->peer / trial->ours;
    trial_note(trial, "%.0f million frees and mallocs a second after %d rounds", job.n / 2.0 / trial->ours * 1e-6,
               CHURN_ROUNDS);
}

/// The bytes that churn leaves allocated.
static uint64_t churned_bytes(const struct job *job) {
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < job->n; i++) {
        uint32_t seed = SECOND_SEED + CHURN_ROUNDS - 1;
        while (seed > FIRST_SEED && random_bits(seed, i) % 2) seed--;
        bytes += random_size(seed, i, SMALLEST_BLOCK, LARGEST_BLOCK);
    }
    return bytes;
}

void measure_fill(struct trial *trial) {
    struct job job = open_job(trial);
    size_t heap_size = make_heap(&job);
    double seconds[CHURN_ROUNDS];
    churn(&job, seconds);
    MUST(&job,
         exhaust_launch(job.module, gpu_launch_linear(job.n, THREADS), job.output, EXHAUSTING_SEED, job.inputs[0]));
    const uint64_t *added = job_read_output(&job);
    uint64_t bytes = churned_bytes(&job);
    for (uint32_t i = 0; i < job.n; i++) bytes += added[i];
    if (bytes > heap_size) trial_fail(trial, "the heap gave out more than it holds");
    trial_note(trial, "requests of %d to %d bytes filled %.1f%% of %zu MiB before the first failure", SMALLEST_BLOCK,
               LARGEST_BLOCK, 100.0 * (double)bytes / (double)heap_size, heap_size >> 20);
}
