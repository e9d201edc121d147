// Each driver call fails in turn, then each allocation; the device is lost; the process forks.
#include "common/error.h"
#include "test/host/rig.h"

#include <dlpack/dlpack.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static gpu_status use_buffers(gpu_context *context, gpu_module *module, gpu_stream *stream) {
    float *pinned, results[2];
    gpu_buffer *data, *view, *copy, *counter;
    TRY(gpu_pinned_alloc(context, sizeof results, (void **)&pinned));
    pinned[0] = 1, pinned[1] = 2;
    TRY(GPU_BUFFER_ALLOC(context, float, 2, &data));
    TRY(GPU_BUFFER_ALLOC(context, float, 2, &copy));
    TRY(gpu_buffer_zero(copy));
    TRY(gpu_buffer_copy_from_host_async(data, pinned, 2, stream));
    TRY(gpu_buffer_view(data, 1, 1, &view));
    TRY(gpu_module_launch(module, "add", ONE_THREAD, GPU_ARGS(view, 5.f, 1)));
    TRY(gpu_buffer_copy(copy, data, 2));
    TRY(gpu_buffer_copy_to_host(copy, results, 2));
    TRY(gpu_module_global(module, "counter", &counter));
    DLManagedTensor *tensor;
    TRY(gpu_buffer_to_dlpack(data, &tensor));
    gpu_status status = gpu_buffer_from_dlpack(context, tensor, &view);
    if (status != GPU_SUCCESS) tensor->deleter(tensor);
    gpu_buffer_free(data);
    gpu_buffer_free(counter);
    gpu_pinned_free(context, pinned);
    if (results[0] != 1 || results[1] != 7) abort();
    return status;
}

static gpu_status use_events(gpu_context *context, gpu_stream *stream) {
    gpu_event *event;
    bool reached;
    double seconds;
    TRY(gpu_event_create(context, &event));
    TRY(gpu_event_record(event, stream));
    TRY(gpu_stream_wait_event(NULL, event));
    TRY(gpu_event_query(event, &reached));
    return gpu_event_elapsed(event, event, &seconds);
}

static gpu_status record_graph(gpu_module *module, gpu_buffer *data, float *pinned, gpu_stream *stream,
                               gpu_graph **graph) {
    gpu_launch_config config = ONE_THREAD;
    gpu_event *event;
    TRY(gpu_event_create(gpu_buffer_context(data), &event));
    TRY(gpu_stream_create(gpu_buffer_context(data), &config.stream));
    TRY(gpu_graph_begin(stream));
    TRY(gpu_buffer_fill_async(data, &(float[]){1, 2}, sizeof(float[2]), stream));
    TRY(gpu_event_record(event, stream));
    TRY(gpu_stream_wait_event(config.stream, event));
    TRY(gpu_module_launch(module, "add", config, GPU_ARGS(data, 1.f, 4)));
    TRY(gpu_buffer_copy_rows_to_host_async(data, pinned, (gpu_rows){4, 2, 0, 12}, config.stream));
    return gpu_graph_end(stream, graph);
}

static gpu_status use_pool_and_graph(gpu_context *context, gpu_module *module, gpu_stream *stream) {
    gpu_buffer *data, *mapped;
    gpu_graph *graph;
    float *pinned;
    TRY(gpu_pinned_alloc(context, sizeof(float[2]), (void **)&pinned));
    TRY(gpu_buffer_alloc_mapped(context, GPU_BYTES, sizeof(float[4]), &mapped));
    TRY(gpu_buffer_alloc_async(context, GPU_BYTES, sizeof(float[4]), NULL, &data));
    gpu_buffer_free_async(data, NULL);
    TRY(gpu_buffer_alloc_async(context, GPU_BYTES, sizeof(float[4]), stream, &data));
    TRY(gpu_buffer_fill(data, &(float){3}, sizeof(float)));
    TRY(gpu_buffer_copy_rows_async(mapped, data, (gpu_rows){4, 2, 8, 0}, stream));
    TRY(record_graph(module, data, pinned, stream, &graph));
    TRY(gpu_graph_replay(graph, stream));
    TRY(gpu_graph_set_argument(graph, 0, "by", GPU_ARG(5.f)));
    TRY(gpu_graph_replace_buffer(graph, data, mapped));
    TRY(gpu_graph_replay(graph, NULL));
    gpu_graph_destroy(graph);
    if (pinned[0] != 6 || pinned[1] != 7 || ((float *)gpu_buffer_host(mapped))[2] != 6) abort();
    gpu_buffer_free_async(data, stream);
    return gpu_context_trim(context);
}

