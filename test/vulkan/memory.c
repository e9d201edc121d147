// Suballocation, staging and the choice of memory types.
#include "test/support/random.h"
#include "test/vulkan/mix.h"

#include <gpu/interop.h>
#include <stdlib.h>

enum { MIB = 1 << 20 };

static gpu_buffer *make_bytes(gpu_context *context, size_t size) {
    gpu_buffer *buffer;
    REQUIRE_OK(gpu_buffer_alloc(context, GPU_BYTES, size, &buffer));
    return buffer;
}

static gpu_buffer *view_of(gpu_buffer *buffer, size_t first, size_t size) {
    gpu_buffer *view;
    REQUIRE_OK(gpu_buffer_view(buffer, first, size, &view));
    return view;
}

static void fill_randomly(unsigned char *bytes, size_t size, uint64_t seed) {
    for (size_t i = 0; i < size; i += sizeof seed) {
        uint64_t bits = random_next(&seed);
        memcpy(bytes + i, &bits, smaller(sizeof bits, size - i));
    }
}

static void require_contents(const gpu_buffer *buffer, const void *expected) {
    void *got = read_back(buffer);
    ck_assert(memcmp(got, expected, gpu_buffer_length(buffer)) == 0);
    free(got);
}

START_TEST(ten_thousand_buffers_share_a_few_allocations) {
    forced.small_limits = true;
    gpu_context *context = open_vulkan();
    for (int i = 0; i < 10000; i++) ck_assert_uint_eq(gpu_buffer_ptr(make_bytes(context, 1000)).address % 256, 0);
    ck_assert_int_le(observed.live_allocations, 4);
    gpu_context_close(context);
    ck_assert_int_eq(observed.live_allocations, 0);
}

START_TEST(live_buffers_never_overlap_and_freed_memory_goes_back) {
    enum { SLOTS = 64, ROUNDS = 3000 };
    gpu_context *context = open_vulkan();
    gpu_buffer *slots[SLOTS] = {0};
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        size_t slot = random_below(&seed, SLOTS), size = 1 + random_below(&seed, 16 << random_below(&seed, 19));
        gpu_buffer_free(slots[slot]);
        slots[slot] = make_bytes(context, size);
        uint64_t start = gpu_buffer_ptr(slots[slot]).address;
        for (size_t other = 0; other < SLOTS; other++) {
            if (other == slot || !slots[other]) continue;
            uint64_t other_start = gpu_buffer_ptr(slots[other]).address;
            if (start < other_start + gpu_buffer_length(slots[other]) && other_start < start + size)
                ck_abort_msg("two buffers overlap in round %d", round);
        }
    }
    ck_assert_int_gt(observed.live_allocations, 1);
    for (size_t slot = 0; slot < SLOTS; slot++) gpu_buffer_free(slots[slot]);
    REQUIRE_OK(gpu_context_synchronize(context));
    ck_assert_int_le(observed.live_allocations, 1);
    gpu_context_close(context);
}

START_TEST(buffer_can_be_freed_under_queued_work) {
    gpu_context *context = open_vulkan();
    gpu_module *module = load_image(context, SHADER(mix_spv));
    gpu_buffer *result = make_words(context, 1), *large;
    long allocations = observed.live_allocations;
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, uint32_t, 25 * MIB, &large));
    gpu_buffer *start = view_of(large, 0, 1);
    REQUIRE_OK(gpu_buffer_zero_async(start, NULL));
    REQUIRE_OK(launch_mix(module, start, 3, 2000000));
    REQUIRE_OK(gpu_buffer_copy_async(result, start, 1, NULL));
    gpu_buffer_free(start);
    gpu_buffer_free(large);
    REQUIRE_OK(gpu_context_synchronize(context));
    ck_assert_int_eq(observed.live_allocations, allocations);
    ck_assert_uint_eq(first_word(result), mix_on_host(0, 3, 2000000));
    gpu_context_close(context);
}

