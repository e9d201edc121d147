// The drain: text, failures, and the memory behind them.
#include "host/services.h"
#include "test/host/rig.h"

#define SPEAK(module, tag, count) REQUIRE_OK(gpu_module_launch(module, "speak", ONE_THREAD, GPU_ARGS(tag, count)))
#define STOP(module, kind, status) \
    REQUIRE_OK(gpu_module_launch(module, "stop", ONE_THREAD, GPU_ARGS((int)(kind), status)))

static void require_lines(int tag, int count) {
    struct text expected = {0}, *printed = &rig.printed[GPU_STDOUT];
    for (int i = 0; i < count; i++) text_printf(&expected, "%d line %d\n", tag, i);
    ck_assert(printed->length == expected.length && memcmp(printed->data, expected.data, expected.length) == 0);
    printed->length = 0;
    text_free(&expected);
}

START_TEST(services_are_allocated_for_the_modules_that_use_them) {
    gpu_context_desc desc = use_vendor(_i);
    desc.print_buffer_size = desc.heap_size = 0;
    const char *target = _i == ON_HIP ? "gfx942" : "sm_80";
    gpu_context *context;
    gpu_module *module;
    REQUIRE_OK(gpu_context_open(&desc, &context));
    REQUIRE_OK(gpu_module_load(context, make_image(target, "7.3", ""), NULL, &module));
    ck_assert_int_eq(mock.device_bytes, 0);
    gpu_image only_fails = make_image(
        target, "7.3",
        "//cgpu kernel \"a\" arguments=0 shared=0 private=0 block=0,0,0 max_threads=0 features=0 services=4\n"
        "//cgpu global \"__cgpu_link\" size=16 offset=0\n");
    REQUIRE_OK(gpu_module_load(context, only_fails, NULL, &module));
    ck_assert_int_eq(mock.device_bytes, sizeof(struct wire_control));
    REQUIRE_OK(gpu_module_load(context, sample_image(_i), NULL, &module));
    ck_assert_int_eq(mock.device_bytes, sizeof(struct wire_control) + (64 << 20));
    gpu_context_close(context);
    ck_assert(mock.device_bytes == 0 && mock.objects == 0);
}

START_TEST(overflow_is_counted_and_the_buffer_grows) {
    gpu_context_desc desc = use_vendor(_i);
    desc.print_buffer_size = 10000 * 24 + 16;
    struct session s = open_sample(_i, desc);
    SPEAK(s.module, 1, 100000);
    REQUIRE_OK(gpu_context_synchronize(s.context));
    require_lines(1, 10000);
    ck_assert_str_eq(rig.printed[GPU_STDERR].data,
                     "cgpu: 90000 printf calls were dropped: GPU_LIMIT_PRINT_BUFFER_SIZE is 240016 bytes\n");
    REQUIRE_ERROR(gpu_context_set_limit(s.context, GPU_LIMIT_PRINT_BUFFER_SIZE, SIZE_MAX), GPU_ERROR_INVALID_VALUE,
                  "2147483648");
    REQUIRE_OK(gpu_context_set_limit(s.context, GPU_LIMIT_PRINT_BUFFER_SIZE, 100000 * 24));
    SPEAK(s.module, 2, 100000);
    REQUIRE_OK(gpu_context_synchronize(s.context));
    require_lines(2, 100000);
    gpu_context_usage usage;
    REQUIRE_OK(gpu_context_get_usage(s.context, &usage));
    ck_assert_uint_eq(usage.prints_dropped, 90000);
    gpu_context_close(s.context);
}

static void say_one_long_text(const struct mock_launch *launch) {
    enum { SIZE = 5 << 20, WORDS = 2 + SIZE / 8 };
    run_sample_kernel(launch);
    struct wire_control *control = (struct wire_control *)launch->link.control;
    uint64_t *record = (uint64_t *)control->print_records + control->print_cursor;
    record[0] = WORDS | (uint64_t)WIRE_RAW_STDERR << 32;
    record[1] = SIZE;
    memset(record + 2, '\n', SIZE);
    control->print_cursor += WORDS;
    run_sample_kernel(launch);
}

START_TEST(a_record_may_be_larger_than_the_window) {
    gpu_context_desc desc = use_vendor(ON_CUDA);
    desc.print_buffer_size = 6 << 20;
    struct session s = open_sample(ON_CUDA, desc);
    mock.run = say_one_long_text;
    SPEAK(s.module, 1, 1);
    gpu_context_close(s.context);
    ck_assert_str_eq(rig.printed[GPU_STDOUT].data, "1 line 0\n1 line 0\n");
    ck_assert_uint_eq(strspn(rig.printed[GPU_STDERR].data, "\n"), 5 << 20);
}