static gpu_status use_services(gpu_context *context, gpu_module *module, gpu_stream *stream) {
    gpu_function *deep;
    gpu_context_usage usage;
    uint32_t threads;
    TRY(gpu_module_function(module, "deep", &deep));
    TRY(gpu_function_suggest_block_size(deep, 0, &threads));
    TRY(gpu_function_launch(deep, ONE_THREAD, NULL, 0));
    TRY(gpu_context_set_limit(context, GPU_LIMIT_HEAP_SIZE, 1 << 15));
    TRY(gpu_context_set_limit(context, GPU_LIMIT_PRINT_BUFFER_SIZE, 1 << 15));
    TRY(gpu_context_get_usage(context, &usage));
    TRY(gpu_module_launch(module, "speak", ONE_THREAD, GPU_ARGS(1, 2)));
    TRY(gpu_context_flush_output(context));
    TRY(gpu_module_launch(module, "speak", ONE_THREAD, GPU_ARGS(2, 1)));
    TRY(gpu_module_launch(module, "stop", ONE_THREAD, GPU_ARGS(1, 0)));
    gpu_status status = gpu_stream_synchronize(stream);
    char message[256];
    snprintf(message, sizeof message, "%s", gpu_error_message());
    // What a failed drain could not print is not lost, and what it did print does not come again.
    gpu_status last = status == GPU_ERROR_ASSERT ? status : gpu_context_synchronize(context);
    if (last != GPU_ERROR_DEVICE_LOST &&
        (last != GPU_ERROR_ASSERT || strcmp(rig.printed[GPU_STDOUT].data, "1 line 0\n1 line 1\n2 line 0\n") != 0))
        abort();
    gpu_error_record_(0, "%s", message);
    return status == GPU_ERROR_ASSERT ? GPU_SUCCESS : status;
}

static gpu_status use_everything(gpu_context *context, gpu_image image) {
    static const char foreign[] = ".version 7.0\n.target sm_70\n.entry a(.param .u32 b, .param .u32 c) {}\n.entry d {}";
    gpu_module *module, *second;
    gpu_stream *stream;
    TRY(gpu_module_load(context, image, NULL, &module));
    TRY(gpu_module_load(context, mock.is_hip ? image : (gpu_image){foreign, sizeof foreign}, NULL, &second));
    gpu_module_unload(second);
    TRY(gpu_stream_create(context, &stream));
    TRY(use_buffers(context, module, stream));
    TRY(use_events(context, stream));
    TRY(use_pool_and_graph(context, module, stream));
    TRY(use_services(context, module, stream));
    gpu_stream_destroy(stream);
    return GPU_SUCCESS;
}

/// Check allocates too, so nothing is asserted until the faults are switched off again.
static gpu_status run_with_faults(gpu_context_desc desc, long failing_call, long failing_allocation, long *steps) {
    size_t before = bytes_allocated();
    rig.printed[GPU_STDOUT].length = rig.printed[GPU_STDERR].length = 0;
    rig.printed[GPU_STDOUT].data[0] = '\0';
    mock_set_current_device(-1);
    mock.stack_limit = 0;
    mock.calls = rig.allocations = 0;
    mock.failing_call = failing_call;
    rig.failing_allocation = failing_allocation;
    gpu_context *context = NULL;
    gpu_status status = gpu_context_open(&desc, &context);
    if (status == GPU_SUCCESS) status = use_everything(context, desc.image);
    bool explained =
        status == GPU_SUCCESS || strstr(gpu_error_message(), failing_call ? "failed with error" : "memory");
    gpu_context_close(context);
    mock.failing_call = rig.failing_allocation = 0;
    *steps = failing_call ? mock.calls : rig.allocations;
    size_t after = bytes_allocated();
    ck_assert_msg(explained, "step %ld: %s", failing_call + failing_allocation, gpu_error_message());
    ck_assert_msg(mock.objects == 0 && after == before, "step %ld leaks", failing_call + failing_allocation);
    ck_assert_msg(mock_last_error() == 0, "step %ld leaves its error for others", failing_call + failing_allocation);
    return status;
}

static gpu_context_desc prepare(int vendor) {
    gpu_context_desc desc = use_vendor(vendor);
    desc.image = sample_image(vendor);
    // The first use registers handlers, for which the C library keeps memory.
    gpu_context_close(open_sample(vendor, desc).context);
    return desc;
}

