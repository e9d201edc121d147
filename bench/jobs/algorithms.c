// The device-wide algorithms, on 1 GiB of random words. Every element of each result is checked.
#include "../bench.h"

enum { BYTE_VALUES = 256, BYTE_BITS = 8, MIXING_SEED = 77 };

static uint32_t input_word(size_t index) { return random_bits(FIRST_SEED, index); }

/// An `output_length` of 0 means that of the input.
static void make_algorithm(struct job *job, const char *name, gpu_element output, size_t output_length) {
    job->n = job_size(job, 1 << 28, 1 << 24, 1 << 16);
    job->output = job_buffer(job, output, output_length ? output_length : job->n);
    job->inputs[0] = job_buffer(job, GPU_ELEMENT(uint32_t), job->n);
    job_fill_bits(job, job->inputs[0], FIRST_SEED);
    job_add_call(job, name, (gpu_launch_config){0}, GPU_ARGS(job->output, job->inputs[0]));
    if (!job->trial->algorithms) MUST(job, gpu_algorithms_create(job->context, NULL, &job->trial->algorithms));
    job->bytes = (double)sizeof(uint32_t) * job->n * (output_length ? 1 : 2);
}

static gpu_status queue_reduce(struct job *job) {
    return gpu_reduce(job->trial->algorithms, job->output, job->inputs[0], GPU_SUM);
}

static bool check_reduce(struct job *job, bool of_peer) {
    (void)of_peer;
    uint32_t sum = 0;
    for (size_t i = 0; i < job->n; i++) sum += input_word(i);
    return *(const uint32_t *)job_read_output(job) == sum;
}

void make_reduce(struct job *job) {
    make_algorithm(job, "reduce", GPU_ELEMENT(uint32_t), 1);
    job->queue = queue_reduce;
    job->check = check_reduce;
}

static gpu_status queue_scan(struct job *job) {
    return gpu_scan(job->trial->algorithms, job->output, job->inputs[0], GPU_SUM, GPU_INCLUSIVE);
}

static bool check_scan(struct job *job, bool of_peer) {
    (void)of_peer;
    const uint32_t *sums = job_read_output(job);
    uint32_t sum = 0;
    for (size_t i = 0; i < job->n; i++) {
        sum += input_word(i);
        if (sums[i] != sum) return false;
    }
    return true;
}

void make_scan(struct job *job) {
    make_algorithm(job, "scan", GPU_ELEMENT(uint32_t), 0);
    job->queue = queue_scan;
    job->check = check_scan;
}

static gpu_status queue_histogram(struct job *job) {
    return gpu_histogram_integers(job->trial->algorithms, job->output, job->inputs[1], 0, 1);
}

/// The peer's counts have 32 bits.
static bool check_histogram(struct job *job, bool of_peer) {
    uint64_t expected[BYTE_VALUES] = {0};
    for (size_t i = 0; i < job->n; i++) {
        uint32_t word = input_word(i);
        for (size_t byte = 0; byte < sizeof word; byte++) expected[word >> byte * BYTE_BITS & UINT8_MAX]++;
    }
    const void *counts = job_read_output(job);
    for (size_t bin = 0; bin < BYTE_VALUES; bin++)
        if (expected[bin] != (of_peer ? ((const uint32_t *)counts)[bin] : ((const uint64_t *)counts)[bin]))
            return false;
    return true;
}

void make_histogram(struct job *job) {
    make_algorithm(job, "histogram", GPU_ELEMENT(uint64_t), BYTE_VALUES);
    job->inputs[1] = job_view_as(job, job->inputs[0], GPU_ELEMENT(uint8_t));
    job->queue = queue_histogram;
    job->check = check_histogram;
}

static gpu_status queue_sort(struct job *job) {
    return gpu_sort(job->trial->algorithms, job->output, job->inputs[0], GPU_ASCENDING);
}

/// The keys are in order, and the sum of their hashes is that of the input's.
static bool check_sort(struct job *job, bool of_peer) {
    (void)of_peer;
    const uint32_t *keys = job_read_output(job);
    uint64_t balance = 0;
    for (size_t i = 0; i < job->n; i++) {
        if (i > 0 && keys[i - 1] > keys[i]) return false;
        balance += (uint64_t)random_bits(MIXING_SEED, keys[i]) - random_bits(MIXING_SEED, input_word(i));
    }
    return balance == 0;
}

void make_sort(struct job *job) {
    make_algorithm(job, "sort", GPU_ELEMENT(uint32_t), 0);
    job->bytes = 0;
    job->queue = queue_sort;
    job->check = check_sort;
}
