// --checked reports each access outside a live object, and no other.
#include "accesses.gpu.h"
#include "test/device/rig.h"
#include "unchecked.gpu.h"

#include <gpu/interop.h>
#include <signal.h>
#include <stdio.h>

enum { LENGTH = 40, SIZE = LENGTH * sizeof(int32_t), VALUE = 7 };

static int32_t first_of(const gpu_buffer *buffer) { return *(int32_t *)download(buffer); }

static gpu_buffer *pointer_to(gpu_ptr ptr) { return upload(&ptr, sizeof ptr); }

static void expect_kind(gpu_failure failure, gpu_failure_kind kind, uint32_t line) {
    EXPECT_FAILURE(failure, kind, "accesses.c", line);
}

static void expect_access(gpu_failure failure, uint32_t line, const char *access, const char *position,
                          const char *object, uint64_t size) {
    char wanted[sizeof failure.message];
    snprintf(wanted, sizeof wanted, "%s at %#" PRIx64 " %s %s of %" PRIu64 " bytes", access, failure.index, position,
             object, size);
    ck_assert_msg(failure.kind == GPU_FAILURE_INVALID_ACCESS && failure.line == line && failure.length == size &&
                      strstr(failure.message, wanted),
                  "%s: wanted line %u and \"%s\", and got line %u and \"%s\"", failure.kernel, line, wanted,
                  failure.line, failure.message);
    EXPECT_TEXT(failure.file, "accesses.c");
}

static void each_kind_of_object_has_its_exact_bounds(void) {
    enum argument { NONE, BUFFER, STORED };
    static const struct {
        const char *kernel, *object;
        uint32_t line;
        enum argument argument;
        bool may_touch; ///< The pointer has no known origin, and may also be the end of the variable before.
    } cases[] = {
        {"in_parameter", "a buffer", 110, BUFFER, false},
        {"in_passed_parameter", "a buffer", 100, BUFFER, false},
        {"in_slice", "a buffer", 110, BUFFER, false},
        {"in_stored", "a buffer", 110, STORED, false},
        {"in_atomic", "a buffer", 120, BUFFER, false},
        {"in_global", "the global 'exported'", 100, NONE, true},
        {"in_static", "the global 'hidden'", 100, NONE, true},
        {"in_shared", "the shared variable 'tile'", 100, NONE, true},
        {"in_known_shared", "the shared variable 'tile'", 110, NONE, !OPTIMIZED},
        {"in_dynamic", "the dynamic shared memory", 100, NONE, true},
        {"in_known_dynamic", "the dynamic shared memory", 110, NONE, !OPTIMIZED},
        {"in_local", "the local 'cells'", 100, NONE, false},
        {"in_known_local", "the local 'cells'", 110, NONE, false},
        {"in_distant_local", "the local 'cells'", 100, NONE, false},
        {"in_block", "a heap block", 100, NONE, false},
        {"in_resized_block", "a heap block", 100, NONE, false},
    };
    gpu_buffer *cells = zeroed(SIZE), *out = zeroed(4), *stored = pointer_to(gpu_buffer_ptr(cells));
    gpu_launch_config config = shape(1, 1);
    config.dynamic_shared_size = SIZE;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        static const int64_t indexes[] = {LENGTH, 0, LENGTH - 1, -1, -LENGTH - 1, 1000};
        for (size_t j = 0; j < COUNT_OF(indexes); j++) {
            int64_t at = indexes[j];
            const char *kernel = cases[i].kernel;
            if (at == -1 && cases[i].may_touch) continue;
            gpu_buffer *given = cases[i].argument == STORED ? stored : cells;
            const gpu_arg with[] = {GPU_ARG(out), GPU_ARG(given), GPU_ARG(at)}, without[] = {with[0], with[2]};
            const gpu_arg *args = cases[i].argument == NONE ? without : with;
            size_t count = cases[i].argument == NONE ? COUNT_OF(without) : COUNT_OF(with);
            if (at >= 0 && at < LENGTH) {
                REQUIRE_OK(gpu_buffer_zero(out));
                rig_run(kernel, config, args, count);
                ck_assert_msg(first_of(out) == VALUE, "%s gave %d", kernel, first_of(out));
                continue;
            }
            char position[64];
            snprintf(position, sizeof position, "is %" PRId64 " bytes %s", 4 * (at < 0 ? -at : at - LENGTH),
                     at < 0 ? "before" : "past the end of");
            gpu_failure failure = rig_fail(kernel, config, args, count);
            expect_access(failure, cases[i].line, "a write of 4 bytes", position, cases[i].object, SIZE);
            if (cases[i].argument != NONE) ck_assert(failure.index == gpu_buffer_ptr(cells).address + 4 * (uint64_t)at);
        }
    }
    expect_access(FAIL("past_a_constant_index", config, out), 335, "a read of 4 bytes", "is 0 bytes past the end of",
                  "the local 'cells'", 8);
    gpu_buffer *short_cells = zeroed(SIZE - 4);
    RUN("in_vector", config, out, cells, (int64_t)LENGTH - 1);
    expect_access(FAIL("in_vector", config, out, short_cells, (int64_t)LENGTH - 2), 130, "a write of 16 bytes",
                  "runs 4 bytes past the end of", "a buffer", SIZE - 4);
}