START_TEST(each_driver_call_fails_in_turn) {
    static const struct {
        int result;
        gpu_status status;
    } failures[] = {{999, GPU_ERROR_DRIVER}, {2, GPU_ERROR_OUT_OF_MEMORY}, {MOCK_FAULT, GPU_ERROR_DEVICE_LOST}};
    gpu_context_desc desc = prepare(_i % VENDOR_COUNT);
    desc.sleep_while_waiting = _i / VENDOR_COUNT == 1;
    mock.failure = failures[_i / VENDOR_COUNT].result;
    long call = 0, steps, reported = 0;
    gpu_status status;
    do {
        status = run_with_faults(desc, ++call, 0, &steps);
        ck_assert_msg(status == GPU_SUCCESS || status == failures[_i / VENDOR_COUNT].status, "call %ld: %s", call,
                      gpu_status_name(status));
        reported += status != GPU_SUCCESS;
    } while (call <= steps);
    // A call that frees, or that puts the thread's context back, has nobody to report to.
    ck_assert_msg(status == GPU_SUCCESS && reported > call / 2 && reported > 100, "%ld of %ld", reported, call);
}

START_TEST(each_allocation_fails_in_turn) {
    gpu_context_desc desc = prepare(_i);
    long allocation = 0, steps, reported = 0;
    gpu_status status;
    do {
        status = run_with_faults(desc, 0, ++allocation, &steps);
        ck_assert_msg(status == GPU_SUCCESS || status == GPU_ERROR_OUT_OF_MEMORY, "%s", gpu_error_message());
        reported += status != GPU_SUCCESS;
    } while (allocation <= steps);
    ck_assert_msg(status == GPU_SUCCESS && reported > allocation * 9 / 10, "%ld of %ld", reported, allocation);
}

struct objects {
    struct session session;
    gpu_stream *stream;
    gpu_event *event;
    gpu_buffer *buffer;
};

static struct objects make_objects(struct session session) {
    struct objects made = {.session = session};
    REQUIRE_OK(gpu_stream_create(session.context, &made.stream));
    REQUIRE_OK(gpu_event_create(session.context, &made.event));
    REQUIRE_OK(gpu_event_record(made.event, made.stream));
    REQUIRE_OK(GPU_BUFFER_ALLOC(session.context, float, 1, &made.buffer));
    return made;
}

enum { WAIT_COUNT = 8 };

static gpu_status wait_in_way(const struct objects *objects, int way) {
    float value;
    bool reached;
    gpu_context_usage usage;
    double seconds;
    switch (way) {
    case 0: return gpu_context_synchronize(objects->session.context);
    case 1: return gpu_stream_synchronize(objects->stream);
    case 2: return gpu_event_synchronize(objects->event);
    case 3: return gpu_event_query(objects->event, &reached);
    case 4: return gpu_event_elapsed(objects->event, objects->event, &seconds);
    case 5: return gpu_buffer_copy_to_host(objects->buffer, &value, 1);
    case 6: return gpu_context_get_usage(objects->session.context, &usage);
    default: return gpu_context_set_limit(objects->session.context, GPU_LIMIT_STACK_SIZE, 1);
    }
}

static void free_objects(const struct objects *objects) {
    gpu_buffer_free(objects->buffer);
    gpu_event_destroy(objects->event);
    gpu_stream_destroy(objects->stream);
    gpu_module_unload(objects->session.module);
    gpu_context_close(objects->session.context);
}

START_TEST(a_lost_device_fails_every_wait) {
    for (int first = 0; first < WAIT_COUNT; first++) {
        struct objects objects = make_objects(open_sample(_i, use_vendor(_i)));
        mock.lost = true;
        REQUIRE_ERROR(wait_in_way(&objects, first), GPU_ERROR_DEVICE_LOST, "719");
        mock.lost = false; // Even a driver that says so only once.
        for (int way = 0; way < WAIT_COUNT; way++)
            REQUIRE_ERROR(wait_in_way(&objects, way), GPU_ERROR_DEVICE_LOST, "719");
        ck_assert_int_eq(gpu_error_vendor_code(), MOCK_FAULT);
        free_objects(&objects);
        ck_assert_int_eq(mock.objects, 0);
    }
}

START_TEST(each_error_that_ends_a_cuda_context_loses_the_device) {
    static const int fatal[] = {226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        struct session s = open_sample(ON_CUDA, use_vendor(ON_CUDA));
        mock.failure = fatal[i];
        mock.failing_call = mock.calls + 1;
        REQUIRE_ERROR(gpu_context_synchronize(s.context), GPU_ERROR_DEVICE_LOST, "failed with error");
        REQUIRE_ERROR(gpu_context_synchronize(s.context), GPU_ERROR_DEVICE_LOST, "failed with error");
        ck_assert_int_eq(gpu_error_vendor_code(), fatal[i]);
        gpu_context_close(s.context);
    }
}

