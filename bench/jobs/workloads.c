// The rows of untuned kernels. Each kernel of a bundle is one part, and its results must agree with the peer's.
#include "../bench.h"
#include "../buffers.h"
#include "atomic_double.gpu.h"
#include "bench_kernels.gpu.h"
#include "common/backends.h"
#include "everyday.gpu.h"
#include "host/backend.h"
#include "math_all.gpu.h"
#include "math_fast.gpu.h"
#include "tracer.gpu.h"

#include <math.h>

enum { SMALL_THREADS = 2 * THREADS, SMALL_SIDE = 2 * TILE };

static gpu_buffer *make_buffer(struct job *job, struct buffer_shape shape, size_t threads) {
    return job_buffer(job, GPU_BYTES, words_in_buffer(shape, threads) * sizeof(uint32_t));
}

static gpu_buffer *make_input(struct job *job, struct buffer_shape shape, size_t threads, uint32_t seed) {
    gpu_buffer *buffer = make_buffer(job, shape, threads);
    uint32_t words = (uint32_t)(gpu_buffer_length(buffer) / sizeof(uint32_t));
    MUST(job, fill_input_launch(job->module, gpu_launch_linear(words, THREADS), buffer, words, shape.contents, seed,
                                (uint32_t)threads));
    return buffer;
}

static double from_half(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude = exponent == 31 ? NAN : exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    return bits >> 15 ? -magnitude : magnitude;
}

static double real_at(const void *results, size_t i, enum contents contents) {
    if (contents == DOUBLES) return ((const double *)results)[i];
    if (contents == FLOATS) return ((const float *)results)[i];
    uint16_t bits = ((const uint16_t *)results)[i];
    union {
        uint32_t bits;
        float real;
    } widened = {(uint32_t)bits << 16};
    return contents == HALVES ? from_half(bits) : widened.real;
}

static size_t count_unlike_reals(const struct workload *workload, const void *ours, const void *theirs, size_t count) {
    enum contents contents = workload->output.contents;
    double mean = 0;
    for (size_t i = 0; i < count; i++) mean += fabs(real_at(theirs, i, contents)) / (double)count;
    size_t unlike = 0;
    for (size_t i = 0; i < count; i++) {
        double reference = real_at(theirs, i, contents);
        unlike += !is_near(real_at(ours, i, contents), reference, workload->tolerance * (fabs(reference) + mean));
    }
    return unlike;
}

static size_t count_unlike_bits(const char *ours, const char *theirs, size_t count, size_t size) {
    size_t unlike = 0;
    if (memcmp(ours, theirs, count * size) == 0) return 0;
    for (size_t i = 0; i < count; i++) unlike += memcmp(ours + i * size, theirs + i * size, size) != 0;
    return unlike;
}

static bool workloads_agree(struct job *job, const void *ours, const void *theirs) {
    const struct workload *workload = &job->workload;
    size_t size = size_of(workload->output.contents), count = gpu_buffer_length(job->output) / size;
    size_t unlike = workload->tolerance > 0 ? count_unlike_reals(workload, ours, theirs, count)
                                            : count_unlike_bits(ours, theirs, count, size);
    bool agree = (double)unlike <= workload->outliers * (double)count;
    if (!agree) trial_note(job->trial, "%s differs in %zu of %zu results", job->part_name, unlike, count);
    return agree;
}

static void zero_output(struct job *job) { MUST(job, gpu_buffer_zero(job->output)); }

static void read_description(struct job *job) {
    char name[NOTE_SIZE];
    gpu_buffer *global;
    snprintf(name, sizeof name, "%s_workload", job->part_name);
    MUST(job, gpu_module_global(job->kernel_module, name, &global));
    MUST(job, gpu_buffer_copy_to_host(global, &job->workload, sizeof job->workload));
    gpu_buffer_free(global);
}

static void make_workload(struct job *job, gpu_image image) {
    job->kernel_module = job_load(job, image);
    job->part_count = job->kernel_module->manifest.kernel_count;
    job->part_name = job->kernel_module->manifest.kernels[job->part].name;
    if (!job_is_wanted(job)) return;
    read_description(job);

    const struct workload *workload = &job->workload;
    uint32_t n = !job->trial->small ? workload->n : workload->is_square ? SMALL_SIDE : SMALL_THREADS;
    size_t threads = workload->is_square ? (size_t)n * n : n, count = 0;
    gpu_arg args[PEER_MAX_ARGUMENTS];
    job->output = make_buffer(job, workload->output, threads);
    args[count++] = GPU_ARG(job->output);
    for (uint32_t i = 0; i < MAX_INPUTS && workload->inputs[i].contents != NO_BUFFER; i++)
        args[count++] = GPU_ARG(make_input(job, workload->inputs[i], threads, FIRST_SEED + i));
    args[count++] = GPU_ARG(n);
    gpu_launch_config square = {.grid = {n / TILE, n / TILE, 1}, .block = {TILE, TILE, 1}};
    job_add_call(job, job->part_name, workload->is_square ? square : gpu_launch_linear(n, THREADS), args, count);
    job->reset = workload->accumulates ? zero_output : NULL;
    job->agrees = workloads_agree;
}

void make_everyday(struct job *job) { make_workload(job, everyday_image()); }
void make_math_all(struct job *job) { make_workload(job, math_all_image()); }
void make_math_fast(struct job *job) { make_workload(job, math_fast_image()); }
void make_atomic_double(struct job *job) { make_workload(job, atomic_double_image()); }

static struct part worst_parts[BACKEND_LIMIT];

void measure_everyday(struct trial *trial) {
    race(trial);
    struct part *worst = &worst_parts[trial->row->backend];
    for (const struct part *part = trial->parts; part < trial->parts + trial->part_count; part++)
        if (part == trial->parts || part->peer / part->ours < worst->peer / worst->ours) *worst = *part;
}

void measure_everyday_worst(struct trial *trial) {
    const struct part *worst = &worst_parts[trial->row->backend];
    if (!*worst->name) measure_everyday(trial);
    trial->part_count = 0;
    if (worst->peer == 0) trial_skip(trial, "without a peer, no kernel is the worst");
    trial->ours = worst->ours;
    trial->peer = worst->peer;
    trial->ratio = worst->peer / worst->ours;
    trial_note(trial, "%s", worst->name);
}

static bool pictures_agree(struct job *job, const void *ours, const void *theirs) {
    return memcmp(ours, theirs, gpu_buffer_length(job->output) * sizeof(float)) == 0;
}

void make_path_tracer(struct job *job) {
    enum { CHANNELS = 3, SIDE = 8 };
    uint32_t width = job_size(job, 1920, 256, 32), height = width / 2, samples = job_size(job, 16, 4, 1);
    job->kernel_module = job_load(job, tracer_image());
    job->output = job_buffer(job, GPU_ELEMENT(float), (size_t)width * height * CHANNELS);
    gpu_launch_config config = {.grid = {width / SIDE, height / SIDE, 1}, .block = {SIDE, SIDE, 1}};
    job_add_call(job, "render", config, GPU_ARGS(job->output, width, height, 0u, samples));
    job->reset = zero_output;
    job->agrees = pictures_agree;
}
