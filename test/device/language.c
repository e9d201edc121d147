// C itself in kernels: arguments, pointers, long loops and recursion.
#include "test/device/kernels/language.h"

#include "language.gpu.h"
#include "test/device/rig.h"

START_TEST(arguments_of_every_layout_arrive) {
    rig_start(_i, language_image());
    struct echo sent = {
        -5,        0.1,          65000, {-7, 'p'},    'q', {9, UINT64_MAX - 3}, {.bytes = {1, 2, 3, 4, 5, 6}},
        {1, 2, 3}, {4, 5, 6, 7}, true,  INT64_MIN + 1};
    gpu_buffer *buffer = zeroed(2 * sizeof sent);
    RUN("echo_arguments", shape(1, 2), sent.small, sent.real, sent.medium, GPU_VALUE(sent.padded), sent.after_padding,
        GPU_VALUE(sent.aligned), GPU_VALUE(sent.either), GPU_VALUE(sent.triple), GPU_VALUE(sent.vector), sent.flag,
        sent.large, buffer);
    const struct echo *echoes = download(buffer);
    for (const struct echo *got = echoes; got < echoes + 2; got++) {
        ck_assert(got->small == sent.small && got->real == sent.real && got->medium == sent.medium);
        ck_assert(got->padded.number == -6 && got->padded.letter == 'p' && got->after_padding == 'q');
        ck_assert(got->aligned.first == 9 && got->aligned.second == sent.aligned.second);
        ck_assert_mem_eq(got->either.bytes, sent.either.bytes, sizeof sent.either.bytes);
        ck_assert(got->triple.x == 1 && got->triple.y == 2 && got->triple.z == 3);
        ck_assert(got->vector.x == 4 && got->vector.y == 5 && got->vector.z == 6 && got->vector.w == 7);
        ck_assert(got->flag && got->large == sent.large);
    }
}

START_TEST(casts_unions_and_lists_work_in_every_memory) {
    rig_start(_i, language_image());
    enum { THREADS = 48 };
    gpu_buffer *buffer = zeroed(sizeof(uint32_t[THREADS]));
    RUN("hash_lists", shape(1, THREADS), buffer, zeroed(THREADS * ARENA_SIZE));
    const uint32_t *hashes = download(buffer);
    for (uint32_t i = 0; i < THREADS; i++) EXPECT_EQUAL(hashes[i], hash_a_list(scratch(ARENA_SIZE), i), "%u", i);
}

START_TEST(a_long_loop_takes_every_step) {
    rig_start(_i, language_image());
    enum { STEPS = 1000000 };
    gpu_buffer *buffer = upload(&(uint32_t){1}, 4);
    RUN("loop", shape(1, 1), buffer, STEPS);
    ck_assert_uint_eq(*(uint32_t *)download(buffer), scramble(1, STEPS));
}

static void check_recursion(uint32_t depth) {
    uint32_t data[8 + 3] = {3, 1, 4, 1, 5, 9, 2, 6};
    gpu_buffer *buffer = upload(data, sizeof data);
    RUN("recurse", shape(1, 3), buffer, depth);
    const uint32_t *got = download(buffer);
    for (int i = 8; i < 8 + 3; i++) EXPECT_EQUAL(got[i], descend(depth, data), "depth %u", depth);
}

START_TEST(recursion_has_a_stack_that_can_be_set) {
    rig_start(_i, language_image());
    enum { DEEP = 300 };
    check_recursion(10);
    gpu_failure failure = FAIL("recurse", shape(1, 3), zeroed(sizeof(uint32_t[8 + 3])), DEEP);
    ck_assert_int_eq(failure.kind, GPU_FAILURE_STACK_OVERFLOW);
    EXPECT_TEXT(take_output(GPU_STDERR), "GPU_LIMIT_STACK_SIZE is 4096");
    // NVIDIA's Vulkan driver does not build a kernel with the larger stack.
    size_t stack_size = rig.device->backend == GPU_BACKEND_VULKAN ? 15 << 10 : 64 << 10;
    REQUIRE_OK(gpu_context_set_limit(rig.context, GPU_LIMIT_STACK_SIZE, stack_size));
    check_recursion(DEEP);
    failure = FAIL("recurse", shape(1, 3), zeroed(sizeof(uint32_t[8 + 3])), 100000000);
    ck_assert_int_eq(failure.kind, GPU_FAILURE_STACK_OVERFLOW);
}

START_TEST(lanes_call_different_functions_through_pointers) {
    rig_start(_i, language_image());
    gpu_buffer *buffer = zeroed(sizeof(uint32_t[45]));
    RUN("call_through_pointers", shape(1, 45), buffer);
    const uint32_t *results = download(buffer);
    for (uint32_t i = 0; i < 45; i++) EXPECT_EQUAL(results[i], i % 2 ? i * i : 2 * i, "%u", i);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, rig_stop);
    add_device_test(tests, arguments_of_every_layout_arrive);
    add_device_test(tests, casts_unions_and_lists_work_in_every_memory);
    add_device_test(tests, a_long_loop_takes_every_step);
    add_device_test(tests, recursion_has_a_stack_that_can_be_set);
    add_device_test(tests, lanes_call_different_functions_through_pointers);
}
