// Recording, replaying and changing graphs.
#include "test/host/runtime/runtime.h"

static gpu_graph *end(gpu_stream *stream) {
    gpu_graph *graph;
    REQUIRE_OK(gpu_graph_end(stream, &graph));
    return graph;
}

static gpu_stream *begin(void) {
    gpu_stream *stream = new_stream();
    REQUIRE_OK(gpu_graph_begin(stream));
    return stream;
}

static void mirror_on_host(uint32_t *to, const uint32_t *from, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) to[i] = from[count - 1 - i] + to[i] * 5;
}

/// It is longer than a Vulkan batch, and on sm_90 most kernels start before the one that they read has ended.
static void a_long_chain_replays_in_order(void) {
    enum { LAUNCHES = 300, REPLAYS = 3, MOST = 100000 };
    static uint32_t model[2][MOST], found[MOST];
    uint32_t count = device_properties()->kind == GPU_DEVICE_DISCRETE ? MOST : 300;
    gpu_buffer *buffers[] = {new_words(count), new_words(count)};
    for (uint32_t i = 0; i < count; i++) model[1][i] = i;
    gpu_launch_config config = gpu_launch_linear(count, 128);
    config.stream = begin();
    for (int i = 0; i < LAUNCHES; i++)
        REQUIRE_OK(gpu_module_launch(module, i % 5 ? "mirror" : "mirror_restricted", config,
                                     GPU_ARGS(buffers[i % 2], buffers[!(i % 2)], count)));
    gpu_graph *graph = end(config.stream);
    REQUIRE_OK(gpu_buffer_copy_from_host(buffers[1], model[1], count));
    ck_assert_uint_eq(word_at(buffers[0], 0), 0);
    gpu_stream *streams[REPLAYS] = {config.stream, new_stream(), NULL};
    for (int i = 0; i < REPLAYS; i++) REQUIRE_OK(gpu_graph_replay(graph, streams[i]));
    for (int i = 0; i < REPLAYS * LAUNCHES; i++) mirror_on_host(model[i % 2], model[!(i % 2)], count);
    REQUIRE_OK(gpu_buffer_copy_to_host(buffers[1], found, count));
    REQUIRE_BYTES(found, model[1], count * sizeof *found);
}

static void events_fork_and_join_a_recording(void) {
    gpu_buffer *left = new_words(1), *right = new_words(1), *aside = new_words(1);
    uint32_t *pinned = new_pinned(2 * sizeof *pinned);
    gpu_event *event = new_event();
    gpu_stream *first = begin(), *second = new_stream();
    REQUIRE_OK(gpu_buffer_copy_from_host_async(left, pinned, 1, first));
    REQUIRE_OK(gpu_buffer_copy_async(right, left, 1, first));
    REQUIRE_OK(gpu_event_record(event, first));
    REQUIRE_OK(gpu_stream_wait_event(second, event));
    REQUIRE_OK(gpu_stream_wait_event(first, event));
    for (uint32_t salt = 1; salt <= 3; salt++) REQUIRE_OK(step_launch(module, on(second), right, salt));
    REQUIRE_OK(step_launch(module, on(first), left, 9));
    REQUIRE_OK(gpu_event_record(event, second));
    REQUIRE_OK(gpu_stream_wait_event(first, event));
    REQUIRE_OK(mirror_launch(module, on(first), left, right, 1));
    REQUIRE_OK(gpu_buffer_copy_to_host_async(left, pinned + 1, 1, first));
    REQUIRE_OK(step_launch(module, on(second), aside, 1)); // This branch is never joined.
    gpu_graph *graph = end(first);
    gpu_event_destroy(event);
    for (uint32_t input = 1; input <= 3; input++) {
        pinned[0] = input;
        REQUIRE_OK(gpu_graph_replay(graph, second));
        REQUIRE_OK(gpu_stream_synchronize(second));
        ck_assert_uint_eq(pinned[1], stepped(stepped(stepped(input, 1), 2), 3) + stepped(input, 9) * 5);
    }
    ck_assert_uint_eq(word_at(aside, 0), stepped(stepped(1, 1), 1));
    gpu_graph_destroy(graph);
    REQUIRE_OK(gpu_graph_begin(first));
    REQUIRE_OK(gpu_graph_replay(end(first), NULL));
}

struct parcel {
    uint64_t target;
    uint32_t words[30];
};