START_TEST(each_module_keeps_its_own_formats_and_names) {
    struct session s = open_sample(_i, use_vendor(_i));
    char lines[4096];
    memcpy(lines, sample_lines, strlen(sample_lines) + 1);
    strstr(lines, "%u line")[strlen("%u ")] = 'L';
    gpu_module *second;
    REQUIRE_OK(gpu_module_load(s.context, make_image(_i == ON_HIP ? "gfx942" : "sm_80", "7.3", lines), NULL, &second));
    SPEAK(s.module, 1, 1);
    SPEAK(second, 2, 1);
    SPEAK(s.module, 3, 1);
    STOP(second, GPU_FAILURE_PANIC, 0);
    gpu_module_unload(second);
    ck_assert_str_eq(rig.printed[GPU_STDOUT].data, "1 line 0\n2 Line 0\n3 line 0\n");
    REQUIRE_ERROR(gpu_context_synchronize(s.context), GPU_ERROR_ASSERT, "kernel stop");
    gpu_context_close(s.context);
}

START_TEST(a_failure_is_reported_once) {
    struct session s = open_sample(_i, use_vendor(_i));
    ck_assert_int_eq(gpu_context_failure(s.context).kind, GPU_FAILURE_NONE);
    STOP(s.module, GPU_FAILURE_BOUNDS, 40);
    STOP(s.module, GPU_FAILURE_ASSERT, 0);
    REQUIRE_ERROR(gpu_context_synchronize(s.context), GPU_ERROR_ASSERT, "a.c:12: out of bounds");
    ck_assert_str_eq(rig.printed[GPU_STDERR].data, "c:/a.c:12: out of bounds: index 40, length 9: x < 9 [kernel stop, "
                                                   "block (1, 2, 3), thread (4, 5, 6); first of 2 threads]\n");
    REQUIRE_OK(gpu_context_synchronize(s.context));
    gpu_failure failure = gpu_context_failure(s.context);
    ck_assert(failure.kind == GPU_FAILURE_BOUNDS && failure.line == 12 && failure.index == 40 && failure.length == 9);
    ck_assert(failure.thread_count == 2 && failure.block.z == 3 && failure.thread.y == 5);
    ck_assert_str_eq(failure.file, "c:/a.c");
    STOP(s.module, GPU_FAILURE_STACK_OVERFLOW, 0);
    REQUIRE_ERROR(gpu_context_synchronize(s.context), GPU_ERROR_ASSERT, "GPU_LIMIT_STACK_SIZE is 4096 bytes");
    gpu_context_close(s.context);
}

START_TEST(an_exit_gives_way_to_a_failed_check) {
    struct session s = open_sample(ON_CUDA, use_vendor(ON_CUDA));
    STOP(s.module, GPU_FAILURE_EXIT, 0);
    REQUIRE_OK(gpu_context_synchronize(s.context));
    STOP(s.module, GPU_FAILURE_EXIT, -3);
    REQUIRE_ERROR(gpu_context_synchronize(s.context), GPU_ERROR_EXIT, "status -3");
    ck_assert_int_eq(gpu_context_failure(s.context).exit_status, -3);
    STOP(s.module, GPU_FAILURE_EXIT, 1);
    REQUIRE_OK(gpu_context_set_limit(s.context, GPU_LIMIT_STACK_SIZE, 100));
    STOP(s.module, GPU_FAILURE_ASSERT, 0);
    REQUIRE_ERROR(gpu_context_synchronize(s.context), GPU_ERROR_ASSERT, "assertion failed: x < 9");
    gpu_context_close(s.context);
}

/// Or compute-sanitizer would report realloc's copies.
START_TEST(no_byte_of_a_heap_on_cuda_is_unwritten) {
    static const char zeros[1 << 16];
    struct session s = open_sample(ON_CUDA, use_vendor(ON_CUDA));
    const struct allocation *heap = &s.context->state->services->heap;
    ck_assert(heap->size == sizeof zeros && memcmp((void *)heap->address, zeros, sizeof zeros) == 0);
    gpu_context_close(s.context);
}

