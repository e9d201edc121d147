// Reduce and scan, over the kernels of gpu/fold.h.
#include "algorithms/algorithms.h"

#include <gpu/internal/fold_layout.h>
#include <math.h>
#include <stdio.h>

_Static_assert(__CGPU_FOLD_THREADS == BLOCK_THREADS, "algorithms_grid serves the folds too");

enum {
    MAX_NAME = 200,
    /// Enough blocks to keep the largest devices evenly busy.
    MAX_SEGMENTS = 16384,
    /// What a block of a reduce reads in one step.
    REDUCE_TILE_BYTES = 16384,
};

struct job {
    gpu_algorithms *algorithms;
    gpu_fold fold;
    gpu_ptr output, input;
    size_t count, size;
};

static gpu_status find_kernel(const struct job *job, const char *part, gpu_function **kernel) {
    char name[MAX_NAME + sizeof "_scan_once"];
    snprintf(name, sizeof name, "%s_%s", job->fold.name, part);
    return gpu_module_function(job->fold.module, name, kernel);
}

static gpu_arg identity_of(const struct job *job) { return gpu_arg_bytes(job->fold.identity, job->size); }

static gpu_status reduce_segments(const struct job *job, gpu_ptr totals, gpu_ptr input, size_t count,
                                  struct segments segments) {
    gpu_function *kernel;
    TRY(find_kernel(job, "reduce", &kernel));
    return gpu_function_launch(kernel, algorithms_grid(job->algorithms, segments.count),
                               GPU_ARGS(totals, input, count, segments.length, identity_of(job)));
}

static gpu_status reduce(const struct job *job) {
    struct segments segments = algorithms_split(job->count, REDUCE_TILE_BYTES / job->size, MAX_SEGMENTS);
    if (segments.count == 1) return reduce_segments(job, job->output, job->input, job->count, segments);
    gpu_ptr totals;
    TRY(algorithms_reserve(job->algorithms, SCRATCH_FOLD, MAX_SEGMENTS * job->size, &totals));
    TRY(reduce_segments(job, totals, job->input, job->count, segments));
    return reduce_segments(job, job->output, totals, segments.count, (struct segments){1, segments.count});
}

static gpu_status scan_in_passes(const struct job *job, uint32_t exclusive) {
    gpu_function *kernel;
    TRY(find_kernel(job, "scan", &kernel));
    struct segments segments = algorithms_split(job->count, __CGPU_FOLD_TILE(job->size), MAX_SEGMENTS);
    gpu_ptr starts = {0};
    if (segments.count > 1) {
        TRY(algorithms_reserve(job->algorithms, SCRATCH_FOLD, MAX_SEGMENTS * job->size, &starts));
        TRY(reduce_segments(job, starts, job->input, job->count, segments));
        TRY(gpu_function_launch(
            kernel, algorithms_grid(job->algorithms, 1),
            GPU_ARGS(starts, starts, segments.count, segments.count, starts, identity_of(job), 1u)));
    }
    return gpu_function_launch(
        kernel, algorithms_grid(job->algorithms, segments.count),
        GPU_ARGS(job->output, job->input, job->count, segments.length, starts, identity_of(job), exclusive));
}

static gpu_status scan(const struct job *job, uint32_t exclusive) {
    gpu_algorithms *algorithms = job->algorithms;
    size_t tiles = algorithms_tiles(job->count, __CGPU_FOLD_TILE(job->size));
    gpu_function *once;
    if (tiles == 1 || !algorithms->may_wait || find_kernel(job, "scan_once", &once) != GPU_SUCCESS)
        return scan_in_passes(job, exclusive);
    size_t state_bytes = (__CGPU_FOLD_HEADER + tiles * __CGPU_FOLD_STRIDE(job->size)) * sizeof(uint64_t);
    gpu_ptr states;
    TRY(algorithms_reserve(algorithms, SCRATCH_FOLD, state_bytes, &states));
    TRY(algorithms_zero(algorithms, algorithms->scratch[SCRATCH_FOLD], state_bytes));
    return gpu_function_launch(once, algorithms_grid(algorithms, tiles),
                               GPU_ARGS(job->output, job->input, job->count, states, identity_of(job), exclusive));
}

gpu_status algorithms_offsets(gpu_algorithms *algorithms, gpu_ptr counts, size_t count) {
    const uint64_t zero = 0;
    struct job job = {algorithms, {algorithms->module, "sum_u64", &zero}, counts, counts, count, sizeof zero};
    return scan(&job, true);
}

