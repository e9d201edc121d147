// Local variables and stacks in the private buffer, against the host compiler's results.
#include "test/spirv/kernels/locals.h"

#include "locals.gpu.h"
#include "test/device/rig.h"

enum { THREADS = 64 };

static struct table table;

static uint32_t after_tables(uint32_t seed, int launches) {
    for (int i = 0; i < launches; i++) {
        fill_table(&table, seed);
        seed = sum_table(&table, seed);
    }
    return seed;
}

static gpu_buffer *seeds(uint32_t count) {
    uint32_t *values = scratch(count * sizeof *values);
    for (uint32_t i = 0; i < count; i++) values[i] = i;
    return upload(values, count * sizeof *values);
}

static void expect_tables(const gpu_buffer *buffer, uint32_t count, int launches) {
    const uint32_t *values = download(buffer);
    for (uint32_t i = 0; i < count; i++) EXPECT_EQUAL(values[i], after_tables(i, launches), "thread %u", i);
}

static void queue_table(gpu_buffer *values, uint32_t blocks, gpu_stream *stream) {
    gpu_launch_config config = shape(blocks, THREADS);
    config.stream = stream;
    REQUIRE_OK(use_table_launch(rig.module, config, values, NULL));
}

START_TEST(each_thread_has_its_own_aligned_locals) {
    enum { COUNT = 3 * 2 * 2 * 5 };
    rig_start(_i, locals_image());
    gpu_buffer *values = seeds(COUNT), *places = zeroed(COUNT * sizeof(uint64_t));
    RUN("use_table", ((gpu_launch_config){.grid = {3, 2, 2}, .block = {5, 1, 1}}), values, places);
    expect_tables(values, COUNT, 1);
    const uint64_t *addresses = download(places);
    for (size_t i = 0; i < COUNT; i++) {
        EXPECT_EQUAL(addresses[i] % TABLE_ALIGNMENT, 0, "thread %zu", i);
        for (size_t j = 0; j < COUNT; j++)
            EXPECT_EQUAL(addresses[i] - addresses[j] < sizeof table, i == j, "threads %zu and %zu", i, j);
    }
}

/// Each of these would take more than 3 GiB at once.
START_TEST(a_grid_of_any_shape_runs_in_parts) {
    enum { BLOCKS = 210, COUNT = BLOCKS * THREADS };
    static const gpu_dim3 grids[] = {{BLOCKS, 1, 1}, {1, 105, 2}, {2, 3, 35}};
    rig_start(_i, locals_image());
    for (size_t i = 0; i < COUNT_OF(grids); i++) {
        gpu_buffer *values = seeds(COUNT);
        REQUIRE_OK(use_table_launch(rig.module, (gpu_launch_config){.grid = grids[i], .block = {THREADS, 1, 1}}, values,
                                    NULL));
        expect_tables(values, COUNT, 1);
    }
}

START_TEST(streams_and_graphs_keep_their_locals_apart) {
    enum { STREAMS = 3, ROUNDS = 4 };
    rig_start(_i, locals_image());
    gpu_stream *streams[STREAMS];
    gpu_buffer *values[STREAMS], *recorded[] = {seeds(THREADS), seeds(2 * THREADS)};
    for (size_t i = 0; i < STREAMS; i++) {
        REQUIRE_OK(gpu_stream_create(rig.context, &streams[i]));
        values[i] = seeds(8 * THREADS);
    }
    // The second node makes the buffer grow, and so do the launches between the replays.
    gpu_graph *graph;
    REQUIRE_OK(gpu_graph_begin(streams[1]));
    for (uint32_t i = 0; i < COUNT_OF(recorded); i++) queue_table(recorded[i], i + 1, streams[1]);
    REQUIRE_OK(gpu_graph_end(streams[1], &graph));
    for (int round = 0; round < ROUNDS; round++) {
        REQUIRE_OK(gpu_graph_replay(graph, streams[1]));
        for (size_t i = 0; i < STREAMS; i++) queue_table(values[i], 8, streams[i]);
    }
    REQUIRE_OK(gpu_context_synchronize(rig.context));
    for (size_t i = 0; i < STREAMS; i++) expect_tables(values[i], 8 * THREADS, ROUNDS);
    for (uint32_t i = 0; i < COUNT_OF(recorded); i++) expect_tables(recorded[i], (i + 1) * THREADS, ROUNDS);
}

