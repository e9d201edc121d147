// Streams on several queues, and the host runtime's tests on them, under the validation layers.
#include "test/host/runtime/runtime.h"
#include "test/vulkan/lazy_queues.h"

#undef ONE_THREAD
#undef REQUIRE_ERROR
#include "test/vulkan/harness.h"

#include <gpu/interop.h>

START_TEST(a_stream_waits_only_for_its_own_work) {
    enum { COUNT = 1 << 17 };
    open_runtime(_i);
    gpu_buffer *words[LAZY_COMPUTE_QUEUES];
    gpu_stream *streams[LAZY_COMPUTE_QUEUES];
    uint32_t *pinned[LAZY_COMPUTE_QUEUES];
    for (uint32_t i = 0; i < LAZY_COMPUTE_QUEUES; i++) {
        words[i] = new_words(COUNT);
        streams[i] = new_stream();
        pinned[i] = new_pinned(COUNT * sizeof(uint32_t));
        *pinned[i] = i;
    }
    REQUIRE_OK(step_launch(module, on(NULL), GPU_PART(words[0], 0, 1), 0));
    REQUIRE_OK(gpu_context_synchronize(context));
    memset(lazy_submits, 0, sizeof lazy_submits);
    for (uint32_t i = 0; i < LAZY_COMPUTE_QUEUES; i++) {
        REQUIRE_OK(gpu_buffer_copy_from_host_async(words[i], pinned[i], COUNT, streams[i]));
        REQUIRE_OK(step_launch(module, on(streams[i]), GPU_PART(words[i], 0, 1), 7));
        REQUIRE_OK(gpu_buffer_copy_to_host_async(words[i], pinned[i], COUNT, streams[i]));
    }
    for (size_t i = 0; i < COUNT_OF(lazy_submits); i++)
        ck_assert_int_eq(lazy_submits[i], i < LAZY_COMPUTE_QUEUES ? 1 : LAZY_COMPUTE_QUEUES);
    for (uint32_t i = 0; i < LAZY_COMPUTE_QUEUES; i++) {
        ck_assert_uint_eq(*pinned[i], i);
        REQUIRE_OK(gpu_stream_synchronize(streams[i]));
        ck_assert_uint_eq(*pinned[i], stepped(i, 7));
    }
    gpu_context_close(context);
}

/// A stack of this size lies in the private buffer.
START_TEST(only_users_of_one_private_buffer_wait_for_each_other) {
    enum { DEPTH = 9, SUM = DEPTH * (DEPTH + 1) / 2 };
    open_runtime(_i);
    REQUIRE_OK(gpu_context_set_limit(context, GPU_LIMIT_STACK_SIZE, 16 << 10));
    gpu_launch_config first = ONE_THREAD, second = ONE_THREAD;
    first.stream = new_stream();
    second.stream = new_stream();
    gpu_buffer *sums[] = {new_words(1), new_words(1), new_words(1)};
    uint32_t *seen = new_pinned(sizeof *seen);
    gpu_graph *graph;
    REQUIRE_OK(gpu_graph_begin(second.stream));
    REQUIRE_OK(recurse_launch(module, second, sums[2], DEPTH));
    REQUIRE_OK(gpu_graph_end(second.stream, &graph));
    REQUIRE_OK(gpu_graph_replay(graph, second.stream));
    REQUIRE_OK(recurse_launch(module, second, sums[1], DEPTH));
    for (int replays = 0; replays < 2; replays++) {
        REQUIRE_OK(gpu_context_synchronize(context));
        // This copy has run if anything has waited for the first stream's launch.
        *seen = 0;
        REQUIRE_OK(gpu_buffer_copy_to_host_async(sums[1], seen, 1, first.stream));
        REQUIRE_OK(recurse_launch(module, first, sums[0], DEPTH));
        REQUIRE_OK(replays ? gpu_graph_replay(graph, second.stream) : recurse_launch(module, second, sums[2], DEPTH));
        REQUIRE_OK(gpu_stream_synchronize(second.stream));
        ck_assert_uint_eq(*seen, replays ? SUM : 0);
    }
    gpu_context_close(context);
}

START_TEST(a_flush_reads_on_a_queue_that_is_free) {
    open_runtime(_i);
    gpu_launch_config one = ONE_THREAD;
    gpu_event *event = new_event();
    one.stream = new_stream();
    REQUIRE_OK(report_launch(module, one, 1, 0));
    REQUIRE_OK(gpu_event_record(event, one.stream));
    REQUIRE_OK(gpu_event_synchronize(event));
    REQUIRE_OK(report_launch(module, one, 2, 0));
    REQUIRE_OK(gpu_context_flush_output(context));
    ck_assert_str_eq(printed[GPU_STDOUT].data, "tag 1\n");
    gpu_context_close(context);
    ck_assert_str_eq(printed[GPU_STDOUT].data, "tag 1\ntag 2\n");
}

START_TEST(a_driver_that_is_short_of_queues_gives_one) {
    lazy_queues_are_scarce = true;
    open_runtime(_i);
    ck_assert_ptr_eq(gpu_stream_native(new_stream()), gpu_stream_native(new_stream()));
    REQUIRE_OK(report_launch(module, ONE_THREAD, 1, 0));
    REQUIRE_ERROR(gpu_context_flush_output(context), GPU_ERROR_UNSUPPORTED, "has one queue");
    gpu_context_close(context);
    ck_assert_str_eq(printed[GPU_STDOUT].data, "tag 1\n");
}

static void use_lazy_queues(void) { forced.lazy_queues = true; }

static void add_on_vulkan(TCase *tests, const TTest *test) { add_backend_test(tests, test, GPU_BACKEND_VULKAN); }

void add_tests(TCase *tests) {
    use_vulkan(tests);
    tcase_add_checked_fixture(tests, use_lazy_queues, NULL);
    add_on_vulkan(tests, a_stream_waits_only_for_its_own_work);
    add_on_vulkan(tests, only_users_of_one_private_buffer_wait_for_each_other);
    add_on_vulkan(tests, a_flush_reads_on_a_queue_that_is_free);
    add_on_vulkan(tests, a_driver_that_is_short_of_queues_gives_one);
    add_copy_tests(tests, add_on_vulkan);
    add_graph_tests(tests, add_on_vulkan);
    add_stream_tests(tests, add_on_vulkan);
}
