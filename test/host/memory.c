// What freeing, the pool, staging and flushing ask of the vendors' drivers.
#include "test/host/rig.h"

#include <stdlib.h>

enum { MIB = 1 << 20 };

static gpu_context *open_bare(int vendor) {
    gpu_context *context;
    gpu_context_desc desc = use_vendor(vendor);
    REQUIRE_OK(gpu_context_open(&desc, &context));
    return context;
}

static gpu_buffer *take(gpu_context *context, size_t size, gpu_stream *stream) {
    gpu_buffer *buffer;
    REQUIRE_OK(gpu_buffer_alloc_async(context, GPU_BYTES, size, stream, &buffer));
    return buffer;
}

/// Gives the address that it had.
static uint64_t take_and_put(gpu_context *context, size_t size, gpu_stream *stream) {
    gpu_buffer *buffer = take(context, size, stream);
    uint64_t address = gpu_buffer_ptr(buffer).address;
    gpu_buffer_free_async(buffer, stream);
    return address;
}

START_TEST(freeing_never_waits_and_the_backlog_is_bounded) {
    gpu_context *context = open_bare(_i);
    gpu_buffer *buffer;
    REQUIRE_OK(gpu_buffer_alloc(context, GPU_BYTES, MIB, &buffer));
    long calls = mock.calls;
    gpu_buffer_free(buffer);
    ck_assert(mock.calls == calls && mock.device_bytes == MIB);
    REQUIRE_OK(gpu_context_synchronize(context));
    ck_assert_int_eq(mock.device_bytes, 0);
    for (int i = 0; i < 3000; i++) {
        REQUIRE_OK(gpu_buffer_alloc(context, GPU_BYTES, i < 6 ? 200 * MIB : 1, &buffer));
        gpu_buffer_free(buffer);
        if (mock.device_bytes > 400 * MIB || mock.objects > 1100) ck_abort_msg("too much is held in round %d", i);
    }
    gpu_context_close(context);
    ck_assert_int_eq(mock.objects, 0);
}

START_TEST(a_stream_reuses_its_memory_without_the_driver) {
    gpu_context *context = open_bare(_i);
    gpu_stream *stream;
    REQUIRE_OK(gpu_stream_create(context, &stream));
    uint64_t address = take_and_put(context, MIB, stream);
    REQUIRE_OK(gpu_context_synchronize(context));
    long calls = mock.calls;
    for (size_t size = MIB - MIB / 16 + 1; size <= MIB; size += 1000)
        ck_assert(take_and_put(context, size, stream) == address);
    ck_assert_int_eq(mock.calls, calls);
    for (size_t size = 1; size < 8 * MIB; size += size / 7 + 1) {
        REQUIRE_OK(gpu_context_trim(context));
        take_and_put(context, size, NULL);
        ck_assert((size_t)mock.device_bytes >= size && (size_t)mock.device_bytes <= 256 + size + size / 8);
    }
    gpu_context_close(context);
    ck_assert_int_eq(mock.objects, 0);
}

START_TEST(another_stream_gets_memory_only_after_a_fence) {
    gpu_context *context = open_bare(_i);
    gpu_stream *producer, *consumer;
    REQUIRE_OK(gpu_stream_create(context, &producer));
    REQUIRE_OK(gpu_stream_create(context, &consumer));
    mock.events_pending = true;
    for (int i = 0; i < 20; i++) gpu_buffer_free_async(take(context, MIB, producer), consumer);
    ck_assert(mock.device_bytes == 4 * MIB && mock.stream_waits == 16);
    mock.events_pending = false;
    take(context, MIB, producer);
    mock.events_pending = true;
    gpu_stream_destroy(consumer);
    for (int i = 0; i < 3; i++) take(context, MIB, producer);
    ck_assert(mock.device_bytes == 4 * MIB && mock.stream_waits == 16);
    gpu_context_close(context);
    ck_assert_int_eq(mock.objects, 0);
}