START_TEST(a_pointer_reaches_every_memory) {
    enum { COUNT = 2 * THREADS };
    static const uint32_t weights[] = {1, 100, 10000, 1000000};
    rig_start(_i, locals_image());
    gpu_buffer *values = seeds(COUNT);
    struct wide_arguments arguments = {{[0] = 2, [19] = 5}};
    REQUIRE_OK(reach_everywhere_launch(rig.module, shape(2, THREADS), values, arguments));
    const uint32_t *got = download(values);
    for (uint32_t i = 0; i < COUNT; i++) EXPECT_EQUAL(got[i], 40302010 + 7 * weights[i % 4], "thread %u", i);
}

static void expect_recursion(bool from_table, uint32_t depth) {
    enum { COUNT = 3 * THREADS };
    gpu_buffer *values = seeds(COUNT);
    struct wide_arguments arguments = {{[19] = depth}};
    RUN(from_table ? "recurse_from_table" : "recurse", shape(3, THREADS), values, GPU_VALUE(arguments));
    const uint32_t *got = download(values);
    for (uint32_t i = 0; i < COUNT; i++) {
        fill_table(&table, i);
        uint32_t wanted =
            from_table ? descend(&table.words[TABLE_WORDS - 1], depth) + sum_table(&table, i) : descend(&i, depth);
        EXPECT_EQUAL(got[i], wanted, "thread %u and depth %u", i, depth);
    }
}

START_TEST(a_stack_of_any_size_works_and_its_overflow_is_reported) {
    enum { LEVEL_BYTES = 256 }; // A level takes less, but more than a quarter.
    rig_start(_i, locals_image());
    for (uint32_t size = 4 << 10; size <= 1 << 20; size *= 16) {
        REQUIRE_OK(gpu_context_set_limit(rig.context, GPU_LIMIT_STACK_SIZE, size));
        for (int from_table = 0; from_table < 2; from_table++) {
            expect_recursion(from_table, size / LEVEL_BYTES);
            struct wide_arguments deeper = {{[19] = 4 * size / LEVEL_BYTES}};
            gpu_failure failure = FAIL(from_table ? "recurse_from_table" : "recurse", shape(3, THREADS),
                                       seeds(3 * THREADS), GPU_VALUE(deeper));
            ck_assert_int_eq(failure.kind, GPU_FAILURE_STACK_OVERFLOW);
        }
    }
}

START_TEST(a_block_that_cannot_fit_is_refused_by_name) {
    rig_start(_i, locals_image());
    REQUIRE_OK(gpu_context_set_limit(rig.context, GPU_LIMIT_STACK_SIZE, 64 << 20));
    ck_assert_int_eq(recurse_launch(rig.module, shape(1, THREADS), seeds(THREADS), (struct wide_arguments){0}),
                     GPU_ERROR_OUT_OF_MEMORY);
    EXPECT_TEXT(gpu_error_message(), "each of a block's 64 threads");
    EXPECT_TEXT(gpu_error_message(), "67108864 of GPU_LIMIT_STACK_SIZE");
    REQUIRE_OK(gpu_context_set_limit(rig.context, GPU_LIMIT_STACK_SIZE, 64 << 10));
    expect_recursion(false, 100);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, rig_stop);
    add_backend_test(tests, each_thread_has_its_own_aligned_locals, GPU_BACKEND_VULKAN);
    add_backend_test(tests, a_grid_of_any_shape_runs_in_parts, GPU_BACKEND_VULKAN);
    add_backend_test(tests, streams_and_graphs_keep_their_locals_apart, GPU_BACKEND_VULKAN);
    add_backend_test(tests, a_pointer_reaches_every_memory, GPU_BACKEND_VULKAN);
    add_backend_test(tests, a_stack_of_any_size_works_and_its_overflow_is_reported, GPU_BACKEND_VULKAN);
    add_backend_test(tests, a_block_that_cannot_fit_is_refused_by_name, GPU_BACKEND_VULKAN);
}
