// The host API on every device that is present.
#include "test/host/api.h"
#include "api.gpu.h"
#include "heap.gpu.h"
#include "test/host/crowd.h"
#include "test/support/random.h"

#include <gpu/interop.h>
#include <stdlib.h>

static struct text printed[2];
static gpu_context *context;
static gpu_module *module;

static void open_with(int device, gpu_context_desc desc) {
    desc.print = collect_text;
    desc.print_user_data = printed;
    context = open_device(device, &desc);
    REQUIRE_OK(gpu_module_load(context, api_image(), NULL, &module));
}

static void open_plainly(int device) { open_with(device, (gpu_context_desc){0}); }

static gpu_backend backend(void) { return gpu_device_get_properties(gpu_context_device(context))->backend; }

START_TEST(copies_views_and_zeros_match_a_model) {
    enum { SIZE = 3001 };
    unsigned char model[SIZE] = {0}, bytes[SIZE];
    open_plainly(_i);
    gpu_buffer *whole, *part, *other;
    REQUIRE_OK(gpu_buffer_alloc(context, GPU_BYTES, SIZE, &whole));
    ck_assert_uint_eq(gpu_buffer_ptr(whole).address % 256, 0);
    REQUIRE_OK(gpu_buffer_zero(whole));
    uint64_t seed = 3;
    for (int step = 0; step < 150; step++) {
        size_t first = random_below(&seed, SIZE), length = random_below(&seed, SIZE - first + 1);
        REQUIRE_OK(gpu_buffer_view(whole, first, length, &part));
        if (step % 3 == 0) {
            for (size_t i = 0; i < length; i++) model[first + i] = (unsigned char)random_next(&seed);
            REQUIRE_OK(gpu_buffer_copy_from_host(part, model + first, length));
        } else if (step % 9 == 1) {
            memset(model + first, 0, length);
            REQUIRE_OK(gpu_buffer_zero(part));
        } else {
            size_t count = length < first ? length : first;
            memcpy(model + first, model, count);
            REQUIRE_OK(gpu_buffer_copy(part, whole, count));
        }
        gpu_buffer_free(part);
        REQUIRE_OK(gpu_buffer_copy_to_host(whole, bytes, SIZE));
        REQUIRE_BYTES(bytes, model, SIZE);
    }
    REQUIRE_OK(gpu_buffer_view(whole, 8, 16, &part));
    gpu_buffer_free(whole);
    REQUIRE_OK(gpu_buffer_view_as(part, GPU_ELEMENT(double), &other));
    REQUIRE_OK(gpu_buffer_copy_to_host(other, bytes, 2));
    REQUIRE_BYTES(bytes, model + 8, 16);
    gpu_context_close(context);
}

START_TEST(bad_requests_leave_the_context_usable) {
    open_plainly(_i);
    gpu_buffer *floats, *ints, *view, *empty;
    float values[5] = {1, 2, 3, 4, 5};
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, float, 4, &floats));
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, int, 4, &ints));
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, float, 0, &empty));
    REQUIRE_OK(gpu_buffer_zero(empty));
    REQUIRE_ERROR(gpu_buffer_copy_from_host(floats, values, 5), GPU_ERROR_INVALID_VALUE, "5 elements to a buffer of 4");
    REQUIRE_ERROR(gpu_buffer_copy_to_host(floats, values, 5), GPU_ERROR_INVALID_VALUE, "5 elements from a buffer of 4");
    REQUIRE_ERROR(gpu_buffer_copy(floats, ints, 1), GPU_ERROR_INVALID_VALUE, "gpu_buffer_view_as");
    REQUIRE_ERROR(gpu_buffer_copy(floats, floats, 1), GPU_ERROR_INVALID_VALUE, "overlap");
    REQUIRE_ERROR(gpu_buffer_view(floats, 2, SIZE_MAX, &view), GPU_ERROR_INVALID_VALUE, "from element 2");
    REQUIRE_ERROR(gpu_buffer_view_as(floats, GPU_ELEMENT(gpu_double4), &view), GPU_ERROR_INVALID_VALUE, "32-byte");
    REQUIRE_ERROR(GPU_BUFFER_ALLOC(context, float, SIZE_MAX / 2, &view), GPU_ERROR_OUT_OF_MEMORY, "address space");
    REQUIRE_ERROR(GPU_BUFFER_ALLOC(context, char, (size_t)1 << 50, &view), GPU_ERROR_OUT_OF_MEMORY, "1125899906842624");
    REQUIRE_ERROR(add_launch(module, gpu_launch_linear(1, 4096), floats, 1, 4), GPU_ERROR_INVALID_VALUE, "4096");
    gpu_image image = api_image();
    image.size--;
    gpu_module *damaged;
    REQUIRE_ERROR(gpu_module_load(context, image, NULL, &damaged), GPU_ERROR_INVALID_IMAGE, "damaged");
    REQUIRE_OK(stop_launch(module, gpu_launch_linear(256, 64), 130));
    REQUIRE_ERROR(gpu_context_synchronize(context), GPU_ERROR_ASSERT,
                  "[kernel stop, block (2, 0, 0), thread (2, 0, 0)]");

    REQUIRE_OK(gpu_buffer_copy_from_host(floats, values, 4));
    REQUIRE_OK(add_launch(module, ONE_THREAD, empty, 1, 0));
    REQUIRE_OK(add_launch(module, gpu_launch_linear(3, 64), floats, 10, 3));
    REQUIRE_OK(gpu_buffer_copy_to_host(floats, values, 4));
    REQUIRE_BYTES(values, ((float[]){11, 12, 13, 4, 5}), sizeof values);
    gpu_context_close(context);
}