static void a_change_reaches_later_replays_only(void) {
    gpu_buffer *word = new_words(1), *other = new_words(2);
    struct parcel parcel = {.target = gpu_buffer_ptr(word).address};
    gpu_launch_config one = ONE_THREAD;
    gpu_stream *stream = one.stream = begin();
    REQUIRE_OK(step_launch(module, on(stream), word, 0));
    REQUIRE_OK(unpack_launch(module, one, GPU_VALUE(parcel)));
    REQUIRE_OK(step_launch(module, on(stream), word, 0));
    gpu_graph *graph = end(stream);
    gpu_stream *aside = new_stream(); // Replays keep their order even across streams.
    uint32_t expected = 0;
    for (uint32_t i = 1; i <= 10; i++) {
        parcel.words[29] = 100 * i;
        REQUIRE_OK(gpu_graph_set_argument(graph, GPU_EVERY_LAUNCH, "salt", GPU_ARG(i)));
        REQUIRE_OK(gpu_graph_set_argument(graph, 1, "parcel", GPU_VALUE(parcel)));
        if (i % 2) REQUIRE_OK(gpu_graph_set_argument(graph, 2, "salt", GPU_ARG(7)));
        REQUIRE_OK(gpu_graph_replay(graph, i % 4 == 2 ? aside : stream));
        expected = stepped(stepped(stepped(expected, i), 100 * i), i % 2 ? 7 : i);
    }
    REQUIRE_ERROR(gpu_graph_set_argument(graph, 0, "salt", GPU_ARG(1.f)), GPU_ERROR_INVALID_VALUE,
                  "kernel 'step': parameter 2, 'salt'");
    REQUIRE_ERROR(gpu_graph_set_argument(graph, 1, "salt", GPU_ARG(1)), GPU_ERROR_NOT_FOUND, "kernel 'unpack'");
    REQUIRE_ERROR(gpu_graph_set_argument(graph, 3, "salt", GPU_ARG(1)), GPU_ERROR_INVALID_VALUE, "a graph of 3");
    REQUIRE_ERROR(gpu_graph_set_argument(graph, GPU_EVERY_LAUNCH, "x", GPU_ARG(1)), GPU_ERROR_NOT_FOUND, "'x'");
    REQUIRE_OK(gpu_graph_set_argument(graph, 0, "data", GPU_ARG(other)));
    REQUIRE_OK(gpu_graph_replay(graph, stream));
    ck_assert(word_at(word, 0) == stepped(stepped(expected, 1000), 10) && word_at(other, 1) == 10);
}

static void a_buffer_is_replaced_in_launches_copies_and_fills(void) {
    gpu_buffer *buffers[] = {new_words(4), new_words(4)}, *result = new_words(4);
    gpu_stream *stream = begin();
    REQUIRE_OK(gpu_buffer_fill_async(GPU_PART(buffers[0], 0, 1), &(uint32_t){300}, sizeof(uint32_t), stream));
    REQUIRE_OK(step_launch(module, on(stream), GPU_PART(buffers[0], 2, 2), 1));
    REQUIRE_OK(mirror_launch(module, on(stream), GPU_PART(buffers[0], 1, 1), buffers[0], 1));
    REQUIRE_OK(gpu_buffer_copy_async(result, buffers[0], 4, stream));
    gpu_graph *graph = end(stream);
    for (int i = 0; i < 3; i++) {
        REQUIRE_OK(gpu_graph_replay(graph, stream));
        REQUIRE_OK(gpu_graph_replace_buffer(graph, buffers[i % 2], buffers[!(i % 2)]));
    }
    REQUIRE_ERROR(gpu_graph_replace_buffer(graph, buffers[0], result), GPU_ERROR_NOT_FOUND, "does not use");
    REQUIRE_ERROR(gpu_graph_replace_buffer(graph, buffers[1], result), GPU_ERROR_INVALID_VALUE, "overlap");
    REQUIRE_ERROR(gpu_graph_replace_buffer(graph, buffers[1], GPU_PART(result, 0, 3)), GPU_ERROR_INVALID_VALUE,
                  "with 3 of uint32");
    REQUIRE_ERROR(gpu_graph_replace_buffer(graph, GPU_PART(buffers[1], 0, 3), GPU_PART(buffers[0], 0, 3)),
                  GPU_ERROR_INVALID_VALUE, "past the end");
    REQUIRE_OK(gpu_graph_replay(graph, stream));
    const gpu_buffer *each[] = {buffers[0], buffers[1], result};
    for (size_t i = 0; i < 3; i++)
        ck_assert(word_at(each[i], 0) == 300 && word_at(each[i], 1) == 1800 && word_at(each[i], 3) == stepped(1, 1));
}

