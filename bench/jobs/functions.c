// The math rows, one part for each function. Each is checked against the host's library.
#include "../kernels/functions.h"

#include "../bench.h"

#include <math.h>

enum { PROBES = 4096 };
// Of the sum of the results' magnitudes, plus one for each.
#define DOUBLE_TOLERANCE 1e-14
#define FLOAT_TOLERANCE 1e-5

struct function {
    const char *name, *kernel;
    size_t size;
    bool (*check)(const void *sums, size_t thread);
};

// The arguments are rounded as the kernel rounds them. Its first step is fused.
#define DEFINE_CHECK(name, T, call, reference, middle, spread)                                        \
    static bool check_##name(const void *sums, size_t thread) {                                       \
        T next_x = (T)((middle) + (spread) * (double)random_real(FIRST_SEED, thread));                \
        T next_y = 4 * random_real(FIRST_SEED, thread ^ 1);                                           \
        double sum = 0, magnitude = MATH_STEPS;                                                       \
        for (int step = 0; step < MATH_STEPS; step++, next_x += MATH_STRIDE, next_y -= MATH_STRIDE) { \
            double x = next_x, y = next_y, result = reference;                                        \
            (void)y;                                                                                  \
            sum += result;                                                                            \
            magnitude += fabs(result);                                                                \
        }                                                                                             \
        double tolerance = sizeof(T) == sizeof(double) ? DOUBLE_TOLERANCE : FLOAT_TOLERANCE;          \
        return is_near(((const T *)sums)[thread], sum, magnitude * tolerance);                        \
    }
ACCURATE_FUNCTIONS(DEFINE_CHECK)
FAST_FUNCTIONS(DEFINE_CHECK)

#define DESCRIBE(name, T, ...) {#name, "sum_" #name, sizeof(T), check_##name},
static const struct function accurate[] = {ACCURATE_FUNCTIONS(DESCRIBE)}, fast[] = {FAST_FUNCTIONS(DESCRIBE)};

static bool check_sums(struct job *job, const struct function *function) {
    const void *sums = job_read_output(job);
    for (size_t probe = 0; probe < PROBES; probe++)
        if (!function->check(sums, probe * (job->n - 1) / (PROBES - 1))) return false;
    return true;
}

static bool check_accurate(struct job *job, bool of_peer) {
    (void)of_peer;
    return check_sums(job, &accurate[job->part]);
}

static bool check_fast(struct job *job, bool of_peer) {
    (void)of_peer;
    return check_sums(job, &fast[job->part]);
}

static void make_part(struct job *job, const struct function *function) {
    uint32_t n = job->n = job_size(job, 1 << 23, 1 << 16, 1 << 12);
    job->output = job_buffer(job, function->size == sizeof(double) ? GPU_ELEMENT(double) : GPU_ELEMENT(float), n);
    gpu_buffer *randoms = job_random_reals(job, n, FIRST_SEED);
    job_add_call(job, function->kernel, gpu_launch_linear(n, THREADS), GPU_ARGS(job->output, randoms));
    job->part_name = function->name;
}

void make_math(struct job *job) {
    make_part(job, &accurate[job->part]);
    job->part_count = sizeof accurate / sizeof *accurate;
    job->check = check_accurate;
}

void make_fast_math(struct job *job) {
    make_part(job, &fast[job->part]);
    job->part_count = sizeof fast / sizeof *fast;
    job->check = check_fast;
}