START_TEST(events_order_two_streams) {
    enum { LENGTH = 1 << 16, STEPS = 20 };
    open_with(_i, (gpu_context_desc){.sleep_while_waiting = true});
    gpu_launch_config first = gpu_launch_linear(LENGTH, 256), second = first;
    gpu_event *start, *end;
    gpu_buffer *data, *copy;
    float *pinned;
    REQUIRE_OK(gpu_stream_create(context, &first.stream));
    REQUIRE_OK(gpu_stream_create(context, &second.stream));
    REQUIRE_OK(gpu_event_create(context, &start));
    REQUIRE_OK(gpu_event_create(context, &end));
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, float, LENGTH, &data));
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, float, LENGTH, &copy));
    REQUIRE_OK(gpu_pinned_alloc(context, LENGTH * sizeof *pinned, (void **)&pinned));
    for (int i = 0; i < LENGTH; i++) pinned[i] = (float)i;
    REQUIRE_OK(gpu_event_record(start, first.stream));
    REQUIRE_OK(gpu_buffer_copy_from_host_async(data, pinned, LENGTH, first.stream));
    for (int i = 0; i < STEPS; i++) REQUIRE_OK(add_launch(module, first, data, 1, LENGTH));
    REQUIRE_OK(gpu_event_record(end, first.stream));
    REQUIRE_OK(gpu_stream_wait_event(second.stream, end));
    REQUIRE_OK(gpu_buffer_copy_async(copy, data, LENGTH, second.stream));
    REQUIRE_OK(gpu_buffer_copy_to_host_async(copy, pinned, LENGTH, second.stream));
    REQUIRE_OK(speak_launch(module, (gpu_launch_config){{1, 1, 1}, {1, 1, 1}, 0, second.stream}, 4, 1));
    gpu_buffer_free(data);
    REQUIRE_OK(gpu_stream_synchronize(second.stream));
    ck_assert_str_eq(printed[GPU_STDOUT].data, "4 line 0\n");
    for (int i = 0; i < LENGTH; i++)
        if (pinned[i] != (float)(i + STEPS)) ck_abort_msg("element %d is %g", i, pinned[i]);
    bool reached;
    double seconds;
    REQUIRE_OK(gpu_event_query(end, &reached));
    REQUIRE_OK(gpu_event_elapsed(start, end, &seconds));
    ck_assert(reached && seconds > 0);
    gpu_context_close(context);
}

static uint32_t read_counter(gpu_module *from) {
    gpu_buffer *view;
    uint32_t value;
    REQUIRE_OK(gpu_module_global(from, "counter", &view));
    ck_assert_uint_eq(gpu_buffer_length(view), sizeof value);
    REQUIRE_OK(gpu_buffer_copy_to_host(view, &value, sizeof value));
    gpu_buffer_free(view);
    return value;
}

