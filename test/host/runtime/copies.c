// Parts, fills, pitched and staged copies, mapped memory, and the types of 16 bits.
#include "test/host/runtime/runtime.h"

#include <gpu/half.h>
#include <stdlib.h>

static void randomize(void *bytes, size_t size, uint64_t *seed) {
    for (size_t i = 0; i < size; i += sizeof *seed) {
        uint64_t bits = random_next(seed);
        memcpy((char *)bytes + i, &bits, size - i < sizeof bits ? size - i : sizeof bits);
    }
}

static void require_contents(const gpu_buffer *buffer, const void *expected) {
    size_t size = gpu_buffer_length(buffer) * gpu_buffer_element(buffer).size;
    void *found = malloc(size);
    REQUIRE_OK(gpu_buffer_copy_to_host(buffer, found, gpu_buffer_length(buffer)));
    REQUIRE_BYTES(found, expected, size);
    free(found);
}

static void a_part_serves_as_a_buffer(void) {
    gpu_buffer *words = new_words(8), *view;
    REQUIRE_OK(gpu_buffer_copy_from_host(GPU_PART(words, 1, 2), (uint32_t[]){1, 2}, 2));
    REQUIRE_OK(step_launch(module, on(NULL), GPU_PART(GPU_PART(words, 1, 5), 1, 2), 10));
    REQUIRE_OK(gpu_buffer_copy(GPU_PART(words, 6, 2), GPU_PART(words, 1, 7), 2));
    gpu_ptr last = {gpu_buffer_ptr(words).address + 7 * sizeof(uint32_t)};
    REQUIRE_OK(step_launch(module, on(NULL), GPU_PART_AT(context, last, sizeof(uint32_t)), 1));
    gpu_buffer_free(GPU_PART(words, 0, 8));
    require_contents(words, (uint32_t[]){0, 1, 16, 10, 0, 0, 1, 49});
    REQUIRE_OK(gpu_buffer_view(GPU_PART(words, 2, 2), 1, 1, &view));

    const char *cause = "cannot view 3 elements from element 6 of a buffer of 8";
    gpu_buffer *bad = GPU_PART(words, 6, 3);
    REQUIRE_ERROR(step_launch(module, on(NULL), bad, 1), GPU_ERROR_INVALID_VALUE, cause);
    REQUIRE_ERROR(mirror_launch(module, on(NULL), bad, words, 1), GPU_ERROR_INVALID_VALUE, "'to'");
    REQUIRE_ERROR(gpu_buffer_zero(GPU_PART(bad, 0, 0)), GPU_ERROR_INVALID_VALUE, cause);
    REQUIRE_ERROR(gpu_buffer_copy(words, bad, 0), GPU_ERROR_INVALID_VALUE, cause);
    REQUIRE_ERROR(gpu_buffer_copy_to_host(bad, NULL, 0), GPU_ERROR_INVALID_VALUE, cause);
    REQUIRE_ERROR(gpu_buffer_view_as(bad, GPU_BYTES, &view), GPU_ERROR_INVALID_VALUE, cause);
    REQUIRE_ERROR(gpu_buffer_zero(GPU_PART(words, 1, SIZE_MAX)), GPU_ERROR_INVALID_VALUE, "from element 1");
    REQUIRE_ERROR(gpu_buffer_zero(GPU_PART_AT(context, (gpu_ptr){0}, 4)), GPU_ERROR_INVALID_VALUE, "a buffer of 0");
    gpu_buffer_free(words);
    ck_assert_uint_eq(word_at(view, 0), 10);
}

/// Every second round goes through a graph.
static void fills_match_a_model(void) {
    enum { SIZE = 2000, ROUNDS = 72 };
    static const size_t sizes[] = {1, 2, 3, 4, 8, 12, 16, 65, 100};
    unsigned char model[SIZE] = {0}, value[100];
    gpu_buffer *bytes;
    gpu_stream *stream = new_stream();
    REQUIRE_OK(gpu_buffer_view_as(new_words(SIZE / 4), GPU_BYTES, &bytes));
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        size_t size = sizes[round % 9], count = random_below(&seed, 12),
               first = random_below(&seed, SIZE - count * size);
        randomize(value, size, &seed);
        for (size_t i = 2; round % 5 == 0 && i < size; i++) value[i] = value[i - 2];
        for (size_t i = 0; i < count * size; i++) model[first + i] = value[i % size];
        gpu_graph *graph = NULL;
        if (round % 2) REQUIRE_OK(gpu_graph_begin(stream));
        REQUIRE_OK(gpu_buffer_fill_async(GPU_PART(bytes, first, count * size), value, size, stream));
        memset(value, 0, sizeof value);
        if (round % 2) REQUIRE_OK(gpu_graph_end(stream, &graph));
        if (round % 2) REQUIRE_OK(gpu_graph_replay(graph, stream));
        require_contents(bytes, model);
        gpu_graph_destroy(graph);
    }
    gpu_buffer *reals;
    double found, half = 0.5;
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, double, 100001, &reals));
    REQUIRE_OK(gpu_buffer_fill(reals, &half, sizeof half));
    REQUIRE_OK(gpu_buffer_copy_to_host(GPU_PART(reals, 100000, 1), &found, 1));
    ck_assert(found == half);
    REQUIRE_ERROR(gpu_buffer_fill(reals, &half, sizeof(float)), GPU_ERROR_INVALID_VALUE, "a value of 4 bytes");
    REQUIRE_ERROR(gpu_buffer_fill(bytes, value, 3), GPU_ERROR_INVALID_VALUE, "2000 elements");
}