static void the_report_names_the_thread_and_comes_before_the_access(void) {
    gpu_buffer *whole = zeroed(2 * (size_t)SIZE), *cells = zeroed(SIZE);
    gpu_failure failure = FAIL("overrun_in_one_thread", shape(4, 16), cells);
    ck_assert(failure.thread_count == 1 && failure.block.x == 2 && failure.thread.x == 8);
    char report[256];
    snprintf(report, sizeof report,
             "accesses.c:400: invalid access: a write of 4 bytes at %#" PRIx64 " is 0 bytes past the end of a buffer "
             "of 160 bytes [kernel overrun_in_one_thread, block (2, 0, 0), thread (8, 0, 0)]\n",
             gpu_buffer_ptr(cells).address + SIZE);
    EXPECT_TEXT(take_output(GPU_STDERR), report);
    int64_t distance = (int64_t)(gpu_buffer_ptr(whole).address + SIZE - gpu_buffer_ptr(cells).address) / 4;
    FAIL("in_parameter", shape(1, 1), zeroed(4), cells, distance);
    ck_assert_mem_eq(download(whole), scratch(2 * (size_t)SIZE), 2 * (size_t)SIZE);
}

static void library_calls_are_checked_under_the_callers_line(void) {
    enum { CALLS = 12, TEXT_SIZE = 21 };
    char *letters = memset(scratch(100), 'a', 100);
    gpu_buffer *out = zeroed(8), *text = zeroed(TEXT_SIZE), *roomy = upload(letters, 100);
    for (int32_t call = 0; call < CALLS; call++) {
        REQUIRE_OK(gpu_buffer_copy_from_host(text, letters, TEXT_SIZE));
        RUN("call_library", shape(1, 1), out, text, roomy, call, (size_t)TEXT_SIZE);
        REQUIRE_OK(gpu_buffer_copy_from_host(text, letters, TEXT_SIZE));
        gpu_failure failure = FAIL("call_library", shape(1, 1), out, text, roomy, call, (size_t)TEXT_SIZE + 1);
        EXPECT_FAILURE(failure, GPU_FAILURE_INVALID_ACCESS, "accesses.c", 200 + (uint32_t)call);
        EXPECT_TEXT(failure.message, "past the end of a buffer of 21 bytes");
    }
}

static void an_object_that_has_ended_is_reported(void) {
    gpu_buffer *out = zeroed(4);
    static const size_t counts[] = {3, LENGTH, 4096, 10000}; // The last two fill a page, and several.
    for (size_t i = 0; i < 2 * COUNT_OF(counts); i++) {
        char position[64];
        snprintf(position, sizeof position, "is %zu bytes into", 4 * counts[i / 2] - 4);
        expect_access(FAIL("after_free", shape(1, 1), out, counts[i / 2], (int32_t)(i % 2)), 300, "a write of 4 bytes",
                      position, "a freed heap block", 4 * counts[i / 2]);
    }
    expect_access(FAIL("after_free_by_another", shape(1, 2), out), 310, "a read of 4 bytes", "is 4 bytes into",
                  "a freed heap block", SIZE);
    expect_kind(FAIL("after_return", shape(1, 1), out), GPU_FAILURE_INVALID_ACCESS, 320);
#if OPTIMIZED
    expect_access(FAIL("after_scope", shape(1, 1), out), 330, "a read of 4 bytes", "is 4 bytes into",
                  "the local 'inner'", 8);
    gpu_failure late = gpu_context_failure(rig.context);
    EXPECT_TEXT(late.message, "whose scope has ended");
#endif
}

