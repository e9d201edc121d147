// Kernels from cgpu-cc, under the least limits and features that a device may have.
#include "test/vulkan/harness.h"

#include "any_width.gpu.h"
#include "host/vulkan/context.h"
#include "host/vulkan/spirv.h"
#include "test/support/random.h"
#include "test/vulkan/arguments.h"
#include "vulkan_kernels.gpu.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static gpu_context *context;
static gpu_module *module;

static void load_kernels(void) {
    context = open_vulkan();
    module = load_image(context, vulkan_kernels_image());
}

static const gpu_device_properties *device(void) { return gpu_device_get_properties(gpu_context_device(context)); }

static gpu_buffer *upload(const void *bytes, size_t size) {
    gpu_buffer *buffer;
    REQUIRE_OK(gpu_buffer_alloc(context, GPU_BYTES, size, &buffer));
    REQUIRE_OK(gpu_buffer_copy_from_host(buffer, bytes, size));
    return buffer;
}

static void download(const gpu_buffer *buffer, void *bytes) {
    REQUIRE_OK(gpu_buffer_copy_to_host(buffer, bytes, gpu_buffer_length(buffer)));
}

START_TEST(each_queued_launch_keeps_its_own_arguments) {
#define SIZE_ROW(words) {"sum_" #words, words},
    static const struct {
        const char *kernel;
        uint32_t words;
    } sizes[] = {ARGUMENT_SIZES(SIZE_ROW)};
    enum { LAUNCHES = 10000 };
    forced.small_limits = true;
    load_kernels();
    gpu_buffer *sums = make_words(context, LAUNCHES);
    static uint32_t expected[LAUNCHES];
    uint64_t seed = 1;
    for (uint32_t launch = 0; launch < LAUNCHES; launch++) {
        size_t size = random_below(&seed, COUNT_OF(sizes));
        uint32_t words[MOST_WORDS] = {launch};
        for (uint32_t i = 1; i < sizes[size].words; i++) {
            words[i] = (uint32_t)random_next(&seed);
            expected[launch] = expected[launch] * 3 + words[i];
        }
        REQUIRE_OK(gpu_module_launch(module, sizes[size].kernel, ONE_THREAD,
                                     GPU_ARGS(sums, gpu_arg_bytes(words, sizes[size].words * sizeof *words))));
    }
    uint32_t *got = read_back(sums);
    ck_assert(memcmp(got, expected, sizeof expected) == 0);
    ck_assert_int_le(observed.live_allocations, 8);
    free(got);
    gpu_context_close(context);
}

static void require_each_block_once(gpu_dim3 grid) {
    size_t count = (size_t)grid.x * grid.y * grid.z;
    gpu_buffer *counts = make_words(context, count + 1);
    REQUIRE_OK(count_blocks_launch(module, (gpu_launch_config){.grid = grid, .block = {1, 1, 1}}, counts, grid.x,
                                   grid.y, grid.z));
    uint32_t *got = read_back(counts);
    for (size_t i = 0; i <= count; i++)
        if (got[i] != (i < count))
            ck_abort_msg("block %zu of %u x %u x %u counted %u", i, grid.x, grid.y, grid.z, got[i]);
    free(got);
}

START_TEST(grid_past_the_limit_runs_each_block_once) {
    memcpy(forced.group_count, (uint32_t[]){65535, 65535, 65535}, sizeof forced.group_count);
    load_kernels();
    const gpu_dim3 grids[] = {{65535, 1, 1}, {65536, 1, 1}, {1000003, 1, 1}, {2, 65536, 1}, {1, 1, 65537}};
    for (size_t i = 0; i < COUNT_OF(grids); i++) require_each_block_once(grids[i]);
    gpu_context_close(context);

    memcpy(forced.group_count, (uint32_t[]){4, 3, 2}, sizeof forced.group_count);
    load_kernels();
    require_each_block_once((gpu_dim3){13, 9, 5});
    gpu_context_close(context);
}

/// A software device runs only the last block, which gets a dispatch of its own.
START_TEST(global_index_does_not_wrap) {
    load_kernels();
    forced.only_single_blocks = device()->kind == GPU_DEVICE_SOFTWARE;
    if (forced.only_single_blocks) {
        gpu_context_close(context);
        memcpy(forced.group_count, (uint32_t[]){1 << 15, 1, 1}, sizeof forced.group_count);
        load_kernels();
    }
    const uint64_t threads = (UINT64_C(1) << 32) + 128;
    uint64_t last = 0;
    gpu_buffer *buffer = upload(&last, sizeof last);
    observed.submits = 0;
    REQUIRE_OK(find_last_id_launch(module, gpu_launch_linear(threads, 128), buffer));
    download(buffer, &last);
    ck_assert_uint_eq(last, threads - 1);
    ck_assert_int_gt(observed.submits, 4);
    gpu_context_close(context);
}