static gpu_status plan(gpu_algorithms *algorithms, gpu_buffer *output, const gpu_buffer *input, gpu_fold fold,
                       struct job *job) {
    size_t size = gpu_buffer_element(input).size;
    if (!fold.module || !fold.name || !fold.identity)
        return fail(GPU_ERROR_INVALID_VALUE, "a fold needs a module, a name and an identity");
    if (strlen(fold.name) > MAX_NAME)
        return fail(GPU_ERROR_INVALID_VALUE, "a fold's name has at most %d characters", MAX_NAME);
    if (size > __CGPU_FOLD_MAX_SIZE)
        return fail(GPU_ERROR_INVALID_VALUE, "the elements of input have size %zu, and a fold takes at most %d", size,
                    __CGPU_FOLD_MAX_SIZE);
    *job =
        (struct job){algorithms, fold, gpu_buffer_ptr(output), gpu_buffer_ptr(input), gpu_buffer_length(input), size};
    return GPU_SUCCESS;
}

gpu_status gpu_reduce_with(gpu_algorithms *algorithms, gpu_buffer *result, const gpu_buffer *input, gpu_fold fold) {
    TRY(algorithms_check_buffer(algorithms, input, "input"));
    TRY(algorithms_check_holds(algorithms, result, "result", gpu_buffer_element(input), 1));
    TRY(algorithms_check_apart(result, "result", input, "input", false));
    struct job job;
    TRY(plan(algorithms, result, input, fold, &job));
    return reduce(&job);
}

gpu_status gpu_scan_with(gpu_algorithms *algorithms, gpu_buffer *output, const gpu_buffer *input, gpu_fold fold,
                         gpu_scan_kind kind) {
    TRY(algorithms_check_buffer(algorithms, input, "input"));
    TRY(algorithms_check_holds(algorithms, output, "output", gpu_buffer_element(input), gpu_buffer_length(input)));
    TRY(algorithms_check_apart(output, "output", input, "input", true));
    if (kind != GPU_INCLUSIVE && kind != GPU_EXCLUSIVE)
        return fail(GPU_ERROR_INVALID_VALUE, "%d is not a gpu_scan_kind", (int)kind);
    struct job job;
    TRY(plan(algorithms, output, input, fold, &job));
    return scan(&job, kind == GPU_EXCLUSIVE);
}

union identity {
    uint64_t bits; ///< Devices are little-endian, so a narrower integer is the start of this.
    float single;
    double real;
};

/// The fold of algorithms/kernels/folds.c for an operator on the numbers of `input`. It points into `identity`.
static gpu_status built_in(gpu_algorithms *algorithms, const gpu_buffer *input, gpu_operator operation,
                           union identity *identity, gpu_fold *fold) {
    static const char *const names[2][2][2] = {{{"sum_u32", "sum_u64"}, {"sum_f32", "sum_f64"}},
                                               {{"extreme_u32", "extreme_u64"}, {"extreme_f32", "extreme_f64"}}};
    struct number number;
    TRY(algorithms_check_numbers(algorithms, input, "input", &number));
    if (operation != GPU_SUM && operation != GPU_MIN && operation != GPU_MAX)
        return fail(GPU_ERROR_INVALID_VALUE, "%d is not a gpu_operator", (int)operation);
    bool real = number.kind == NUMBER_REAL, wide = number.bits == 64;
    uint64_t least = number.kind == NUMBER_SIGNED ? number.top_bit : 0;
    if (operation == GPU_SUM)
        identity->bits = 0;
    else if (real && wide)
        identity->real = operation == GPU_MIN ? INFINITY : -INFINITY;
    else if (real)
        identity->single = operation == GPU_MIN ? INFINITY : -INFINITY;
    else
        identity->bits = operation == GPU_MIN ? ~least : least;
    *fold = (gpu_fold){algorithms->module, names[operation != GPU_SUM][real][wide], identity};
    return GPU_SUCCESS;
}

gpu_status gpu_reduce(gpu_algorithms *algorithms, gpu_buffer *result, const gpu_buffer *input, gpu_operator operation) {
    union identity identity;
    gpu_fold fold;
    TRY(built_in(algorithms, input, operation, &identity, &fold));
    return gpu_reduce_with(algorithms, result, input, fold);
}

gpu_status gpu_scan(gpu_algorithms *algorithms, gpu_buffer *output, const gpu_buffer *input, gpu_operator operation,
                    gpu_scan_kind kind) {
    union identity identity;
    gpu_fold fold;
    TRY(built_in(algorithms, input, operation, &identity, &fold));
    return gpu_scan_with(algorithms, output, input, fold, kind);
}