static void a_buffer_lives_until_its_last_view_and_its_queued_work_end(void) {
    gpu_buffer *out = zeroed(4), *cells = zeroed(SIZE), *stored = pointer_to(gpu_buffer_ptr(cells)), *view;
    REQUIRE_OK(gpu_buffer_view(cells, 0, 4, &view));
    gpu_buffer_free(cells);
    REQUIRE_OK(gpu_module_launch(rig.module, "in_stored", shape(1, 1), GPU_ARGS(out, stored, (int64_t)LENGTH - 1)));
    gpu_buffer_free(view);
    REQUIRE_OK(gpu_context_synchronize(rig.context));
    ck_assert_int_eq(first_of(out), VALUE);
    expect_access(FAIL("in_stored", shape(1, 1), out, stored, (int64_t)2), 110, "a write of 4 bytes", "is 8 bytes into",
                  "a freed buffer", SIZE);
}

static void the_pool_and_graphs_keep_the_table_current(void) {
    gpu_stream *stream;
    gpu_graph *graph;
    gpu_buffer *out = zeroed(4), *cells;
    REQUIRE_OK(gpu_stream_create(rig.context, &stream));
    REQUIRE_OK(gpu_buffer_alloc_async(rig.context, GPU_BYTES, SIZE, stream, &cells));
    gpu_buffer *stored = pointer_to(gpu_buffer_ptr(cells));
    gpu_launch_config config = shape(1, 1);
    config.stream = stream;
    REQUIRE_OK(gpu_graph_begin(stream));
    REQUIRE_OK(gpu_module_launch(rig.module, "in_stored", config, GPU_ARGS(out, stored, (int64_t)LENGTH - 1)));
    REQUIRE_OK(gpu_graph_end(stream, &graph));
    REQUIRE_OK(gpu_graph_replay(graph, stream));
    gpu_buffer_free_async(cells, stream);
    REQUIRE_OK(gpu_stream_synchronize(stream));
    ck_assert_int_eq(first_of(out), VALUE);
    REQUIRE_OK(gpu_graph_replay(graph, stream));
    ck_assert_int_eq(gpu_stream_synchronize(stream), GPU_ERROR_ASSERT);
    expect_access(gpu_context_failure(rig.context), 110, "a write of 4 bytes", "is 156 bytes into", "a freed buffer",
                  SIZE);
    gpu_graph_destroy(graph);
}

static void a_wild_pointer_is_reported(void) {
    gpu_buffer *out = zeroed(4);
    static const uint64_t addresses[] = {4096, 0x12345678000, UINT64_C(1) << 56 | 1 << 20, UINT64_C(1) << 57 | 1 << 20,
                                         UINT64_MAX - 3};
    for (size_t i = 0; i < COUNT_OF(addresses); i++) {
        gpu_failure failure = FAIL("read_address", shape(1, 1), out, addresses[i]);
        EXPECT_FAILURE(failure, GPU_FAILURE_INVALID_ACCESS, "accesses.c", 340);
        ck_assert(failure.index == addresses[i]);
    }
    expect_kind(FAIL("read_address", shape(1, 1), out, UINT64_C(0)), GPU_FAILURE_NULL_POINTER, 340);
    expect_kind(FAIL("in_parameter", shape(1, 1), out, (gpu_ptr){0}, INT64_C(5000)), GPU_FAILURE_NULL_POINTER, 110);
    // Enough buffers for the table to grow.
    for (int32_t i = 0; i < 600; i++) {
        gpu_buffer *added = upload(&i, sizeof i);
        if (i % 97) continue;
        RUN("read_address", shape(1, 1), out, gpu_buffer_ptr(added).address);
        ck_assert_int_eq(first_of(out), i);
    }
}

static void sound_pointers_are_not_reported(void) {
    enum { RESULTS = 30 };
    int32_t numbers[LENGTH];
    for (int32_t i = 0; i < LENGTH; i++) numbers[i] = i;
    gpu_buffer *cells = upload(numbers, SIZE), *out = zeroed(RESULTS * sizeof(int32_t));
    RUN("use_soundly", shape(1, 1), out, cells, (gpu_ptr){gpu_buffer_ptr(cells).address + SIZE});
    const int32_t *sums = download(out);
    for (int i = 0; i < RESULTS; i++) EXPECT_EQUAL(sums[i], LENGTH * (LENGTH - 1) / 2, "result %d", i);
}

