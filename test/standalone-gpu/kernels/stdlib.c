#include "stdlib_cases.h"

#include <gpu.h>
#include <gpu/random.h>
#include <math.h>
#include <stdlib.h>

GPU_KERNEL void use_scalars(GPU_SLICE(const struct scalar_case) cases, struct scalar_result *results) {
    size_t i = gpu_global_id(GPU_X);
    if (i >= cases.length) return;
    struct scalar_case given = cases.data[i];
    uint32_t low = (uint32_t)given.bits;
    gpu_random random = gpu_random_stream(given.bits, i);
    results[i] = (struct scalar_result){
        .wide_remainder = (uint64_t)((unsigned __int128)given.bits * given.bits % (~given.bits | 1)),
        .random = gpu_random_uint64(&random),
        .root = sqrtf(given.real),
        .quotient = given.real / given.divisor,
        .magnitude = fabsf(given.real),
        .clamped = fminf(fmaxf(given.real, -CLAMP_LIMIT), CLAMP_LIMIT),
        .absolute = abs(given.integer),
        .ones = {__builtin_popcount(low), __builtin_popcountl(given.bits)},
        .leading_zeros = {__builtin_clzg(low, 32), __builtin_clzg(given.bits, 64)},
        .trailing_zeros = {__builtin_ctzg(low, 32), __builtin_ctzg(given.bits, 64)},
    };
}

GPU_KERNEL void use_vectors(GPU_SLICE(gpu_float4) points, gpu_uchar4 *colors, gpu_float4 scale) {
    size_t i = gpu_global_id(GPU_X);
    if (i >= points.length) return;
    points.data[i] = points.data[i] * scale + points.data[i].wzyx;
    colors[i] += colors[i].yzwx;
}

static int compare(const void *a, const void *b) {
    int32_t left = *(const int32_t *)a, right = *(const int32_t *)b;
    return (left > right) - (left < right);
}

GPU_KERNEL void read_and_sort(GPU_SLICE(struct sort_case) cases) {
    if (gpu_global_id(GPU_X) >= cases.length) return;
    struct sort_case *given = &cases.data[gpu_global_id(GPU_X)];
    char *next = given->text;
    GPU_UNROLL_BY(1)
    for (int i = 0; i < SORTED_COUNT; i++) given->sorted[i] = (int32_t)strtol(next, &next, 0);
    qsort(given->sorted, SORTED_COUNT, sizeof *given->sorted, compare);
}