START_TEST(the_pool_gives_memory_back_under_pressure) {
    gpu_context *context = open_bare(_i);
    gpu_buffer *plain, *more;
    gpu_module *module;
    mock.memory_size = 8 * MIB;
    take_and_put(context, 6 * MIB, NULL);
    REQUIRE_OK(gpu_buffer_alloc(context, GPU_BYTES, 4 * MIB, &plain));
    gpu_buffer_free(plain);
    take_and_put(context, 7 * MIB, NULL);
    take_and_put(context, 8 * MIB, NULL);
    REQUIRE_OK(gpu_module_load(context, sample_image(_i), NULL, &module));
    long services = mock.device_bytes;
    gpu_buffer *held = take(context, 5 * MIB, NULL);
    REQUIRE_ERROR(gpu_buffer_alloc_async(context, GPU_BYTES, 5 * MIB, NULL, &more), GPU_ERROR_OUT_OF_MEMORY,
                  "the pool cannot grow past the 5242880 bytes in use");
    gpu_buffer_free_async(held, NULL);
    REQUIRE_OK(gpu_context_synchronize(context)); // Less is left than is idle.
    ck_assert_int_eq(mock.device_bytes, services);
    gpu_context_close(context);
}

START_TEST(each_call_of_a_staged_copy_fails_in_turn) {
    enum { SIZE = 9 * MIB + 1 };
    gpu_context *context = open_bare(_i);
    unsigned char *sent = malloc(SIZE), *returned = malloc(SIZE);
    for (size_t i = 0; i < SIZE; i++) sent[i] = (unsigned char)(i ^ i >> 11 ^ i >> 19);
    gpu_buffer *buffer;
    REQUIRE_OK(gpu_buffer_alloc(context, GPU_BYTES, SIZE, &buffer));
    long objects = mock.objects, step = 0;
    REQUIRE_OK(gpu_buffer_copy_from_host(buffer, sent, SIZE));
    ck_assert_msg(mock.objects == objects, "memory that the driver has pinned was staged");
    mock.failure = 999;
    do {
        REQUIRE_OK(gpu_buffer_zero(buffer));
        memset(returned, 0, SIZE);
        mock.failing_call = mock.calls + (step += 3);
        mock.pageable = sent;
        gpu_status status = gpu_buffer_copy_from_host(buffer, sent, SIZE);
        mock.pageable = returned;
        if (status == GPU_SUCCESS) status = gpu_buffer_copy_to_host(buffer, returned, SIZE);
        ck_assert(status == GPU_SUCCESS ? same_bytes(sent, returned, SIZE)
                                        : !!strstr(gpu_error_message(), "error 999"));
    } while (mock.failing_call <= mock.calls);
    ck_assert_int_gt(mock.objects, objects);
    mock.failing_call = 0;
    gpu_context_close(context);
    ck_assert_int_eq(mock.objects, 0);
    free(sent), free(returned);
}

static uint64_t *records, withheld;

/// The second record's last word has not been written yet.
static void speak_slowly(const struct mock_launch *launch) {
    records = (uint64_t *)((struct wire_control *)launch->link.control)->print_records;
    uint64_t before = records[5];
    run_sample_kernel(launch);
    withheld = records[5];
    records[5] = before;
}

START_TEST(a_flush_stops_at_a_record_that_is_being_written) {
    struct session s = open_sample(_i, use_vendor(_i));
    mock.run = speak_slowly;
    for (int round = 0; round < 2; round++) {
        rig.printed[GPU_STDOUT].length = 0;
        REQUIRE_OK(gpu_module_launch(s.module, "speak", ONE_THREAD, GPU_ARGS(1, 3)));
        REQUIRE_OK(gpu_context_flush_output(s.context));
        REQUIRE_OK(gpu_context_flush_output(s.context));
        ck_assert_str_eq(rig.printed[GPU_STDOUT].data, "1 line 0\n");
        records[5] = withheld;
        REQUIRE_OK(gpu_context_synchronize(s.context));
        ck_assert_str_eq(rig.printed[GPU_STDOUT].data, "1 line 0\n1 line 1\n1 line 2\n");
    }
    gpu_context_close(s.context);
}

void add_memory_tests(TCase *tests) {
    add_vendor_test(tests, freeing_never_waits_and_the_backlog_is_bounded);
    add_vendor_test(tests, a_stream_reuses_its_memory_without_the_driver);
    add_vendor_test(tests, another_stream_gets_memory_only_after_a_fence);
    add_vendor_test(tests, the_pool_gives_memory_back_under_pressure);
    add_vendor_test(tests, each_call_of_a_staged_copy_fails_in_turn);
    add_vendor_test(tests, a_flush_stops_at_a_record_that_is_being_written);
}