START_TEST(the_heap_changes_size_only_while_empty) {
    struct session s = open_sample(_i, use_vendor(_i));
    gpu_context_usage usage;
    REQUIRE_OK(gpu_context_get_usage(s.context, &usage));
    ck_assert(usage.heap_used == 0 && usage.heap_failures == 0);
    ck_assert_uint_eq(usage.memory_free, MOCK_MEMORY_SIZE - (uint64_t)mock.device_bytes);
    REQUIRE_OK(gpu_module_launch(s.module, "allocate", ONE_THREAD, GPU_ARGS(3)));
    REQUIRE_ERROR(gpu_context_set_limit(s.context, GPU_LIMIT_HEAP_SIZE, 1 << 20), GPU_ERROR_INVALID_VALUE,
                  "3072 bytes are in use");
    REQUIRE_OK(gpu_module_launch(s.module, "allocate", ONE_THREAD, GPU_ARGS(0)));
    REQUIRE_ERROR(gpu_context_set_limit(s.context, GPU_LIMIT_HEAP_SIZE, MOCK_MEMORY_SIZE), GPU_ERROR_OUT_OF_MEMORY,
                  "GPU_LIMIT_HEAP_SIZE");
    size_t size;
    REQUIRE_OK(gpu_context_get_limit(s.context, GPU_LIMIT_HEAP_SIZE, &size));
    ck_assert_uint_eq(size, 1 << 16);
    REQUIRE_OK(gpu_context_set_limit(s.context, GPU_LIMIT_HEAP_SIZE, 1 << 20));
    REQUIRE_OK(gpu_module_launch(s.module, "allocate", ONE_THREAD, GPU_ARGS(500)));
    REQUIRE_OK(gpu_context_get_usage(s.context, &usage));
    ck_assert_uint_eq(usage.heap_used, 500 * 1024);
    gpu_context_close(s.context);
}

START_TEST(a_scribbling_kernel_cannot_harm_the_host) {
    struct session s = open_sample(ON_CUDA, use_vendor(ON_CUDA));
    for (uint64_t seed = 0; seed < 200; seed++) {
        REQUIRE_OK(gpu_module_launch(s.module, "scribble", ONE_THREAD, GPU_ARGS(seed)));
        rig.printed[GPU_STDERR].length = 0;
        REQUIRE_ERROR(gpu_context_synchronize(s.context), GPU_ERROR_ASSERT, "wrote over the failure record");
        static const char note[] = "wrote over the print buffer";
        ck_assert(memmem(rig.printed[GPU_STDERR].data, rig.printed[GPU_STDERR].length, note, strlen(note)));
        gpu_context_usage usage;
        REQUIRE_OK(gpu_context_get_usage(s.context, &usage));
        ck_assert_uint_le(usage.heap_used, 1 << 16);
    }
    rig.printed[GPU_STDOUT].length = 0;
    SPEAK(s.module, 5, 3);
    REQUIRE_OK(gpu_context_synchronize(s.context));
    require_lines(5, 3);
    gpu_context_close(s.context);
}

static unsigned callbacks;

static void call_back_in(void *user_data, gpu_output output, const char *text, size_t length) {
    (void)output, (void)text, (void)length;
    struct session *s = user_data;
    REQUIRE_ERROR(gpu_context_synchronize(s->context), GPU_ERROR_INVALID_VALUE, "callback");
    REQUIRE_ERROR(gpu_module_launch(s->module, "speak", ONE_THREAD, GPU_ARGS(1, 1)), GPU_ERROR_INVALID_VALUE,
                  "callback");
    gpu_module_unload(s->module);
    gpu_context_close(s->context);
    callbacks++;
}

START_TEST(a_callback_that_calls_back_is_refused_and_does_not_hang) {
    struct session s;
    gpu_context_desc desc = use_vendor(ON_CUDA);
    desc.print = call_back_in;
    desc.print_user_data = &s;
    s = open_sample(ON_CUDA, desc);
    SPEAK(s.module, 1, 1);
    REQUIRE_OK(gpu_context_synchronize(s.context));
    ck_assert_uint_eq(callbacks, 1);
    gpu_context_close(s.context);
}

void add_output_tests(TCase *tests) {
    add_vendor_test(tests, services_are_allocated_for_the_modules_that_use_them);
    add_vendor_test(tests, overflow_is_counted_and_the_buffer_grows);
    tcase_add_test(tests, a_record_may_be_larger_than_the_window);
    add_vendor_test(tests, each_module_keeps_its_own_formats_and_names);
    add_vendor_test(tests, a_failure_is_reported_once);
    tcase_add_test(tests, an_exit_gives_way_to_a_failed_check);
    tcase_add_test(tests, no_byte_of_a_heap_on_cuda_is_unwritten);
    add_vendor_test(tests, the_heap_changes_size_only_while_empty);
    tcase_add_test(tests, a_scribbling_kernel_cannot_harm_the_host);
    tcase_add_test(tests, a_callback_that_calls_back_is_refused_and_does_not_hang);
}