enum { HONEST, LYING, LYING_WITH_NO_CONTROL, DRIVER_KINDS };

START_TEST(warp_size_is_the_true_one) {
    enum { THREADS = 128, RUN = 100 };
    forced.wrong_subgroup_size = _i != HONEST;
    forced.no_subgroup_control = _i == LYING_WITH_NO_CONTROL;
    load_kernels();
    uint32_t widths[2] = {0};
    gpu_buffer *copies = make_words(context, THREADS * RUN), *buffer = upload(widths, sizeof widths);
    REQUIRE_OK(copy_by_warps_launch(module, gpu_launch_linear(THREADS, THREADS), copies, RUN, buffer));
    download(buffer, widths);
    ck_assert_uint_eq(widths[0], widths[1]);
    if (_i != LYING_WITH_NO_CONTROL) ck_assert_uint_eq(widths[0], gpu_context_warp_size(context));
    if (_i == LYING) ck_assert_int_gt(observed.pinned_pipelines, 0);
    uint32_t *got = read_back(copies);
    for (uint32_t i = 0; i < THREADS / widths[0] * RUN; i++) ck_assert_uint_eq(got[i], i % RUN + 1);
    free(got);
    gpu_context_close(context);
}

/// On lavapipe, the true subgroups are narrower than these warps.
START_TEST(kernel_without_warp_calls_counts_by_warps_at_any_width) {
    enum { THREADS = 100, WARP_SIZE = 64 };
    forced.subgroups = (struct fake_subgroups){WARP_SIZE, 4, WARP_SIZE, 64};
    load_kernels();
    ck_assert_uint_eq(gpu_context_warp_size(context), WARP_SIZE);
    uint32_t numbers[THREADS][3] = {0};
    gpu_buffer *buffer = upload(numbers, sizeof numbers);
    REQUIRE_OK(number_lanes_launch(module, gpu_launch_linear(THREADS, THREADS), buffer));
    download(buffer, numbers);
    for (uint32_t i = 0; i < THREADS; i++)
        ck_assert(numbers[i][0] == WARP_SIZE && numbers[i][1] == i / WARP_SIZE && numbers[i][2] == i % WARP_SIZE);
    ck_assert_int_eq(observed.pinned_pipelines, 0);
    gpu_context_close(context);
}

/// The device poses as an Iris Xe, whose largest block needs wider warps than its narrowest.
START_TEST(kernel_that_takes_any_warp_size_gets_the_drivers) {
    enum { THREADS = 128, WARP_SIZE = 64, INTEL = 0x8086 };
    forced.vendor = INTEL;
    forced.subgroups = (struct fake_subgroups){WARP_SIZE, 4, WARP_SIZE, 1024 / WARP_SIZE};
    load_kernels();
    ck_assert_uint_eq(gpu_context_warp_size(context), WARP_SIZE);
    uint32_t counts[THREADS][2] = {0};
    gpu_buffer *buffer = upload(counts, sizeof counts);
    REQUIRE_OK(count_lanes_launch(load_image(context, any_width_image()), gpu_launch_linear(THREADS, THREADS), buffer));
    download(buffer, counts);
    for (uint32_t i = 0; i < THREADS; i++) ck_assert(counts[i][0] >= 4 && counts[i][0] == counts[i][1]);
    ck_assert_int_eq(observed.pinned_pipelines, 0);
    gpu_context_close(context);
}

