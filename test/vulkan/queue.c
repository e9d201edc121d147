// Order, batching, events, waiting, threads, the loss of the device and the end of the process.
#include "test/vulkan/mix.h"

#include "host/vulkan/queue/queue.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

struct bench {
    gpu_context *context;
    gpu_module *module;
    gpu_buffer *words;
};

static struct bench bench_on(gpu_context *context) {
    return (struct bench){context, load_image(context, SHADER(mix_spv)), make_words(context, 1)};
}

static gpu_event *record_event(gpu_context *context) {
    gpu_event *event;
    REQUIRE_OK(gpu_event_create(context, &event));
    REQUIRE_OK(gpu_event_record(event, NULL));
    return event;
}

/// Steps that keep the device busy for about that long.
static uint32_t steps_for(struct bench bench, double seconds) {
    enum { STEPS = 100000, TRIES = 20 };
    double taken = 1;
    for (int i = 0; i < TRIES; i++) {
        double start = os_seconds();
        REQUIRE_OK(launch_mix(bench.module, bench.words, 1, STEPS));
        REQUIRE_OK(gpu_context_synchronize(bench.context));
        if (os_seconds() - start < taken) taken = os_seconds() - start;
    }
    return (uint32_t)(STEPS * seconds / taken);
}

START_TEST(long_queue_runs_in_order_in_bounded_submits) {
    enum { LAUNCHES = 3000 };
    struct bench bench = bench_on(open_vulkan());
    uint32_t expected = 0;
    observed.submits = 0;
    for (uint32_t i = 0; i < LAUNCHES; i++) {
        REQUIRE_OK(launch_mix(bench.module, bench.words, i, 1));
        expected = mix_on_host(expected, i, 1);
    }
    ck_assert_uint_eq(first_word(bench.words), expected);
    ck_assert_int_le(observed.largest_submit, MAX_BATCH_COMMANDS);
    ck_assert_int_lt(observed.submits, LAUNCHES);
    gpu_context_close(bench.context);
}

START_TEST(slow_kernels_go_in_short_submits) {
    enum { LAUNCHES = 400 };
    unsetenv("CGPU_VULKAN_VALIDATE");
    struct bench bench = bench_on(open_vulkan());
    uint32_t steps = steps_for(bench, 0.003);
    observed.submits = 0;
    for (uint32_t i = 0; i < LAUNCHES; i++) REQUIRE_OK(launch_mix(bench.module, bench.words, i, steps));
    REQUIRE_OK(gpu_context_synchronize(bench.context));
    ck_assert_int_ge(observed.submits, LAUNCHES / 16);
    gpu_context_close(bench.context);
}

START_TEST(work_starts_with_no_wait) {
    struct bench bench = bench_on(open_vulkan());
    observed.submits = 0;
    REQUIRE_OK(launch_mix(bench.module, bench.words, 1, 1));
    while (observed.submits == 0) os_sleep(0.001);
    gpu_context_close(bench.context);
}

START_TEST(layers_would_see_a_missing_barrier) {
    struct bench bench = bench_on(open_vulkan());
    ck_assert_ptr_nonnull(freopen("/dev/null", "w", stderr));
    forced.no_barriers = true;
    for (int i = 0; i < 100; i++) REQUIRE_OK(gpu_buffer_zero_async(bench.words, NULL));
    gpu_context_close(bench.context);
    char *messages = take_validation_messages();
    ck_assert(messages && strstr(messages, "WRITE_AFTER_WRITE"));
    free(messages);
}

START_TEST(events_measure_the_work_between_them) {
    struct bench bench = bench_on(open_vulkan());
    uint32_t steps = steps_for(bench, 0.05);
    double before = os_seconds(), seconds, backwards;
    gpu_event *start = record_event(bench.context);
    REQUIRE_OK(launch_mix(bench.module, bench.words, 1, steps));
    gpu_event *end = record_event(bench.context);
    for (bool reached = false; !reached; os_sleep(0.001)) REQUIRE_OK(gpu_event_query(end, &reached));
    double wall = os_seconds() - before;
    // More recordings than one pool of queries holds must leave these two alone.
    gpu_event *other = record_event(bench.context);
    for (int i = 0; i < 600; i++) REQUIRE_OK(gpu_event_record(other, NULL));
    REQUIRE_OK(gpu_event_elapsed(start, end, &seconds));
    REQUIRE_OK(gpu_event_elapsed(end, start, &backwards));
    ck_assert_msg(seconds > wall / 100 && seconds <= wall && backwards == -seconds, "%g of %g s", seconds, wall);
    gpu_context_close(bench.context);
}