static void copy_on_host(uint16_t *to, const uint16_t *from, gpu_rows rows) {
    for (size_t y = 0; y < rows.height; y++)
        for (size_t x = 0; x < rows.width; x++) to[y * rows.to_pitch + x] = from[y * rows.from_pitch + x];
}

/// The last round has more rows than one Vulkan command takes, and more bytes than one piece of its staging.
static void pitched_copies_match_a_model(void) {
    enum { ROUNDS = 19, LENGTH = 3 << 20, SMALL = 3000 };
    gpu_stream *stream = new_stream();
    uint16_t *model = calloc(2 * LENGTH, sizeof *model), *expected = malloc(LENGTH * sizeof *model);
    uint16_t *pageable = malloc(LENGTH * sizeof *model), *pinned = new_pinned(SMALL * sizeof *model);
    gpu_buffer *buffer;
    REQUIRE_OK(gpu_buffer_view_as(new_words(LENGTH), GPU_ELEMENT(uint16_t), &buffer));
    uint64_t seed = 2;
    for (int round = 0; round < ROUNDS; round++) {
        bool is_last = round == ROUNDS - 1, is_recorded = round % 3 == 2;
        size_t length = is_last ? LENGTH : SMALL, first = random_below(&seed, 9);
        gpu_rows rows = {.width = is_last ? 3001 : 1 + random_below(&seed, 30),
                         .height = is_last ? 1000 : random_below(&seed, 50)};
        rows.to_pitch = rows.width + random_below(&seed, 9);
        rows.from_pitch = rows.width + random_below(&seed, 9);
        uint16_t *host = round % 3 ? pinned : pageable;
        randomize(host, length * sizeof *host, &seed);
        memcpy(expected, host, length * sizeof *host);
        copy_on_host(model + first, expected, rows);
        copy_on_host(model + LENGTH, model, rows);
        copy_on_host(expected + 1, model + LENGTH, rows);
        gpu_buffer *second = GPU_PART(buffer, LENGTH, LENGTH);
        gpu_graph *graph = NULL;
        if (is_recorded) REQUIRE_OK(gpu_graph_begin(stream));
        REQUIRE_OK(gpu_buffer_copy_rows_from_host_async(GPU_PART(buffer, first, length), host, rows, stream));
        REQUIRE_OK(gpu_buffer_copy_rows_async(second, buffer, rows, stream));
        REQUIRE_OK(gpu_buffer_copy_rows_to_host_async(second, host + 1, rows, stream));
        if (is_recorded) REQUIRE_OK(gpu_graph_end(stream, &graph));
        if (is_recorded) REQUIRE_OK(gpu_graph_replay(graph, stream));
        REQUIRE_OK(gpu_stream_synchronize(stream));
        REQUIRE_BYTES(host, expected, length * sizeof *host);
    }
    require_contents(buffer, model);
    free(model), free(expected), free(pageable);
}

static void a_pitched_copy_is_checked(void) {
    gpu_buffer *image = new_words(40), *right = GPU_PART(image, 5, 35);
    uint32_t *pinned = new_pinned(16);
    REQUIRE_OK(gpu_buffer_copy_rows_async(right, image, (gpu_rows){5, 4, 10, 10}, NULL));
    REQUIRE_ERROR(gpu_buffer_copy_rows_async(right, image, (gpu_rows){5, 3, 10, 11}, NULL), GPU_ERROR_INVALID_VALUE,
                  "overlap");
    REQUIRE_ERROR(gpu_buffer_copy_rows_async(right, image, (gpu_rows){6, 4, 10, 10}, NULL), GPU_ERROR_INVALID_VALUE,
                  "4 rows of 6 elements at a pitch of 10 to a buffer of 35");
    REQUIRE_ERROR(gpu_buffer_copy_rows_to_host_async(image, pinned, (gpu_rows){2, 2, 1, 0}, NULL),
                  GPU_ERROR_INVALID_VALUE, "to_pitch of 1");
    REQUIRE_ERROR(gpu_buffer_copy_rows_to_host_async(image, pinned, (gpu_rows){2, 2, 3, 0}, NULL),
                  GPU_ERROR_INVALID_VALUE, "pinned block of 16");
    REQUIRE_ERROR(gpu_buffer_copy_rows_from_host_async(image, pinned, (gpu_rows){1, 3, 0, SIZE_MAX / 2}, NULL),
                  GPU_ERROR_INVALID_VALUE, "3 rows");
}

