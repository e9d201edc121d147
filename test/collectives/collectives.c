// The collectives against plain loops on the host.
#include "affine.h"
#include "collective_kernels.gpu.h"
#include "test/support/devices.h"
#include "test/support/random.h"

#include <math.h>

enum { MAX_THREADS = 1024 };

struct run {
    gpu_context *context;
    gpu_module *module;
    uint64_t inputs[MAX_THREADS];
    struct results results[MAX_THREADS];
};

static struct run *open_run(int device) {
    static struct run run;
    run.context = open_device(device, NULL);
    REQUIRE_OK(gpu_module_load(run.context, collective_kernels_image(), NULL, &run.module));
    return &run;
}

static void launch(struct run *run, const char *kernel, gpu_dim3 block) {
    gpu_buffer *inputs, *results;
    REQUIRE_OK(GPU_BUFFER_ALLOC(run->context, uint64_t, MAX_THREADS, &inputs));
    REQUIRE_OK(GPU_BUFFER_ALLOC(run->context, struct results, MAX_THREADS, &results));
    REQUIRE_OK(gpu_buffer_copy_from_host(inputs, run->inputs, MAX_THREADS));
    REQUIRE_OK(gpu_buffer_zero(results));
    gpu_launch_config config = {.grid = {1, 1, 1}, .block = block};
    REQUIRE_OK(gpu_module_launch(run->module, kernel, config, GPU_ARGS(results, inputs)));
    REQUIRE_OK(gpu_context_synchronize(run->context));
    REQUIRE_OK(gpu_buffer_copy_to_host(results, run->results, MAX_THREADS));
    gpu_buffer_free(inputs);
    gpu_buffer_free(results);
}

/// What `thread` should get, among the threads from `first` up to `end`.
static struct results expected_of(const uint64_t *inputs, size_t first, size_t end, size_t thread) {
    struct results all = {.reduced = AFFINE_IDENTITY, .min = INT32_MAX, .max = INT32_MIN, .unsigned_min = UINT32_MAX};
    all.real_max = NAN;
    int64_t sum = 0;
    for (size_t i = first; i < end; i++) {
        uint64_t bits = inputs[i];
        if (bits == 0) continue;
        if (i == thread) all.exclusive = all.reduced, all.sum_exclusive = sum;
        all.reduced = all.total = compose(all.reduced, affine_of(bits));
        sum += (int64_t)bits / 1024;
        if (i == thread) all.inclusive = all.reduced, all.sum_inclusive = sum;
        all.sum += (int16_t)bits;
        if ((int32_t)bits < all.min) all.min = (int32_t)bits;
        if ((int32_t)bits > all.max) all.max = (int32_t)bits;
        if ((uint32_t)bits < all.unsigned_min) all.unsigned_min = (uint32_t)bits;
        if ((uint32_t)bits > all.unsigned_max) all.unsigned_max = (uint32_t)bits;
        all.real_max = fmaxf(all.real_max, real_of(bits));
    }
    return all;
}

static void check_groups(const struct run *run, size_t threads, size_t group) {
    for (size_t thread = 0; thread < threads; thread++) {
        if (run->inputs[thread] == 0) continue;
        size_t first = thread - thread % group;
        struct results got = run->results[thread];
        struct results want =
            expected_of(run->inputs, first, first + group < threads ? first + group : threads, thread);
        const char *wrong = memcmp(&got, &want, offsetof(struct results, sum)) != 0 ? "a fold of maps"
                            : got.sum != want.sum                                   ? "the sum"
                            : got.min != want.min || got.max != want.max            ? "a signed extreme"
                            : got.unsigned_min != want.unsigned_min                 ? "the unsigned minimum"
                            : got.unsigned_max != want.unsigned_max                 ? "the unsigned maximum"
                            : got.sum_inclusive != want.sum_inclusive               ? "the inclusive sum"
                            : got.sum_exclusive != want.sum_exclusive               ? "the exclusive sum"
                            : (isnan(want.real_max) ? !isnan(got.real_max) : got.real_max != want.real_max)
                                ? "the real maximum"
                                : NULL;
        if (wrong) ck_abort_msg("%s is wrong in thread %zu of %zu, in groups of %zu", wrong, thread, threads, group);
    }
}

static const gpu_dim3 shapes[] = {{1, 1, 1},   {31, 1, 1},  {33, 1, 1}, {45, 1, 1},  {64, 1, 1},  {129, 1, 1},
                                  {159, 1, 1}, {180, 1, 1}, {7, 5, 3},  {16, 16, 1}, {1024, 1, 1}};

START_TEST(warps_fold_their_live_lanes_in_order) {
    struct run *run = open_run(_i);
    uint64_t state = 1;
    for (const gpu_dim3 *shape = shapes; shape->x < MAX_THREADS; shape++) {
        for (uint64_t eighths_gone = 0; eighths_gone < 8; eighths_gone += 3) {
            for (size_t i = 0; i < MAX_THREADS; i++)
                run->inputs[i] = random_below(&state, 8) < eighths_gone ? 0 : random_next(&state);
            launch(run, "over_warps", *shape);
            check_groups(run, shape->x * shape->y * shape->z, gpu_context_warp_size(run->context));
        }
    }
    gpu_context_close(run->context);
}

START_TEST(blocks_of_any_shape_fold_in_order) {
    struct run *run = open_run(_i);
    uint32_t most = gpu_device_get_properties(gpu_context_device(run->context))->max_block_threads;
    uint64_t state = 2;
    for (const gpu_dim3 *shape = shapes; shape < shapes + sizeof shapes / sizeof *shapes && shape->x <= most; shape++) {
        for (size_t i = 0; i < MAX_THREADS; i++) run->inputs[i] = random_next(&state);
        launch(run, "over_block", *shape);
        check_groups(run, shape->x * shape->y * shape->z, MAX_THREADS);
    }
    gpu_context_close(run->context);
}

START_TEST(copies_arrive_by_their_wait) {
    enum { ROWS = 51, ROW = 64, VECTOR = 4, COUNT = ROWS * ROW * VECTOR };
    static float values[COUNT];
    struct run *run = open_run(_i);
    gpu_buffer *input, *output;
    for (size_t i = 0; i < COUNT; i++) values[i] = (float)i;
    REQUIRE_OK(GPU_BUFFER_ALLOC(run->context, float, COUNT, &input));
    REQUIRE_OK(GPU_BUFFER_ALLOC(run->context, float, COUNT, &output));
    REQUIRE_OK(gpu_buffer_copy_from_host(input, values, COUNT));
    REQUIRE_OK(reverse_rows_launch(run->module, gpu_launch_linear(ROW, ROW), output, input, ROWS));
    REQUIRE_OK(gpu_buffer_copy_to_host(output, values, COUNT));
    for (size_t i = 0; i < COUNT; i++) {
        size_t source = i ^ (ROW - 1) * VECTOR;
        if (values[i] != (float)source) ck_abort_msg("element %zu is %g, not %zu", i, values[i], source);
    }
    gpu_context_close(run->context);
}

void add_tests(TCase *tests) {
    add_warp_test(tests, warps_fold_their_live_lanes_in_order);
    add_warp_test(tests, blocks_of_any_shape_fold_in_order);
    add_device_test(tests, copies_arrive_by_their_wait);
}