static void a_graph_keeps_what_it_uses_alive(void) {
    gpu_buffer *by_ptr = new_words(1), *in_struct = new_words(1), *scratch, *result = new_words(3);
    uint32_t *pinned = new_pinned(sizeof *pinned);
    struct parcel parcel = {gpu_buffer_ptr(in_struct).address, {[29] = 2}};
    gpu_buffer *first = GPU_PART_AT(context, gpu_buffer_ptr(by_ptr), 4);
    gpu_launch_config one = ONE_THREAD;
    gpu_stream *stream = one.stream = begin();
    *pinned = 8;
    REQUIRE_OK(gpu_buffer_alloc_async(context, GPU_ELEMENT(uint32_t), 1, stream, &scratch));
    REQUIRE_OK(gpu_buffer_copy_from_host_async(scratch, pinned, 1, stream));
    REQUIRE_OK(step_launch(module, one, first, 1));
    REQUIRE_OK(unpack_launch(module, one, GPU_VALUE(parcel)));
    REQUIRE_OK(gpu_module_launch(module, "mirror", one, GPU_ARGS(GPU_PART(result, 0, 1), gpu_buffer_ptr(by_ptr), 1)));
    REQUIRE_OK(gpu_buffer_copy_async(GPU_PART(result, 2, 1), scratch, 1, stream));
    gpu_buffer_free_async(scratch, stream);
    gpu_graph *graph = end(stream);
    gpu_buffer_free(by_ptr);
    gpu_buffer_free(in_struct);
    gpu_pinned_free(context, pinned);
    REQUIRE_OK(gpu_context_trim(context));
    gpu_buffer *later[] = {new_words(1), new_words(1), new_words(1)};
    *(uint32_t *)new_pinned(sizeof *pinned) = 0;
    REQUIRE_OK(gpu_graph_replay(graph, NULL));
    gpu_graph_destroy(graph);
    ck_assert(word_at(result, 0) == 1 && word_at(result, 2) == 8);
    for (size_t i = 0; i < 3; i++) ck_assert_uint_eq(word_at(later[i], 0), 0);
}

static void a_graph_prints_fails_and_follows_the_limits(void) {
    enum { DEPTH = 50 };
    REQUIRE_OK(gpu_context_set_limit(context, GPU_LIMIT_STACK_SIZE, 256));
    gpu_buffer *sum = new_words(1);
    gpu_launch_config one = ONE_THREAD;
    gpu_stream *stream = one.stream = begin();
    for (uint32_t tag = 1; tag <= 2; tag++) REQUIRE_OK(report_launch(module, one, tag, 0));
    REQUIRE_OK(recurse_launch(module, one, sum, 0));
    gpu_graph *graph = end(stream);
    REQUIRE_OK(gpu_graph_replay(graph, stream));
    REQUIRE_OK(gpu_stream_synchronize(stream));
    REQUIRE_OK(gpu_context_set_limit(context, GPU_LIMIT_PRINT_BUFFER_SIZE, 1 << 12));
    REQUIRE_OK(gpu_context_set_limit(context, GPU_LIMIT_STACK_SIZE, 8 << 10));
    REQUIRE_OK(gpu_graph_set_argument(graph, GPU_EVERY_LAUNCH, "bad_tag", GPU_ARG(2)));
    REQUIRE_OK(gpu_graph_set_argument(graph, 2, "depth", GPU_ARG(DEPTH)));
    REQUIRE_OK(gpu_graph_replay(graph, stream));
    REQUIRE_ERROR(gpu_stream_synchronize(stream), GPU_ERROR_ASSERT, "kernel report");
    ck_assert_str_eq(printed[GPU_STDOUT].data, "tag 1\ntag 2\ntag 1\ntag 2\n");
    ck_assert_uint_eq(word_at(sum, 0), DEPTH * (DEPTH + 1) / 2);
}

