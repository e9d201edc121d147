// Sorting against qsort, which is made stable by comparing places last.
#include "fixture.h"

#include <math.h>
#include <stdlib.h>

static _Alignas(8) unsigned char keys[MAX_BYTES], values[MAX_BYTES], expected[MAX_BYTES];
static uint32_t places[MAX_BYTES / sizeof(uint32_t)];
static gpu_type key_type;
static int direction;

#define COMPARE(T, a, b) ((((const T *)keys)[a] > ((const T *)keys)[b]) - (((const T *)keys)[a] < ((const T *)keys)[b]))
// totalorder says whether its first argument is not after its second.
#define COMPARE_REALS(T, order, a, b) \
    (order((const T *)keys + (b), (const T *)keys + (a)) - order((const T *)keys + (a), (const T *)keys + (b)))

static int compare_keys(uint32_t a, uint32_t b) {
    switch (key_type) {
    case GPU_TYPE_UINT32: return COMPARE(uint32_t, a, b);
    case GPU_TYPE_INT32: return COMPARE(int32_t, a, b);
    case GPU_TYPE_UINT64: return COMPARE(uint64_t, a, b);
    case GPU_TYPE_INT64: return COMPARE(int64_t, a, b);
    case GPU_TYPE_FLOAT32: return COMPARE_REALS(float, !!totalorderf, a, b);
    default: return COMPARE_REALS(double, !!totalorder, a, b);
    }
}

static int compare_places(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = compare_keys(a, b) * direction;
    return order ? order : (a > b) - (a < b);
}

/// Random bits, with many repeats, and with the keys at the ends and the middle of every order.
static void make_keys(struct fixture *fixture, size_t size, size_t length) {
    uint64_t top = UINT64_C(1) << (size * 8 - 1), edges[] = {0, top, top - 1, UINT64_MAX};
    fill_random(fixture, keys, length * size);
    for (size_t i = 1; i < length; i++) {
        uint64_t choice = random_below(&fixture->random, 32);
        if (choice < COUNT_OF(edges)) memcpy(keys + i * size, &edges[choice], size);
        if (choice >= 24) memcpy(keys + i * size, keys + random_below(&fixture->random, i) * size, size);
    }
}

static void expect_permuted(struct fixture *fixture, gpu_buffer *buffer, const unsigned char *source,
                            const char *what) {
    size_t size = gpu_buffer_element(buffer).size, length = gpu_buffer_length(buffer);
    for (size_t i = 0; i < length; i++) memcpy(expected + i * size, source + places[i] * size, size);
    expect_contents(fixture, buffer, expected, length, what);
}

static void check_sort(struct fixture *fixture, gpu_element key, size_t value_size, size_t length,
                       gpu_sort_order order) {
    make_keys(fixture, key.size, length);
    for (uint32_t i = 0; i < length; i++) places[i] = i;
    key_type = key.type;
    direction = order == GPU_ASCENDING ? 1 : -1;
    qsort(places, length, sizeof *places, compare_places);

    bool in_place = random_below(&fixture->random, 2);
    gpu_buffer *from = make_guarded(fixture, key, keys, length, 1);
    gpu_buffer *to = in_place ? from : make_guarded(fixture, key, NULL, length, 0);
    if (value_size) {
        gpu_element value = {GPU_TYPE_OTHER, value_size};
        fill_random(fixture, values, length * value_size);
        gpu_buffer *from_values = make_guarded(fixture, value, values, length, 0);
        gpu_buffer *to_values = in_place ? from_values : make_guarded(fixture, value, NULL, length, 1);
        REQUIRE_OK(gpu_sort_pairs(fixture->algorithms, to, to_values, from, from_values, order));
        expect_permuted(fixture, to_values, values, "the values of a sort");
    } else {
        REQUIRE_OK(gpu_sort(fixture->algorithms, to, from, order));
    }
    expect_permuted(fixture, to, keys, "a sort");
    if (!in_place) expect_contents(fixture, from, keys, length, "the input of a sort");
}

START_TEST(every_type_sorts_both_ways) {
    struct fixture fixture = open_fixture(_i, false);
    for (size_t turn = 0; turn < 2 * NUMBER_TYPES; turn++)
        check_sort(&fixture, number_types[turn / 2], turn % 3 * 4, 3700, (gpu_sort_order)(turn % 2));
    for (size_t turn = 0; turn < AWKWARD_LENGTHS; turn++)
        check_sort(&fixture, number_types[turn % (fixture.is_gpu ? NUMBER_TYPES : 3)], turn % 2 * 12,
                   awkward_length(&fixture, turn), GPU_ASCENDING);
    close_fixture(&fixture);
}