static void pointers_from_other_modules_work(void) {
    gpu_buffer *out = zeroed(4), *addresses = zeroed(2 * sizeof(gpu_ptr));
    const gpu_image images[] = {accesses_image(), unchecked_image()};
    for (size_t i = 0; i < COUNT_OF(images); i++) {
        gpu_module *other;
        REQUIRE_OK(gpu_module_load(rig.context, images[i], NULL, &other));
        REQUIRE_OK(
            gpu_module_launch(other, i ? "give_own_addresses" : "give_addresses", shape(1, 1), GPU_ARGS(addresses)));
        const gpu_ptr *given = download(addresses);
        for (int j = 0; j < 2; j++) {
            RUN("in_parameter", shape(1, 1), out, given[j], (int64_t)LENGTH - 1);
            ck_assert_uint_eq(FAIL("in_parameter", shape(1, 1), out, given[j], (int64_t)LENGTH).length, SIZE);
        }
        gpu_module_unload(other);
        FAIL("in_parameter", shape(1, 1), out, given[0], (int64_t)0);
    }
}

static void adopted_memory_works(int device) {
    gpu_context *owner = rig.device->backend == GPU_BACKEND_VULKAN ? rig.context : open_device(device, NULL);
    gpu_buffer *theirs, *adopted, *out = zeroed(4);
    REQUIRE_OK(gpu_buffer_alloc(owner, GPU_BYTES, SIZE, &theirs));
    gpu_buffer *stored = pointer_to(gpu_buffer_ptr(theirs));
    REQUIRE_OK(gpu_buffer_adopt(rig.context, gpu_buffer_ptr(theirs), GPU_BYTES, SIZE, &adopted));
    RUN("in_parameter", shape(1, 1), out, adopted, (int64_t)0);
    RUN("in_stored", shape(1, 1), out, stored, (int64_t)LENGTH - 1);
    ck_assert_int_eq(first_of(theirs), VALUE);
    expect_access(FAIL("in_stored", shape(1, 1), out, stored, (int64_t)LENGTH), 110, "a write of 4 bytes",
                  "is 0 bytes past the end of", "a buffer", SIZE);
    gpu_buffer_free(adopted);
    if (owner != rig.context) gpu_context_close(owner);
}

static void slips_are_reported_or_behave_plainly(void) {
    gpu_buffer *out = zeroed(3 * sizeof(int32_t));
    RUN("use_unset", shape(1, 1), out, -1, 1.0f);
    const int32_t *results = download(out);
    ck_assert(results[0] == 0 && results[2] == VALUE);
    RUN("loop_without_progress", shape(1, 1), out, 0u);
#if OPTIMIZED
    gpu_failure failure = FAIL("loop_without_progress", shape(1, 1), out, 1u);
    EXPECT_FAILURE(failure, GPU_FAILURE_PANIC, "accesses.c", 510);
    failure = FAIL("loop_without_exit", shape(1, 1), out);
    EXPECT_FAILURE(failure, GPU_FAILURE_PANIC, "accesses.c", 500);
    ck_assert_str_eq(failure.message, "this loop cannot end");
#endif
}

// Opening a GPU takes seconds, so each test does several of those.

START_TEST(mistakes_are_reported) {
    rig_start(_i, accesses_image());
    each_kind_of_object_has_its_exact_bounds();
    the_report_names_the_thread_and_comes_before_the_access();
    library_calls_are_checked_under_the_callers_line();
    an_object_that_has_ended_is_reported();
    a_buffer_lives_until_its_last_view_and_its_queued_work_end();
    a_wild_pointer_is_reported();
    the_pool_and_graphs_keep_the_table_current();
}

START_TEST(the_rest_runs) {
    rig_start(_i, accesses_image());
    sound_pointers_are_not_reported();
    pointers_from_other_modules_work();
    adopted_memory_works(_i);
    slips_are_reported_or_behave_plainly();
}

START_TEST(the_twin_installs_no_signal_handler) {
    struct sigaction before, after;
    ck_assert_int_eq(sigaction(SIGSEGV, NULL, &before), 0);
    rig_start(_i, accesses_image());
    RUN("in_static", shape(1, 1), zeroed(4), INT64_C(0));
    ck_assert_int_eq(sigaction(SIGSEGV, NULL, &after), 0);
    ck_assert(before.sa_handler == after.sa_handler);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, rig_stop);
    add_device_test(tests, mistakes_are_reported);
    add_device_test(tests, the_rest_runs);
    add_backend_test(tests, the_twin_installs_no_signal_handler, GPU_BACKEND_CPU);
}