START_TEST(events_still_order_without_timestamps) {
    forced.no_timestamps = true;
    struct bench bench = bench_on(open_vulkan());
    void *pinned;
    REQUIRE_OK(gpu_pinned_alloc(bench.context, sizeof(uint32_t), &pinned));
    REQUIRE_OK(launch_mix(bench.module, bench.words, 7, 1000000));
    REQUIRE_OK(gpu_buffer_copy_to_host_async(bench.words, pinned, 1, NULL));
    gpu_event *event = record_event(bench.context);
    REQUIRE_OK(gpu_event_synchronize(event));
    ck_assert_uint_eq(*(uint32_t *)pinned, mix_on_host(0, 7, 1000000));
    double seconds;
    REQUIRE_ERROR(gpu_event_elapsed(event, event, &seconds), GPU_ERROR_UNSUPPORTED, "no timestamps");
    gpu_context_close(bench.context);
}

static double thread_seconds(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
}

START_TEST(waiting_leaves_the_core_free) {
    struct bench bench = bench_on(open_vulkan());
    gpu_device_kind kind = gpu_device_get_properties(gpu_context_device(bench.context))->kind;
    if (kind == GPU_DEVICE_SOFTWARE) {
        // Only the wait for a GPU begins by spinning.
        setenv("CGPU_DEVICE", gpu_device_get_properties(gpu_context_device(bench.context))->name, true);
        gpu_context_close(bench.context);
        forced.discrete = true;
        bench = bench_on(open_vulkan());
    }
    REQUIRE_OK(launch_mix(bench.module, bench.words, 1, steps_for(bench, 0.5)));
    double wall = os_seconds(), used = thread_seconds();
    REQUIRE_OK(gpu_context_synchronize(bench.context));
    ck_assert_double_lt(thread_seconds() - used, 0.1 * (os_seconds() - wall));
    gpu_context_close(bench.context);
}

static void synchronize(void *context) { REQUIRE_OK(gpu_context_synchronize(context)); }

START_TEST(one_thread_s_wait_does_not_hold_up_another) {
    gpu_context *context;
    REQUIRE_OK(
        gpu_context_open(&(gpu_context_desc){.backend = GPU_BACKEND_VULKAN, .sleep_while_waiting = true}, &context));
    struct bench bench = bench_on(context);
    REQUIRE_OK(launch_mix(bench.module, bench.words, 1, 1));
    observed.waits = 0;
    forced.stalled = true;
    os_thread *waiter = os_start_thread(synchronize, context);
    while (observed.waits == 0) os_sleep(0.001);
    REQUIRE_OK(launch_mix(bench.module, bench.words, 1, 1));
    gpu_event *event = record_event(context);
    for (bool reached = false; !reached; os_sleep(0.001)) REQUIRE_OK(gpu_event_query(event, &reached));
    forced.stalled = false;
    os_join_thread(waiter);
    ck_assert_uint_eq(first_word(bench.words), mix_on_host(0, 1, 2));
    gpu_context_close(context);
}

/// Half of the threads share `data`, and the others open contexts of their own on its device.
static void work_on_a_thread(void *data, size_t index) {
    gpu_context *context = data;
    if (index % 2) REQUIRE_OK(gpu_context_open(&(gpu_context_desc){.device = gpu_context_device(data)}, &context));
    struct bench bench = bench_on(context);
    for (uint32_t round = 0; round < 30; round++) {
        uint32_t start = (uint32_t)index * 1000 + round;
        gpu_buffer *words = make_words(context, 1 + round * 100);
        REQUIRE_OK(gpu_buffer_copy_from_host_async(words, &start, 1, NULL));
        for (int i = 0; i < 5; i++) REQUIRE_OK(launch_mix(bench.module, words, round, 1));
        gpu_event *event = record_event(context);
        REQUIRE_OK(round % 2 ? gpu_event_synchronize(event) : gpu_context_synchronize(context));
        ck_assert_uint_eq(first_word(words), mix_on_host(start, round, 5));
        gpu_event_destroy(event);
        gpu_buffer_free(words);
    }
    gpu_module_unload(bench.module);
    if (index % 2) gpu_context_close(context);
}

START_TEST(eight_threads_launch_and_copy) {
    gpu_context *context = open_vulkan();
    os_run_in_parallel(work_on_a_thread, context, 8);
    gpu_context_close(context);
}

enum { WAIT_KINDS = 7 };

static gpu_status wait_in_some_way(int way, struct bench bench, gpu_stream *stream, gpu_event *event) {
    uint32_t word = 0;
    double seconds;
    bool reached;
    switch (way) {
    case 0: return gpu_context_synchronize(bench.context);
    case 1: return gpu_stream_synchronize(stream);
    case 2: return gpu_event_synchronize(event);
    case 3: return gpu_event_query(event, &reached);
    case 4: return gpu_event_elapsed(event, event, &seconds);
    case 5: return gpu_buffer_copy_to_host(bench.words, &word, 1);
    default: return gpu_buffer_copy_from_host(bench.words, &word, 1);
    }
}