START_TEST(a_sort_is_stable_at_every_width) {
    struct fixture fixture = open_fixture(_i, true);
    check_sort(&fixture, GPU_ELEMENT(int32_t), 4, 8000, GPU_DESCENDING);
    close_fixture(&fixture);
}

/// Full tiles take the shortcut, which narrow warps get wrong and must redo.
START_TEST(keys_alone_sort_at_every_width) {
    struct fixture fixture = open_fixture(_i, true);
    for (size_t turn = 0; turn < NUMBER_TYPES; turn++)
        check_sort(&fixture, number_types[turn], 0, 7200, (gpu_sort_order)((turn + _i) % 2));
    close_fixture(&fixture);
}

/// An odd factor shuffles the numbers below a power of two. There are enough for several tiles in each segment.
START_TEST(a_long_shuffle_is_undone) {
    struct fixture fixture = open_fixture(_i, false);
    uint32_t units = gpu_device_get_properties(gpu_context_device(fixture.context))->compute_units, length = 1 << 18;
    while (length >> 18 < (units ? units : 128)) length *= 2;
    uint32_t *numbers = calloc(length, sizeof *numbers), step = UINT32_MAX / length;
    for (uint32_t i = 0; i < length; i++) numbers[i] = i * 2654435761u % length * step;
    gpu_buffer *buffer;
    REQUIRE_OK(GPU_BUFFER_ALLOC(fixture.context, uint32_t, length, &buffer));
    REQUIRE_OK(gpu_buffer_copy_from_host(buffer, numbers, length));
    REQUIRE_OK(gpu_sort(fixture.algorithms, buffer, buffer, GPU_ASCENDING));
    REQUIRE_OK(gpu_buffer_copy_to_host(buffer, numbers, length));
    uint32_t in_place = 0;
    while (in_place < length && numbers[in_place] == in_place * step) in_place++;
    free(numbers);
    ck_assert_uint_eq(in_place, length);
    close_fixture(&fixture);
}

/// The second sort outgrows the scratch memory of the first, which the graph must keep.
START_TEST(recorded_sorts_replay) {
    enum { SHORT = 1 << 8, LONG = 1 << 14 };
    static uint32_t numbers[SHORT + LONG];
    gpu_context *context = open_device(_i, NULL);
    gpu_algorithms_desc desc = {0};
    gpu_algorithms *algorithms;
    gpu_buffer *buffer;
    gpu_graph *graph;
    REQUIRE_OK(gpu_stream_create(context, &desc.stream));
    REQUIRE_OK(gpu_algorithms_create(context, &desc, &algorithms));
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, uint32_t, SHORT + LONG, &buffer));
    gpu_buffer *first = GPU_PART(buffer, 0, SHORT), *second = GPU_PART(buffer, SHORT, LONG);
    REQUIRE_OK(gpu_graph_begin(desc.stream));
    REQUIRE_OK(gpu_sort(algorithms, first, first, GPU_ASCENDING));
    REQUIRE_OK(gpu_sort(algorithms, second, second, GPU_ASCENDING));
    REQUIRE_OK(gpu_graph_end(desc.stream, &graph));
    REQUIRE_OK(gpu_context_trim(context));
    for (uint32_t factor = 7; factor < 100; factor *= 7) {
        for (uint32_t i = 0; i < SHORT + LONG; i++)
            numbers[i] = i < SHORT ? i * factor % SHORT : SHORT + i * factor % LONG;
        REQUIRE_OK(gpu_buffer_copy_from_host(buffer, numbers, SHORT + LONG));
        REQUIRE_OK(gpu_graph_replay(graph, desc.stream));
        REQUIRE_OK(gpu_buffer_copy_to_host(buffer, numbers, SHORT + LONG));
        uint32_t in_place = 0;
        while (in_place < SHORT + LONG && numbers[in_place] == in_place) in_place++;
        ck_assert_uint_eq(in_place, SHORT + LONG);
    }
    gpu_algorithms_destroy(algorithms);
    gpu_context_close(context);
}

void add_sort_tests(TCase *tests) {
    add_device_test(tests, recorded_sorts_replay);
    add_device_test(tests, every_type_sorts_both_ways);
    add_warp_test(tests, a_sort_is_stable_at_every_width);
    add_warp_test(tests, keys_alone_sort_at_every_width);
    add_device_test(tests, a_long_shuffle_is_undone);
}