START_TEST(warp_barrier_alone_asks_for_the_best_reconvergence) {
    forced.hidden_extension = _i ? "VK_KHR_shader_maximal_reconvergence" : NULL;
    forced.wrong_subgroup_size = true;
    load_kernels();
    uint32_t words[] = {1, 2, 3, 4};
    gpu_buffer *buffer = upload(words, sizeof words);
    REQUIRE_OK(swap_in_pairs_launch(module, gpu_launch_linear(4, 4), buffer));
    download(buffer, words);
    for (uint32_t i = 0; i < COUNT_OF(words); i++) ck_assert_uint_eq(words[i], (i ^ 1) + 1);
    ck_assert_int_eq(observed.pinned_pipelines, 1);
    const struct features *offered = &vulkan_context(context)->adapter->features;
    bool maximal = offered->reconvergence.shaderMaximalReconvergence;
    ck_assert(observed.execution_modes[MODE_MAXIMALLY_RECONVERGES] == maximal);
    ck_assert(observed.execution_modes[MODE_UNIFORM_CONTROL_FLOW] ==
              (!maximal && offered->uniform_control_flow.shaderSubgroupUniformControlFlow));
    gpu_context_close(context);
}

START_TEST(dynamic_shared_memory_reaches_the_device_s_limit) {
    load_kernels();
    gpu_function *function;
    REQUIRE_OK(gpu_module_function(module, "use_all_shared", &function));
    const gpu_function_properties *properties = gpu_function_get_properties(function);
    uint32_t most = properties->max_dynamic_shared_size;
    ck_assert_uint_eq(properties->static_shared_size + most, device()->max_shared_size);
    gpu_launch_config config = gpu_launch_linear(64, 64);
    observed.pipelines = 0;
    const uint32_t sizes[] = {1, 17, 1000, most - 1, most};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        gpu_buffer *result = make_words(context, 1);
        config.dynamic_shared_size = sizes[i];
        REQUIRE_OK(use_all_shared_launch(module, config, result));
        ck_assert_uint_eq(first_word(result), (sizes[i] - 1) * 100 + 34);
    }
    ck_assert_int_eq(observed.pipelines, 2);
    config.dynamic_shared_size++;
    REQUIRE_ERROR(use_all_shared_launch(module, config, NULL), GPU_ERROR_INVALID_VALUE, "dynamic shared memory");
    gpu_context_close(context);
}

enum { CASES = 4096 };

#define DEFINE_CHECK(name, real, fma, sqrt)                                                                \
    static void check_##name(void) {                                                                       \
        static real inputs[3 * CASES], got[3 * CASES];                                                     \
        uint64_t seed = 2;                                                                                 \
        for (size_t i = 0; i < COUNT_OF(inputs); i++) inputs[i] = (real)random_between(&seed, 0.25, 4);    \
        for (size_t i = 0; i < COUNT_OF(inputs); i += 6) inputs[i + 2] = -inputs[i] * inputs[i + 1];       \
        gpu_buffer *values = upload(inputs, sizeof inputs);                                                \
        REQUIRE_OK(calculate_##name##_launch(module, gpu_launch_linear(CASES, 64), values));               \
        download(values, got);                                                                             \
        for (size_t i = 0; i < COUNT_OF(inputs); i += 3) {                                                 \
            real a = inputs[i], b = inputs[i + 1], c = inputs[i + 2];                                      \
            if (got[i] != fma(a, b, c) || got[i + 1] != a / b || got[i + 2] != sqrt(a))                    \
                ck_abort_msg("%a, %a and %a give %a, %a and %a", a, b, c, got[i], got[i + 1], got[i + 2]); \
        }                                                                                                  \
    }
DEFINE_CHECK(floats, float, fmaf, sqrtf)
DEFINE_CHECK(doubles, double, fma, sqrt)

START_TEST(arithmetic_is_exact_and_is_probed_once) {
    for (int run = 0; run < 2; run++) {
        load_kernels();
        observed.dispatches = 0;
        check_floats();
        ck_assert_int_eq(observed.dispatches, run == 0 ? 2 + (vulkan_context(context)->root_quality == ROOT_CLOSE) : 1);
        if (device()->features & GPU_FEATURE_FLOAT64) check_doubles();
        gpu_context_close(context);
    }
}

START_TEST(arithmetic_is_exact_where_every_probe_fails) {
    load_kernels();
    vulkan_context(context)->probed_routines = UINT32_MAX;
    check_floats();
    if (device()->features & GPU_FEATURE_FLOAT64) check_doubles();
    ck_assert_uint_eq(vulkan_context(context)->exact_routines, 0);
    gpu_context_close(context);
}