START_TEST(copies_and_fills_work_at_any_alignment) {
    enum { SIZE = 256, HALF = SIZE / 2, ROUNDS = 300 };
    gpu_context *context = open_vulkan();
    gpu_buffer *buffer = make_bytes(context, SIZE);
    unsigned char model[SIZE] = {0};
    REQUIRE_OK(gpu_buffer_zero(buffer));
    uint64_t seed = 2;
    for (int round = 0; round < ROUNDS; round++) {
        size_t size = 1 + random_below(&seed, 20), at = random_below(&seed, HALF - size);
        size_t other = HALF + random_below(&seed, HALF - size);
        gpu_buffer *view = view_of(buffer, at, size);
        if (round % 3 == 0) {
            fill_randomly(model + at, size, seed);
            REQUIRE_OK(gpu_buffer_copy_from_host_async(view, model + at, size, NULL));
        } else if (round % 3 == 1) {
            memcpy(model + other, model + at, size);
            REQUIRE_OK(gpu_buffer_copy_async(view_of(buffer, other, size), view, size, NULL));
        } else {
            memset(model + at, 0, size);
            REQUIRE_OK(gpu_buffer_zero_async(view, NULL));
        }
        if (round % 10 == 9) require_contents(buffer, model);
    }
    gpu_context_close(context);
}

/// The copy is longer than the ring of staging segments.
START_TEST(staging_is_cached_even_where_that_is_not_coherent) {
    const size_t size = 21 * MIB + 3;
    forced.fake_memory_types = true;
    gpu_context *context = open_vulkan();
    gpu_buffer *buffer = make_bytes(context, size);
    ck_assert_int_eq(observed.last_memory_type, FAKE_LOCAL);
    unsigned char *bytes = malloc(size);
    fill_randomly(bytes, size, 3);
    observed.flushes = observed.invalidations = 0;
    REQUIRE_OK(gpu_buffer_copy_from_host(buffer, bytes, size));
    require_contents(buffer, bytes);
    ck_assert_int_eq(observed.last_memory_type, FAKE_CACHED_INCOHERENT);
    ck_assert(observed.flushes > 0 && observed.invalidations == observed.flushes);
    free(bytes);
    gpu_context_close(context);
}

/// The first buffer fits in the local heap, the second no longer does, and the third never would.
START_TEST(only_an_integrated_gpu_goes_on_in_other_heaps) {
    enum { HEAP_SIZE = 24 * MIB, SIZE = 16 * MIB };
    const struct fake_device device = {
        .name = "gpu", .type = _i ? VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU : VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU};
    unsetenv("CGPU_DEVICE");
    forced.devices = &device;
    forced.device_count = 1;
    forced.fake_memory_types = true;
    forced.local_heap_size = HEAP_SIZE;
    gpu_context *context = open_vulkan();
    gpu_buffer *buffer = make_bytes(context, SIZE);
    ck_assert_int_eq(observed.last_memory_type, FAKE_LOCAL);
    uint64_t memory_size = gpu_device_get_properties(gpu_context_device(context))->memory_size;
    if (device.type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU) {
        ck_assert_uint_eq(memory_size, HEAP_SIZE);
        REQUIRE_ERROR(gpu_buffer_alloc(context, GPU_BYTES, SIZE, &buffer), GPU_ERROR_OUT_OF_MEMORY, "");
    } else {
        ck_assert_uint_gt(memory_size, HEAP_SIZE);
        for (size_t count = 1; count <= 2; count++) {
            buffer = make_bytes(context, count * SIZE);
            ck_assert_int_eq(observed.last_memory_type, FAKE_UNCACHED);
            gpu_buffer *end = view_of(buffer, count * SIZE - 4, 4);
            REQUIRE_OK(gpu_buffer_copy_from_host(end, "last", 4));
            require_contents(end, "last");
        }
    }
    gpu_context_close(context);
}

/// Together the copies are longer than a segment.
START_TEST(finished_copies_reuse_their_staging) {
    enum { SIZE = 100 << 10, ROUNDS = 50 };
    static unsigned char bytes[SIZE];
    forced.fake_memory_types = _i;
    gpu_context *context = open_vulkan();
    gpu_buffer *buffer = make_bytes(context, SIZE);
    long allocations = 0;
    for (int round = 0; round < ROUNDS; round++) {
        fill_randomly(bytes, SIZE, (uint64_t)round);
        REQUIRE_OK(gpu_buffer_copy_from_host(buffer, bytes, SIZE));
        require_contents(buffer, bytes);
        if (round == 0) allocations = observed.live_allocations;
    }
    ck_assert_int_eq(observed.live_allocations, allocations);
    gpu_context_close(context);
}

