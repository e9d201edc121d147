// The cpu rows as OpenMP loops.
#include "../kernels/shapes.h"
#include "peer.h"

#include <math.h>

struct body {
    float x, y, z, w;
};

static void saxpy(float *restrict y, const float *restrict x, float a, uint32_t n) {
#pragma omp parallel for
    for (size_t i = 0; i < n; i++) y[i] = a * x[i] + y[i];
}

static void nbody(struct body *restrict pulls, const struct body *restrict bodies, uint32_t n) {
#pragma omp parallel for
    for (size_t i = 0; i < n; i++) {
        struct body own = bodies[i], pull = {0};
        for (uint32_t j = 0; j < n; j++) {
            float dx = bodies[j].x - own.x, dy = bodies[j].y - own.y, dz = bodies[j].z - own.z;
            float inverse = 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
            float strength = bodies[j].w * inverse * inverse * inverse;
            pull.x += dx * strength;
            pull.y += dy * strength;
            pull.z += dz * strength;
        }
        pulls[i] = pull;
    }
}

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
// glibc has vector forms of expf, but declares them only under -ffast-math.
#pragma omp declare simd notinbranch
float expf(float x); // NOLINT(readability-redundant-declaration)
#define WIDEST_VECTORS __attribute__((target_clones("avx512f", "default")))
#else
#define WIDEST_VECTORS
#endif

WIDEST_VECTORS static void softmax_row(float *restrict shares, const float *restrict scores) {
    float most = -INFINITY, sum = 0;
#pragma omp simd reduction(max : most)
    for (int i = 0; i < ROW_LENGTH; i++) most = scores[i] > most ? scores[i] : most;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < ROW_LENGTH; i++) sum += shares[i] = expf(scores[i] - most);
    float scale = 1 / sum;
#pragma omp simd
    for (int i = 0; i < ROW_LENGTH; i++) shares[i] *= scale;
}

static void softmax(float *restrict shares, const float *restrict scores, uint32_t rows) {
#pragma omp parallel for
    for (size_t row = 0; row < rows; row++) softmax_row(shares + row * ROW_LENGTH, scores + row * ROW_LENGTH);
}

static const char *open_peer(const struct peer_setup *setup) {
    (void)setup;
#ifdef __AVX2__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return "it was built for AVX2 and FMA";
#endif
    return NULL;
}

static const char *prepare(struct peer_call *call) {
    const char *name = call->name;
    bool is_known = strcmp(name, "saxpy") == 0 || strcmp(name, "nbody") == 0 || strcmp(name, "warp_softmax") == 0;
    return is_known ? NULL : "it has no such loop";
}

static const char *queue(struct peer_call *call) {
    const struct peer_argument *given = call->arguments;
    if (strcmp(call->name, "saxpy") == 0)
        saxpy(given[0].pointer, given[1].pointer, given[2].real, given[3].integer);
    else if (strcmp(call->name, "warp_softmax") == 0)
        softmax(given[0].pointer, given[1].pointer, given[2].integer);
    else
        nbody(given[0].pointer, given[1].pointer, given[2].integer);
    return NULL;
}

static const char *wait_for_peer(void) { return NULL; }

const struct peer cgpu_bench_peer = {open_peer, prepare, queue, wait_for_peer};