START_TEST(subnormals_are_kept_unless_the_device_says_otherwise) {
    load_kernels();
    float floats[3] = {FLT_MIN, 0, FLT_TRUE_MIN};
    double doubles[3] = {DBL_MIN, 0, DBL_TRUE_MIN};
    gpu_buffer *narrow = upload(floats, sizeof floats), *wide = upload(doubles, sizeof doubles);
    REQUIRE_OK(halve_and_copy_launch(module, ONE_THREAD, narrow, wide, 0.5F));
    download(narrow, floats);
    download(wide, doubles);
    ck_assert(floats[0] == FLT_MIN / 2 || (floats[0] == 0 && device()->flushes_float_subnormals));
    ck_assert(doubles[0] == DBL_MIN / 2 || (doubles[0] == 0 && device()->flushes_double_subnormals));
    ck_assert(floats[1] == FLT_TRUE_MIN && doubles[1] == DBL_TRUE_MIN);
    gpu_context_close(context);
}

static void keep_text(void *text, gpu_output output, const char *printed, size_t length) {
    (void)output;
    strncat(text, printed, smaller(length, 50));
}

START_TEST(kernel_needs_only_its_own_features) {
    enum { THREADS = 64 };
    forced.no_float64 = true;
    forced.no_optional_features = _i;
    char text[128] = "";
    gpu_context_desc desc = {.backend = GPU_BACKEND_VULKAN, .print = keep_text, .print_user_data = text};
    REQUIRE_OK(gpu_context_open(&desc, &context));
    module = load_image(context, vulkan_kernels_image());
    REQUIRE_ERROR(calculate_doubles_launch(module, ONE_THREAD, NULL), GPU_ERROR_UNSUPPORTED, "float64");
    check_floats();
    REQUIRE_OK(print_float_launch(module, ONE_THREAD, 0.0625F));
    REQUIRE_OK(gpu_context_synchronize(context));
    ck_assert_str_eq(text, "0.125\n");

    uint8_t bytes[THREADS] = {0};
    uint16_t halves[THREADS] = {0};
    float sum = 0;
    gpu_buffer *buffers[] = {upload(bytes, sizeof bytes), upload(halves, sizeof halves), upload(&sum, sizeof sum)};
    REQUIRE_OK(store_narrow_launch(module, gpu_launch_linear(THREADS, THREADS), buffers[0], buffers[1], buffers[2]));
    download(buffers[0], bytes);
    download(buffers[1], halves);
    download(buffers[2], &sum);
    for (int i = 0; i < THREADS; i++) ck_assert(bytes[i] == i + 1 && halves[i] == i + 1000);
    ck_assert_float_eq(sum, THREADS * 0.5F);
    gpu_context_close(context);
}

START_TEST(each_module_has_its_own_relocated_data) {
    load_kernels();
    gpu_module *modules[] = {module, module, load_image(context, vulkan_kernels_image())};
    for (uint32_t i = 0; i < COUNT_OF(modules); i++) {
        uint32_t results[3] = {0};
        gpu_buffer *buffer = upload(results, sizeof results);
        REQUIRE_OK(read_globals_launch(modules[i], ONE_THREAD, buffer, i));
        download(buffer, results);
        ck_assert(results[0] == (uint32_t)"enw"[i] && results[1] == (i == 1 ? 8 : 7) && results[2] == 0);
    }
    gpu_buffer *large;
    REQUIRE_OK(gpu_module_global(module, "large", &large));
    ck_assert_uint_eq(gpu_buffer_ptr(large).address % 4096, 0);
    gpu_context_close(context);
}

START_TEST(stack_size_chooses_the_pipeline) {
    forced.largest_stack = 10000;
    load_kernels();
    const uint32_t depth = 10;
    REQUIRE_OK(gpu_context_set_limit(context, GPU_LIMIT_STACK_SIZE, 11000));
    REQUIRE_ERROR(recurse_launch(module, ONE_THREAD, NULL), GPU_ERROR_UNSUPPORTED, "11000 of GPU_LIMIT_STACK_SIZE");
    REQUIRE_OK(gpu_context_set_limit(context, GPU_LIMIT_STACK_SIZE, 32));
    REQUIRE_OK(recurse_launch(module, ONE_THREAD, upload(&depth, sizeof depth)));
    ck_assert_ptr_nonnull(freopen("/dev/null", "w", stderr));
    ck_assert_int_eq(gpu_context_synchronize(context), GPU_ERROR_ASSERT);
    REQUIRE_OK(gpu_context_set_limit(context, GPU_LIMIT_STACK_SIZE, 2048));
    gpu_buffer *value = upload(&depth, sizeof depth);
    uint32_t leaves;
    REQUIRE_OK(recurse_launch(module, ONE_THREAD, value));
    download(value, &leaves);
    ck_assert_uint_eq(leaves, 1 << depth);
    gpu_context_close(context);
}