static void what_cannot_be_recorded_is_refused_and_leaves_the_recording(void) {
    gpu_buffer *word = new_words(1);
    gpu_event *outside = new_event(), *inside = new_event();
    gpu_graph *empty = end(begin()), *graph;
    REQUIRE_OK(gpu_event_record(outside, NULL));
    gpu_stream *stream = begin(), *other = begin(), *joined = new_stream();
    uint32_t pageable;
    bool reached;
    REQUIRE_OK(step_launch(module, on(stream), word, 1));
    REQUIRE_OK(gpu_event_record(inside, stream));
    REQUIRE_OK(gpu_stream_wait_event(joined, inside));
    REQUIRE_ERROR(gpu_graph_begin(NULL), GPU_ERROR_NOT_RECORDABLE, "default stream");
    REQUIRE_ERROR(gpu_graph_begin(joined), GPU_ERROR_INVALID_VALUE, "already");
    REQUIRE_ERROR(gpu_graph_end(joined, &graph), GPU_ERROR_INVALID_VALUE, "no recording began");
    REQUIRE_ERROR(gpu_stream_synchronize(joined), GPU_ERROR_NOT_RECORDABLE, "being recorded");
    REQUIRE_ERROR(gpu_event_synchronize(inside), GPU_ERROR_NOT_RECORDABLE, "event of a recording");
    REQUIRE_ERROR(gpu_event_query(inside, &reached), GPU_ERROR_NOT_RECORDABLE, "event of a recording");
    REQUIRE_ERROR(gpu_stream_wait_event(stream, outside), GPU_ERROR_NOT_RECORDABLE, "from outside");
    REQUIRE_ERROR(gpu_stream_wait_event(other, inside), GPU_ERROR_NOT_RECORDABLE, "from outside");
    REQUIRE_ERROR(gpu_stream_wait_event(NULL, inside), GPU_ERROR_NOT_RECORDABLE, "default stream");
    REQUIRE_ERROR(gpu_graph_replay(empty, stream), GPU_ERROR_NOT_RECORDABLE, "another graph");
    REQUIRE_ERROR(gpu_buffer_copy_to_host_async(word, &pageable, 1, stream), GPU_ERROR_NOT_RECORDABLE,
                  "gpu_pinned_alloc");
    REQUIRE_OK(step_launch(module, on(joined), word, 2));
    REQUIRE_OK(step_launch(module, on(other), word, 3));
    gpu_stream_destroy(joined);
    gpu_stream_destroy(other);
    REQUIRE_OK(gpu_context_synchronize(context));
    REQUIRE_OK(gpu_graph_replay(end(stream), NULL));
    REQUIRE_ERROR(gpu_event_synchronize(inside), GPU_ERROR_NOT_RECORDABLE, "event of a recording");
    REQUIRE_ERROR(gpu_stream_wait_event(stream, inside), GPU_ERROR_NOT_RECORDABLE, "has ended");
    REQUIRE_OK(gpu_event_record(inside, NULL));
    REQUIRE_OK(gpu_event_synchronize(inside));
    ck_assert_uint_eq(word_at(word, 0), stepped(1, 2));
    REQUIRE_OK(step_launch(module, on(begin()), word, 4)); // Closing abandons this one.
}

static void a_graph_whose_module_is_gone_says_so(void) {
    gpu_module *second;
    gpu_buffer *word = new_words(1), *global;
    REQUIRE_OK(gpu_module_load(context, runtime_image(), NULL, &second));
    REQUIRE_OK(gpu_module_global(second, "total", &global));
    gpu_stream *streams[] = {begin(), begin(), begin(), begin()};
    REQUIRE_OK(step_launch(second, on(streams[0]), word, 1));
    REQUIRE_OK(gpu_buffer_zero_async(global, streams[1]));
    REQUIRE_OK(step_launch(module, on(streams[2]), word, 2));
    REQUIRE_OK(step_launch(second, on(streams[3]), word, 3));
    gpu_graph *launches = end(streams[0]), *fills = end(streams[1]), *unharmed = end(streams[2]), *late;
    REQUIRE_OK(gpu_graph_replay(launches, streams[0]));
    gpu_buffer_free(global);
    gpu_module_unload(second);
    REQUIRE_ERROR(gpu_graph_replay(launches, NULL), GPU_ERROR_MODULE_UNLOADED, "kernel 'step'");
    REQUIRE_ERROR(gpu_graph_set_argument(launches, 0, "salt", GPU_ARG(1)), GPU_ERROR_MODULE_UNLOADED, "unloaded");
    REQUIRE_ERROR(gpu_graph_replay(fills, NULL), GPU_ERROR_MODULE_UNLOADED, "a global");
    REQUIRE_ERROR(gpu_graph_end(streams[3], &late), GPU_ERROR_MODULE_UNLOADED, "kernel 'step'");
    REQUIRE_OK(gpu_graph_replay(unharmed, streams[3]));
    ck_assert_uint_eq(word_at(word, 0), stepped(1, 2));
}

START_TEST(graphs) {
    open_runtime(_i);
    a_long_chain_replays_in_order();
    events_fork_and_join_a_recording();
    a_change_reaches_later_replays_only();
    a_buffer_is_replaced_in_launches_copies_and_fills();
    a_graph_keeps_what_it_uses_alive();
    a_graph_prints_fails_and_follows_the_limits();
    what_cannot_be_recorded_is_refused_and_leaves_the_recording();
    a_graph_whose_module_is_gone_says_so();
    gpu_context_close(context);
}

void add_graph_tests(TCase *tests, test_adder *add) { add(tests, graphs); }