int hipInit(unsigned flags);

START_TEST(a_query_neither_leaves_an_error_in_hip_nor_takes_anothers) {
    gpu_context_desc desc = use_vendor(ON_HIP);
    if (_i) mock.version = 70125424;
    struct session s = open_sample(ON_HIP, desc);
    gpu_event *event;
    REQUIRE_OK(gpu_event_create(s.context, &event));
    REQUIRE_OK(gpu_event_record(event, NULL));
    mock.failure = 999;
    mock.failing_call = _i ? mock.calls + 1 : 0;
    int others = hipInit(0);
    bool reached = mock.events_pending = true;
    REQUIRE_OK(gpu_event_query(event, &reached));
    ck_assert(!reached && others == (_i ? 999 : 0) && mock_last_error() == others);
    gpu_context_close(s.context);
}

START_TEST(a_child_of_a_fork_gets_a_named_error) {
    gpu_context_desc desc = use_vendor(_i);
    struct objects objects = make_objects(open_sample(_i, desc));
    pid_t child = fork();
    if (child == 0) {
        long calls = mock.calls, wrong = 0;
        for (int way = 0; way < WAIT_COUNT; way++) wrong += wait_in_way(&objects, way) != GPU_ERROR_FORKED;
        wrong += gpu_module_launch(objects.session.module, "deep", ONE_THREAD, NULL, 0) != GPU_ERROR_FORKED;
        gpu_context *context;
        wrong += gpu_context_open(&desc, &context) != GPU_ERROR_FORKED;
        free_objects(&objects);
        wrong += gpu_context_open(NULL, &context) != GPU_SUCCESS; // On the twin.
        _exit(wrong || mock.calls != calls);
    }
    int status;
    ck_assert(waitpid(child, &status, 0) == child && status == 0);
    for (int way = 0; way < WAIT_COUNT; way++) REQUIRE_OK(wait_in_way(&objects, way));
    free_objects(&objects);
}

START_TEST(null_is_refused_or_ignored) {
    gpu_buffer *buffer;
    gpu_function *function;
    REQUIRE_ERROR(gpu_context_open(NULL, NULL), GPU_ERROR_INVALID_VALUE, "gpu_context_open: `context` is NULL");
    REQUIRE_ERROR(gpu_buffer_alloc(NULL, GPU_BYTES, 1, &buffer), GPU_ERROR_INVALID_VALUE, "NULL");
    REQUIRE_ERROR(gpu_buffer_copy(NULL, NULL, 0), GPU_ERROR_INVALID_VALUE, "NULL");
    REQUIRE_ERROR(gpu_module_function(NULL, "a", &function), GPU_ERROR_INVALID_VALUE, "NULL");
    REQUIRE_ERROR(gpu_function_launch(NULL, ONE_THREAD, NULL, 0), GPU_ERROR_INVALID_VALUE, "NULL");
    struct objects none = {0};
    for (int way = 0; way < WAIT_COUNT; way++) REQUIRE_ERROR(wait_in_way(&none, way), GPU_ERROR_INVALID_VALUE, "NULL");
    free_objects(&none);
    REQUIRE_ERROR(gpu_graph_replay(NULL, NULL), GPU_ERROR_INVALID_VALUE, "NULL");
    REQUIRE_ERROR(gpu_buffer_zero(GPU_PART(NULL, 0, 0)), GPU_ERROR_INVALID_VALUE, "NULL");
    gpu_graph_destroy(NULL);
    gpu_buffer_free_async(NULL, NULL);
    gpu_pinned_free(NULL, NULL);
    gpu_driver_close(NULL);
}

void add_fault_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_driver_call_fails_in_turn, 0, 3 * VENDOR_COUNT);
    add_vendor_test(tests, each_allocation_fails_in_turn);
    add_vendor_test(tests, a_lost_device_fails_every_wait);
    tcase_add_test(tests, each_error_that_ends_a_cuda_context_loses_the_device);
    tcase_add_loop_test(tests, a_query_neither_leaves_an_error_in_hip_nor_takes_anothers, 0, 2);
    add_vendor_test(tests, a_child_of_a_fork_gets_a_named_error);
    tcase_add_test(tests, null_is_refused_or_ignored);
}