START_TEST(modules_have_globals_and_functions_have_properties) {
    open_plainly(_i);
    gpu_module *second;
    gpu_function *count_up, *again;
    gpu_buffer *view;
    uint32_t threads;
    REQUIRE_OK(gpu_module_load(context, api_image(), NULL, &second));
    REQUIRE_OK(gpu_module_function(module, "count_up", &count_up));
    REQUIRE_OK(gpu_module_function(module, "count_up", &again));
    ck_assert_ptr_eq(count_up, again);
    ck_assert_str_eq(gpu_function_get_properties(count_up)->name, "count_up");
    REQUIRE_OK(gpu_function_suggest_block_size(count_up, 0, &threads));
    REQUIRE_OK(gpu_function_launch(count_up, gpu_launch_linear(1, threads), NULL, 0));
    ck_assert(threads >= 64 && read_counter(module) == 5 + threads && read_counter(second) == 5);
    REQUIRE_ERROR(gpu_module_global(module, "absent", &view), GPU_ERROR_NOT_FOUND, "'absent'");

    double total;
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, double, 1, &view));
    REQUIRE_OK(sum_launch(second, ONE_THREAD, 1, (gpu_double4){20, 300, 4000, 50000}, view));
    REQUIRE_OK(gpu_buffer_copy_to_host(view, &total, 1));
    ck_assert(total == 54321);
    gpu_context_close(context);
}

START_TEST(the_heap_is_counted_and_can_grow) {
    open_with(_i, (gpu_context_desc){.heap_size = 1 << 16});
    REQUIRE_OK(gpu_module_load(context, heap_image(), NULL, &module));
    gpu_buffer *block;
    gpu_context_usage usage;
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, void *, 1, &block));
    REQUIRE_OK(take_launch(module, ONE_THREAD, block, 1 << 18));
    REQUIRE_OK(take_launch(module, ONE_THREAD, block, 64));
    REQUIRE_OK(gpu_context_get_usage(context, &usage));
    ck_assert(usage.heap_failures == 1 && usage.heap_used == 64);
    REQUIRE_ERROR(gpu_context_set_limit(context, GPU_LIMIT_HEAP_SIZE, 1 << 20), GPU_ERROR_INVALID_VALUE, "64 bytes");
    REQUIRE_OK(give_launch(module, ONE_THREAD, block));
    REQUIRE_OK(gpu_context_set_limit(context, GPU_LIMIT_HEAP_SIZE, 1 << 20));
    REQUIRE_OK(take_launch(module, ONE_THREAD, block, 1 << 18));
    REQUIRE_OK(gpu_context_get_usage(context, &usage));
    ck_assert_uint_eq(usage.heap_used, 1 << 18);
    gpu_context_close(context);
}

START_TEST(a_copy_goes_between_contexts) {
    const size_t length = (17 << 20) / sizeof(uint64_t); // More than one step.
    open_plainly(_i);
    gpu_context *other = open_device(0, NULL);
    gpu_buffer *here, *there;
    uint64_t *values = malloc(2 * length * sizeof *values), seed = 4;
    for (size_t i = 0; i < length; i++) values[i] = random_next(&seed);
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, uint64_t, length, &here));
    REQUIRE_OK(GPU_BUFFER_ALLOC(other, uint64_t, length, &there));
    REQUIRE_OK(gpu_buffer_copy_from_host(here, values, length));
    REQUIRE_ERROR(gpu_buffer_copy_async(there, here, length, NULL), GPU_ERROR_INVALID_VALUE, "between contexts");
    REQUIRE_OK(gpu_buffer_copy(there, here, length));
    gpu_context_close(context);
    REQUIRE_OK(gpu_buffer_copy_to_host(there, values + length, length));
    ck_assert(memcmp(values, values + length, length * sizeof *values) == 0);
    gpu_context_close(other);
    free(values);
}

START_TEST(memory_is_shared_by_address_and_by_dlpack) {
    open_plainly(_i);
    gpu_buffer *own, *adopted, *imported;
    struct DLManagedTensor *tensor;
    float values[4];
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, float, 4, &own));
    REQUIRE_OK(gpu_buffer_zero(own));
    REQUIRE_OK(gpu_buffer_adopt(context, (gpu_ptr){gpu_buffer_ptr(own).address + 8}, GPU_ELEMENT(float), 2, &adopted));
    REQUIRE_OK(add_launch(module, ONE_THREAD, adopted, 7, 2));
    if (backend() == GPU_BACKEND_VULKAN) {
        REQUIRE_ERROR(gpu_buffer_to_dlpack(own, &tensor), GPU_ERROR_UNSUPPORTED, "vulkan");
        imported = own;
    } else {
        REQUIRE_OK(gpu_buffer_to_dlpack(own, &tensor));
        gpu_buffer_free(own);
        REQUIRE_OK(gpu_buffer_from_dlpack(context, tensor, &imported));
    }
    REQUIRE_OK(gpu_buffer_copy_to_host(imported, values, 4));
    REQUIRE_BYTES(values, ((float[]){0, 0, 7, 7}), sizeof values);
    if (backend() != GPU_BACKEND_CPU)
        REQUIRE_ERROR(gpu_buffer_adopt(context, (gpu_ptr){4096}, GPU_BYTES, 1, &adopted), GPU_ERROR_INVALID_VALUE,
                      "0x1000");
    gpu_context_close(context);
}

