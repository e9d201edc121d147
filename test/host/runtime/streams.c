// Order between streams, the pool, and reports that need no synchronize.
#include "test/host/runtime/runtime.h"

enum { STREAMS = 6, LONG_WORDS = 80000 };

/// A buffer that moves from stream to stream, with an event at each move that needs one.
struct token {
    gpu_buffer *words;
    uint32_t *pinned, expected;
    gpu_stream *stream;
};

static void hand_over(struct token *token, gpu_stream *stream, gpu_event *event) {
    if (token->stream && stream && token->stream != stream) {
        REQUIRE_OK(gpu_event_record(event, token->stream));
        REQUIRE_OK(gpu_stream_wait_event(stream, event));
    }
    token->stream = stream;
}

static void act(struct token *token, uint64_t *seed) {
    uint32_t salt = (uint32_t)random_next(seed);
    gpu_stream *stream = token->stream;
    gpu_buffer *fresh;
    switch (random_below(seed, 4)) {
    case 0: // These are long enough for a transfer queue.
        REQUIRE_OK(gpu_buffer_copy_to_host_async(token->words, token->pinned, LONG_WORDS, stream));
        REQUIRE_OK(gpu_buffer_zero_async(token->words, stream));
        REQUIRE_OK(gpu_buffer_copy_from_host_async(token->words, token->pinned, LONG_WORDS, stream));
        break;
    case 1:
        if (salt % 4)
            REQUIRE_OK(gpu_buffer_alloc_async(context, GPU_ELEMENT(uint32_t), LONG_WORDS, stream, &fresh));
        else
            REQUIRE_OK(GPU_BUFFER_ALLOC(context, uint32_t, LONG_WORDS, &fresh));
        REQUIRE_OK(gpu_buffer_copy_async(fresh, token->words, LONG_WORDS, stream));
        gpu_buffer_free_async(token->words, stream);
        token->words = fresh;
        break;
    default:
        REQUIRE_OK(step_launch(module, on(stream), GPU_PART(token->words, LONG_WORDS - 1, 1), salt));
        token->expected = stepped(token->expected, salt);
    }
}

static void random_work_on_many_streams_keeps_its_order(void) {
    enum { TOKENS = 5, ROUNDS = 600 };
    gpu_stream *streams[STREAMS];
    gpu_event *event = new_event();
    struct token tokens[TOKENS];
    for (size_t i = 0; i < STREAMS; i++) streams[i] = new_stream();
    for (size_t i = 0; i < TOKENS; i++)
        tokens[i] = (struct token){.words = new_words(LONG_WORDS), .pinned = new_pinned(LONG_WORDS * sizeof(uint32_t))};
    uint64_t seed = 4;
    for (int round = 0; round < ROUNDS; round++) {
        struct token *token = &tokens[random_below(&seed, TOKENS)];
        size_t choice = random_below(&seed, 5 * STREAMS + 1);
        hand_over(token, choice == 5 * STREAMS ? NULL : streams[choice % STREAMS], event);
        act(token, &seed);
        if (round % 25 != 24) continue;
        uint32_t *last = &token->pinned[LONG_WORDS - 1];
        REQUIRE_OK(gpu_buffer_copy_to_host_async(token->words, token->pinned, LONG_WORDS, token->stream));
        REQUIRE_OK(gpu_event_record(event, token->stream));
        REQUIRE_OK(token->stream && round % 2 ? gpu_stream_synchronize(token->stream) : gpu_event_synchronize(event));
        ck_assert_uint_eq(*last, token->expected);
    }
    for (size_t i = 0; i < TOKENS; i++) ck_assert_uint_eq(word_at(tokens[i].words, LONG_WORDS - 1), tokens[i].expected);
}

static void an_exhausted_pool_names_its_limit(void) {
    enum { MIB = 1 << 20 };
    gpu_stream *stream = new_stream();
    gpu_buffer *first, *second, *view;
    size_t limit;
    REQUIRE_OK(gpu_context_get_limit(context, GPU_LIMIT_POOL_SIZE, &limit));
    ck_assert_uint_eq(limit, SIZE_MAX);
    REQUIRE_OK(gpu_context_set_limit(context, GPU_LIMIT_POOL_SIZE, 3 * MIB));
    REQUIRE_OK(gpu_buffer_alloc_async(context, GPU_BYTES, 2 * MIB, stream, &first));
    REQUIRE_OK(gpu_buffer_view(first, 0, 1, &view));
    gpu_buffer_free_async(first, stream);
    REQUIRE_ERROR(gpu_buffer_alloc_async(context, GPU_BYTES, 2 * MIB, stream, &second), GPU_ERROR_OUT_OF_MEMORY,
                  "2097152 bytes are in use, 2097152 more are needed, and GPU_LIMIT_POOL_SIZE is 3145728");
    gpu_buffer_free_async(view, stream);
    gpu_stream_destroy(stream);
    REQUIRE_OK(gpu_buffer_alloc_async(context, GPU_BYTES, 3 * MIB, NULL, &second));
    REQUIRE_OK(gpu_buffer_zero(second));
    gpu_buffer_free(second);
    REQUIRE_OK(gpu_buffer_alloc_async(context, GPU_BYTES, 3 * MIB, NULL, &second));
    REQUIRE_OK(gpu_context_trim(context));
    REQUIRE_OK(gpu_context_set_limit(context, GPU_LIMIT_POOL_SIZE, SIZE_MAX));
}

static void a_blocking_copy_prints_a_failure_and_leaves_its_status(void) {
    gpu_buffer *word = new_words(1);
    REQUIRE_OK(report_launch(module, ONE_THREAD, 1, 2));
    word_at(word, 0);
    ck_assert_uint_eq(printed[GPU_STDOUT].length, 0);
    for (int round = 0; round < 2; round++) {
        printed[GPU_STDERR].length = 0;
        REQUIRE_OK(report_launch(module, ONE_THREAD, 2, 2));
        word_at(word, 0);
        size_t length = printed[GPU_STDERR].length;
        ck_assert(length > 0 && strstr(printed[GPU_STDERR].data, "assertion failed: tag != bad_tag"));
        word_at(word, 0);
        REQUIRE_ERROR(gpu_context_synchronize(context), GPU_ERROR_ASSERT, "tag != bad_tag");
        ck_assert_uint_eq(printed[GPU_STDERR].length, length);
        REQUIRE_OK(gpu_context_synchronize(context));
    }
    ck_assert_str_eq(printed[GPU_STDOUT].data, "tag 1\ntag 2\ntag 2\n");
}

START_TEST(streams_and_the_pool) {
    open_runtime(_i);
    an_exhausted_pool_names_its_limit();
    a_blocking_copy_prints_a_failure_and_leaves_its_status();
    random_work_on_many_streams_keeps_its_order();
    gpu_context_close(context);
}

void add_stream_tests(TCase *tests, test_adder *add) { add(tests, streams_and_the_pool); }