START_TEST(pinned_memory_needs_no_staging) {
    const size_t size = 5 * MIB;
    gpu_context *context = open_vulkan();
    gpu_buffer *buffer = make_bytes(context, size);
    void *pinned;
    REQUIRE_OK(gpu_pinned_alloc(context, 2 * size + 1, &pinned));
    unsigned char *from = pinned, *to = from + size + 1;
    long allocations = observed.live_allocations;
    fill_randomly(from, size, 4);
    REQUIRE_OK(gpu_buffer_copy_from_host_async(buffer, from, size, NULL));
    REQUIRE_OK(gpu_buffer_copy_to_host_async(buffer, to, size, NULL));
    REQUIRE_OK(gpu_context_synchronize(context));
    ck_assert(memcmp(from, to, size) == 0);
    ck_assert_int_eq(observed.live_allocations, allocations);
    gpu_pinned_free(context, pinned);
    gpu_context_close(context);
}

START_TEST(five_gibibytes_work_or_name_the_limit) {
    const size_t size = (size_t)5 << 30, edges[] = {(size_t)1 << 31, (size_t)1 << 32};
    gpu_context *context = open_vulkan();
    gpu_buffer *buffer;
    if (gpu_device_get_properties(gpu_context_device(context))->max_buffer_size < size) {
        REQUIRE_ERROR(gpu_buffer_alloc(context, GPU_BYTES, size, &buffer), GPU_ERROR_OUT_OF_MEMORY, "max_buffer_size");
    } else {
        buffer = make_bytes(context, size);
        REQUIRE_OK(gpu_buffer_zero(buffer));
        for (size_t i = 0; i < COUNT_OF(edges); i++)
            REQUIRE_OK(gpu_buffer_copy_from_host(view_of(buffer, edges[i] - 2, 4), i ? "high" : "deep", 4));
        require_contents(view_of(buffer, edges[0] - 3, 6), "\0deep\0");
        require_contents(view_of(buffer, edges[1] - 3, 6), "\0high\0");
        require_contents(view_of(buffer, 0, 2), "\0");
    }
    gpu_context_close(context);
}

START_TEST(only_allocated_memory_can_be_adopted) {
    gpu_context *context = open_vulkan();
    gpu_buffer *own = make_words(context, 64), *adopted;
    gpu_ptr start = gpu_buffer_ptr(own);
    REQUIRE_OK(gpu_buffer_adopt(context, start, GPU_BYTES, 256, &adopted));
    REQUIRE_ERROR(gpu_buffer_adopt(context, start, GPU_BYTES, 257, &adopted), GPU_ERROR_INVALID_VALUE,
                  "not all allocated");
    ck_assert_uint_eq(gpu_buffer_ptr(make_words(context, 64)).address, start.address + 256);
    REQUIRE_ERROR(gpu_buffer_adopt(context, start, GPU_BYTES, 257, &adopted), GPU_ERROR_INVALID_VALUE, "one buffer");
    REQUIRE_ERROR(gpu_buffer_adopt(context, (gpu_ptr){256}, GPU_BYTES, 1, &adopted), GPU_ERROR_INVALID_VALUE,
                  "not in a buffer of this context");
    gpu_context_close(context);
}

void add_tests(TCase *tests) {
    use_vulkan(tests);
    tcase_add_test(tests, ten_thousand_buffers_share_a_few_allocations);
    tcase_add_test(tests, live_buffers_never_overlap_and_freed_memory_goes_back);
    tcase_add_test(tests, buffer_can_be_freed_under_queued_work);
    tcase_add_test(tests, copies_and_fills_work_at_any_alignment);
    tcase_add_test(tests, staging_is_cached_even_where_that_is_not_coherent);
    tcase_add_loop_test(tests, only_an_integrated_gpu_goes_on_in_other_heaps, 0, 2);
    tcase_add_loop_test(tests, finished_copies_reuse_their_staging, 0, 2);
    tcase_add_test(tests, pinned_memory_needs_no_staging);
    tcase_add_test(tests, five_gibibytes_work_or_name_the_limit);
    tcase_add_test(tests, only_allocated_memory_can_be_adopted);
}