START_TEST(a_bool_takes_any_integer) {
    open_plainly(_i);
    gpu_buffer *buffer;
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, int32_t, 3, &buffer));
    const unsigned char two = 2, zero = 0;
    const gpu_arg truths[] = {GPU_ARG(true), GPU_ARG((bool)1), GPU_ARG(two), GPU_VALUE(two), GPU_ARG(INT64_MIN)};
    const gpu_arg lies[] = {GPU_ARG(false), GPU_ARG((bool)0), GPU_ARG(zero), GPU_VALUE(zero), GPU_ARG(INT64_C(0))};
    for (size_t i = 0; i < 2 * (sizeof truths / sizeof *truths); i++) {
        int32_t results[3], holds = (int32_t)(i % 2);
        REQUIRE_OK(gpu_module_launch(module, "decide", ONE_THREAD, GPU_ARGS((holds ? truths : lies)[i / 2], buffer)));
        REQUIRE_OK(gpu_buffer_copy_to_host(buffer, results, 3));
        REQUIRE_BYTES(results, ((int32_t[]){holds, !holds, holds ? 10 : 20}), sizeof results);
    }
    REQUIRE_ERROR(gpu_module_launch(module, "decide", ONE_THREAD, GPU_ARGS(1.0f, buffer)), GPU_ERROR_INVALID_VALUE,
                  "is bool");
    gpu_context_close(context);
}

START_TEST(a_copy_stays_within_its_pinned_block) {
    enum { COUNT = 250, SIZE = COUNT * sizeof(float) };
    open_plainly(_i);
    gpu_buffer *buffer;
    void *blocks[3];
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, float, 4 * (size_t)COUNT, &buffer));
    REQUIRE_OK(gpu_buffer_zero(buffer));
    for (size_t i = 0; i < 3; i++) REQUIRE_OK(gpu_pinned_alloc(context, SIZE, &blocks[i]));
    for (size_t i = 0; i < 3; i++) {
        float *block = blocks[i];
        const gpu_status refused = GPU_ERROR_INVALID_VALUE;
        REQUIRE_ERROR(gpu_buffer_copy_to_host(buffer, block, COUNT + 1), refused, "pinned block of 1000 bytes");
        REQUIRE_ERROR(gpu_buffer_copy_from_host(buffer, block, COUNT + 1), refused, "1004 bytes at offset 0");
        REQUIRE_ERROR(gpu_buffer_copy_to_host_async(buffer, block + 1, COUNT, NULL), refused, "offset 4");
        REQUIRE_ERROR(gpu_buffer_copy_from_host_async(buffer, block + COUNT - 1, 2, NULL), refused, "offset 996");
        REQUIRE_OK(gpu_buffer_copy_to_host(buffer, block, COUNT));
        REQUIRE_OK(gpu_buffer_copy_from_host(buffer, block + 1, COUNT - 1));
    }
    gpu_context_close(context);
}

START_TEST(eight_threads_share_a_context) {
    open_plainly(_i);
    run_crowd(context, api_image(), &printed[GPU_STDOUT]);
}

void add_api_tests(TCase *tests) {
    add_device_test(tests, copies_views_and_zeros_match_a_model);
    add_device_test(tests, bad_requests_leave_the_context_usable);
    add_device_test(tests, events_order_two_streams);
    add_device_test(tests, modules_have_globals_and_functions_have_properties);
    add_device_test(tests, the_heap_is_counted_and_can_grow);
    add_device_test(tests, a_copy_goes_between_contexts);
    add_device_test(tests, memory_is_shared_by_address_and_by_dlpack);
    add_device_test(tests, a_bool_takes_any_integer);
    add_device_test(tests, a_copy_stays_within_its_pinned_block);
    add_device_test(tests, eight_threads_share_a_context);
}