static void a_large_pageable_copy_keeps_its_place_in_the_stream(void) {
    enum { COUNT = (5 << 20) + 3 };
    gpu_stream *stream = new_stream();
    gpu_buffer *words = new_words(COUNT);
    uint32_t *sent = malloc(COUNT * sizeof *sent), *expected = malloc(COUNT * sizeof *sent);
    for (uint64_t round = 0, seed = 3; round < 2; round++) {
        randomize(sent, COUNT * sizeof *sent, &seed);
        memcpy(expected, sent, COUNT * sizeof *sent);
        expected[COUNT - 1] = stepped(sent[COUNT - 1], 7);
        REQUIRE_OK(gpu_buffer_zero_async(words, stream));
        REQUIRE_OK(gpu_buffer_copy_from_host_async(words, sent, COUNT, round ? stream : NULL));
        REQUIRE_OK(step_launch(module, on(stream), GPU_PART(words, COUNT - 1, 1), 7));
        REQUIRE_OK(gpu_stream_synchronize(stream));
        memset(sent, 0, COUNT * sizeof *sent);
        REQUIRE_OK(gpu_buffer_copy_to_host_async(words, sent, COUNT, round ? NULL : stream));
        REQUIRE_OK(gpu_context_synchronize(context));
        REQUIRE_BYTES(sent, expected, COUNT * sizeof *sent);
    }
    free(sent), free(expected);
}

static void host_and_kernels_both_address_a_mapped_buffer(void) {
    gpu_buffer *mapped, *plain = new_words(3);
    REQUIRE_OK(gpu_buffer_alloc_mapped(context, GPU_ELEMENT(uint32_t), 3, &mapped));
    uint32_t *words = gpu_buffer_host(mapped);
    ck_assert(gpu_buffer_host(GPU_PART(mapped, 2, 1)) == words + 2 && !gpu_buffer_host(plain));
    for (uint32_t round = 0; round < 3; round++) {
        words[0] = words[1] = round;
        REQUIRE_OK(gpu_buffer_fill_async(GPU_PART(mapped, 2, 1), &(uint32_t){258}, sizeof(uint32_t), NULL));
        REQUIRE_OK(step_launch(module, on(NULL), GPU_PART(mapped, 1, 2), 5));
        REQUIRE_OK(gpu_context_synchronize(context));
        ck_assert(words[0] == round && words[1] == stepped(round, 5) && words[2] == stepped(258, 5));
    }
    REQUIRE_OK(gpu_buffer_copy_async(plain, mapped, 3, NULL));
    gpu_buffer_free(mapped);
    REQUIRE_OK(gpu_buffer_alloc_mapped(context, GPU_ELEMENT(uint32_t), 3, &mapped));
    memset(gpu_buffer_host(mapped), 0, 3 * sizeof(uint32_t));
    ck_assert_uint_eq(word_at(plain, 1), stepped(2, 5));
}

static void the_two_reals_of_16_bits_are_told_apart(void) {
    gpu_buffer *floats, *half, *bfloat, *as_before;
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, float, 2, &floats));
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, gpu_half, 1, &half));
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, gpu_bfloat16, 1, &bfloat));
    // What GPU_ELEMENT(gpu_half) is in a program that was built against release 0.1.
    REQUIRE_OK(gpu_buffer_alloc(context, gpu_element_make(GPU_TYPE_OTHER, 2), 1, &as_before));
    REQUIRE_OK(gpu_buffer_fill(half, &(gpu_half){0x4200}, sizeof(gpu_half)));
    REQUIRE_OK(gpu_buffer_copy(as_before, half, 1));
    REQUIRE_OK(gpu_buffer_copy(bfloat, as_before, 1));
    REQUIRE_OK(widen_launch(module, ONE_THREAD, floats, half, bfloat));
    require_contents(floats, (float[]){3, 32});
    REQUIRE_OK(widen_launch(module, ONE_THREAD, floats, as_before, as_before));
    REQUIRE_ERROR(widen_launch(module, ONE_THREAD, floats, half, half), GPU_ERROR_INVALID_VALUE,
                  "points to bfloat16 (2 bytes), and got a buffer of float16");
    REQUIRE_ERROR(widen_launch(module, ONE_THREAD, floats, bfloat, bfloat), GPU_ERROR_INVALID_VALUE, "'half'");
    REQUIRE_ERROR(gpu_buffer_copy(bfloat, half, 1), GPU_ERROR_INVALID_VALUE, "elements of float16");
}

START_TEST(copies_and_fills) {
    open_runtime(_i);
    a_part_serves_as_a_buffer();
    fills_match_a_model();
    pitched_copies_match_a_model();
    a_pitched_copy_is_checked();
    a_large_pageable_copy_keeps_its_place_in_the_stream();
    host_and_kernels_both_address_a_mapped_buffer();
    the_two_reals_of_16_bits_are_told_apart();
    gpu_context_close(context);
}

void add_copy_tests(TCase *tests, test_adder *add) { add(tests, copies_and_fills); }