START_TEST(a_wait_ends_whichever_call_reports_the_loss) {
    static const char *const witnesses[] = {"GetSemaphoreCounterValue", "QueueSubmit", "GetFenceStatus",
                                            "WaitForFences"};
    gpu_context *keeps_driver_open = open_vulkan(), *context;
    gpu_context_desc desc = {.device = gpu_context_device(keeps_driver_open), .sleep_while_waiting = true};
    for (size_t i = 0; i < COUNT_OF(witnesses); i++) {
        REQUIRE_OK(gpu_context_open(&desc, &context));
        struct bench bench = bench_on(context);
        // A wait that is only long loses nothing.
        forced.timeouts = 3;
        REQUIRE_OK(launch_mix(bench.module, bench.words, 4, 2));
        ck_assert_uint_eq(first_word(bench.words), mix_on_host(0, 4, 2));
        ck_assert_int_eq(forced.timeouts, 0);

        long submits = observed.submits;
        REQUIRE_OK(launch_mix(bench.module, bench.words, 1, 1));
        while (observed.submits == submits) os_sleep(0.001);
        forced.only_witness = witnesses[i];
        forced.lost = true;
        REQUIRE_ERROR(gpu_context_synchronize(context), GPU_ERROR_DEVICE_LOST, "VK_ERROR_DEVICE_LOST");
        gpu_context_close(context);
        forced.lost = false;
        forced.only_witness = NULL;
    }
    gpu_context_close(keeps_driver_open);
    ck_assert(observed.live_objects == 0 && observed.live_allocations == 0);
}

START_TEST(every_wait_reports_a_lost_device_and_reopening_works) {
    gpu_context *keeps_driver_open = open_vulkan(), *context;
    for (int first = 0; first < WAIT_KINDS; first++) {
        REQUIRE_OK(gpu_context_open(&(gpu_context_desc){.device = gpu_context_device(keeps_driver_open)}, &context));
        struct bench bench = bench_on(context);
        REQUIRE_OK(launch_mix(bench.module, bench.words, 4, 2));
        ck_assert_uint_eq(first_word(bench.words), mix_on_host(0, 4, 2));
        gpu_stream *stream;
        REQUIRE_OK(gpu_stream_create(context, &stream));
        for (int i = 0; i < 20; i++) REQUIRE_OK(launch_mix(bench.module, bench.words, 1, 10000));
        gpu_event *event = record_event(context);
        forced.lost = true;
        for (int way = first; way < first + WAIT_KINDS; way++)
            REQUIRE_ERROR(wait_in_some_way(way % WAIT_KINDS, bench, stream, event), GPU_ERROR_DEVICE_LOST,
                          "VK_ERROR_DEVICE_LOST");
        ck_assert_int_eq(gpu_error_vendor_code(), VK_ERROR_DEVICE_LOST);
        gpu_buffer_free(bench.words);
        gpu_module_unload(bench.module);
        gpu_context_close(context);
        forced.lost = false;
    }
    gpu_context_close(keeps_driver_open);
    ck_assert(observed.live_objects == 0 && observed.live_allocations == 0);
}

static struct bench left_open;

static void close_late(void) { gpu_context_close(left_open.context); }

START_TEST(exit_with_queued_work_is_clean) {
    if (_i) ck_assert_int_eq(atexit(close_late), 0);
    left_open = bench_on(open_vulkan());
    for (int i = 0; i < 20; i++) REQUIRE_OK(launch_mix(left_open.module, left_open.words, 1, 100000));
    exit(3);
}

void add_tests(TCase *tests) {
    use_vulkan(tests);
    tcase_add_test(tests, long_queue_runs_in_order_in_bounded_submits);
    tcase_add_test(tests, slow_kernels_go_in_short_submits);
    tcase_add_test(tests, work_starts_with_no_wait);
    if (is_validating())
        tcase_add_test(tests, layers_would_see_a_missing_barrier);
    else
        add_skipped_test(layers_would_see_a_missing_barrier, "no validation layers");
    tcase_add_test(tests, events_measure_the_work_between_them);
    tcase_add_test(tests, events_still_order_without_timestamps);
    tcase_add_test(tests, waiting_leaves_the_core_free);
    tcase_add_test(tests, one_thread_s_wait_does_not_hold_up_another);
    tcase_add_test(tests, eight_threads_launch_and_copy);
    tcase_add_test(tests, a_wait_ends_whichever_call_reports_the_loss);
    tcase_add_test(tests, every_wait_reports_a_lost_device_and_reopening_works);
    tcase_add_loop_exit_test(tests, exit_with_queued_work_is_clean, 3, 0, 2);
}