START_TEST(the_private_buffer_makes_do_with_the_memory_that_there_is) {
    enum { BLOCKS = 4, MIB = 1 << 20 };
    load_kernels();
    REQUIRE_OK(gpu_context_set_limit(context, GPU_LIMIT_STACK_SIZE, 7 * MIB));
    uint32_t leaves[BLOCKS] = {0, 1, 2, 3};
    gpu_buffer *values = upload(leaves, sizeof leaves), *large;
    gpu_launch_config config = {.grid = {BLOCKS, 1, 1}, .block = {1, 1, 1}};
    gpu_graph *graph;
    REQUIRE_OK(gpu_stream_create(context, &config.stream));
    REQUIRE_OK(gpu_graph_begin(config.stream));
    REQUIRE_OK(recurse_launch(module, config, values));
    forced.largest_allocation = 17 * MIB;
    observed.dispatches = 0;
    REQUIRE_OK(gpu_graph_end(config.stream, &graph));
    REQUIRE_OK(gpu_graph_replay(graph, config.stream));
    ck_assert_int_eq(observed.dispatches, BLOCKS / 2);

    // Only the private buffer's memory can serve this.
    forced.largest_allocation = MIB;
    REQUIRE_OK(gpu_buffer_alloc(context, GPU_BYTES, 15 * MIB, &large));
    for (int i = 0; i < 2; i++)
        REQUIRE_ERROR(gpu_graph_replay(graph, config.stream), GPU_ERROR_OUT_OF_MEMORY, "of GPU_LIMIT_STACK_SIZE");
    forced.largest_allocation = 0;
    REQUIRE_OK(gpu_graph_replay(graph, config.stream));
    download(values, leaves);
    for (uint32_t i = 0; i < BLOCKS; i++) ck_assert_uint_eq(leaves[i], 1U << (1U << i));
    gpu_context_close(context);
}

START_TEST(reloading_a_module_leaves_no_more_objects) {
    load_kernels();
    // Each staging segment, and each batch's command pool, is made on first use.
    free(read_back(make_words(context, STAGING_SEGMENTS * (STAGING_SEGMENT_SIZE / sizeof(uint32_t)))));
    long objects = 0;
    for (int cycle = 0; cycle < 2 * QUEUE_DEPTH; cycle++) {
        REQUIRE_OK(count_blocks_launch(module, ONE_THREAD, make_words(context, 1), 1, 1, 1));
        gpu_module_unload(module);
        if (cycle == QUEUE_DEPTH) objects = observed.live_objects + observed.live_allocations;
        if (cycle > QUEUE_DEPTH) ck_assert_int_eq(observed.live_objects + observed.live_allocations, objects);
        module = load_image(context, vulkan_kernels_image());
    }
    gpu_context_close(context);
}

void add_tests(TCase *tests) {
    use_vulkan(tests);
    tcase_add_test(tests, each_queued_launch_keeps_its_own_arguments);
    tcase_add_test(tests, grid_past_the_limit_runs_each_block_once);
    tcase_add_test(tests, global_index_does_not_wrap);
    tcase_add_loop_test(tests, warp_size_is_the_true_one, 0, DRIVER_KINDS);
    tcase_add_test(tests, kernel_without_warp_calls_counts_by_warps_at_any_width);
    tcase_add_test(tests, kernel_that_takes_any_warp_size_gets_the_drivers);
    tcase_add_loop_test(tests, warp_barrier_alone_asks_for_the_best_reconvergence, 0, 2);
    tcase_add_test(tests, dynamic_shared_memory_reaches_the_device_s_limit);
    tcase_add_test(tests, arithmetic_is_exact_and_is_probed_once);
    tcase_add_test(tests, arithmetic_is_exact_where_every_probe_fails);
    tcase_add_test(tests, subnormals_are_kept_unless_the_device_says_otherwise);
    tcase_add_loop_test(tests, kernel_needs_only_its_own_features, 0, 2);
    tcase_add_test(tests, each_module_has_its_own_relocated_data);
    tcase_add_test(tests, stack_size_chooses_the_pipeline);
    tcase_add_test(tests, the_private_buffer_makes_do_with_the_memory_that_there_is);
    tcase_add_test(tests, reloading_a_module_leaves_no_more_objects);
}
