// What reaches the driver from a launch, and what is refused before it.
#include "test/host/rig.h"

#include "host/vendor/vendor.h"

struct wide {
    _Alignas(32) double values[4];
};

START_TEST(arguments_and_shape_reach_the_driver) {
    struct session s = open_sample(_i, use_vendor(_i));
    gpu_buffer *whole, *part, *floats;
    gpu_launch_config config = {.grid = {5, 6, 0}, .block = {7, 0, 2}, .dynamic_shared_size = 100};
    REQUIRE_OK(gpu_stream_create(s.context, &config.stream));
    REQUIRE_OK(GPU_BUFFER_ALLOC(s.context, int, 100, &whole));
    REQUIRE_OK(GPU_BUFFER_ALLOC(s.context, float, 8, &floats));
    REQUIRE_OK(gpu_buffer_view(whole, 10, 30, &part));
    struct wide w = {{1, 2, 3, 4}};
    REQUIRE_OK(gpu_module_launch(s.module, "echo", config, GPU_ARGS(part, (char)'q', GPU_VALUE(w), floats)));
    uint64_t slice[] = {gpu_buffer_ptr(whole).address + 40, 30}, address = gpu_buffer_ptr(floats).address;
    REQUIRE_BYTES(rig.echoed, slice, sizeof slice);
    ck_assert_int_eq(rig.echoed[16], 'q');
    REQUIRE_BYTES(rig.echoed + 32, &w, sizeof w);
    REQUIRE_BYTES(rig.echoed + 64, &address, sizeof address);
    REQUIRE_BYTES(rig.latest.grid, ((unsigned[]){5, 6, 1}), sizeof rig.latest.grid);
    REQUIRE_BYTES(rig.latest.block, ((unsigned[]){7, 1, 2}), sizeof rig.latest.block);
    ck_assert(rig.latest.shared_size == 100 && rig.latest.stream == gpu_stream_native(config.stream));
    gpu_buffer *none = NULL;
    REQUIRE_OK(gpu_module_launch(s.module, "echo", config, GPU_ARGS(none, (char)0, GPU_VALUE(w), none)));
    REQUIRE_BYTES(rig.echoed, (char[16]){0}, 16);
    gpu_context_close(s.context);
}

#define REQUIRE_REFUSED(kernel, config, words, ...) \
    REQUIRE_ERROR(gpu_module_launch(s.module, kernel, config, __VA_ARGS__), GPU_ERROR_INVALID_VALUE, words)

static void keep_launch(const struct mock_launch *launch) {
    rig.latest = *launch;
    run_sample_kernel(launch);
}

START_TEST(plain_arguments_go_as_a_block_where_cuda_has_the_entry) {
    gpu_context_desc desc = use_vendor(ON_CUDA);
    rig.hidden[0] = _i ? "cuLaunchKernelEx" : NULL;
    struct session s = open_sample(ON_CUDA, desc);
    gpu_launch_config config = {.grid = {5, 6, 3}, .block = {7, 4, 2}, .dynamic_shared_size = 100};
    gpu_buffer *data;
    float value = 1;
    REQUIRE_OK(gpu_stream_create(s.context, &config.stream));
    REQUIRE_OK(GPU_BUFFER_ALLOC(s.context, float, 1, &data));
    REQUIRE_OK(gpu_buffer_copy_from_host(data, &value, 1));
    mock.run = keep_launch;
    REQUIRE_OK(gpu_module_launch(s.module, "add", config, GPU_ARGS(data, 2.5f, 1u)));
    REQUIRE_OK(gpu_buffer_copy_to_host(data, &value, 1));
    ck_assert(value == 3.5f && (rig.latest.pointers != NULL) == _i);
    ck_assert_mem_eq(rig.latest.grid, &config.grid, sizeof config.grid);
    ck_assert_mem_eq(rig.latest.block, &config.block, sizeof config.block);
    ck_assert(rig.latest.shared_size == 100 && rig.latest.stream == gpu_stream_native(config.stream));
    gpu_context_close(s.context);
}

START_TEST(wrong_arguments_are_named) {
    struct session s = open_sample(ON_CUDA, use_vendor(ON_CUDA)), other = open_sample(ON_CUDA, use_vendor(ON_CUDA));
    gpu_buffer *floats, *ints, *odd, *shifted, *foreign;
    REQUIRE_OK(GPU_BUFFER_ALLOC(s.context, float, 8, &floats));
    REQUIRE_OK(GPU_BUFFER_ALLOC(s.context, int, 8, &ints));
    REQUIRE_OK(gpu_buffer_alloc(s.context, GPU_BYTES, 7, &odd));
    REQUIRE_OK(gpu_buffer_view(floats, 1, 4, &shifted));
    REQUIRE_OK(GPU_BUFFER_ALLOC(other.context, float, 8, &foreign));
    struct wide w = {{0}};
    char c = 0;
    REQUIRE_REFUSED("add", ONE_THREAD, "kernel 'add': it takes 3 arguments, and got 2: none for count",
                    GPU_ARGS(floats, 1.f));
    REQUIRE_REFUSED("add", ONE_THREAD, "and got 4", GPU_ARGS(floats, 1.f, 1, 1));
    REQUIRE_REFUSED("add", ONE_THREAD, "`args` is NULL", NULL, 3);
    REQUIRE_REFUSED("add", ONE_THREAD, "parameter 2, 'by' (float), is float32 (4 bytes), and got float64",
                    GPU_ARGS(floats, 1., 1));
    REQUIRE_REFUSED("add", ONE_THREAD, "'by' (float), is float32 (4 bytes), and got int32", GPU_ARGS(floats, 1, 1));
    REQUIRE_REFUSED("add", ONE_THREAD, "'count' (uint32_t), is uint32 (4 bytes), and got uint64",
                    GPU_ARGS(floats, 1.f, (size_t)1));
    REQUIRE_REFUSED("add", ONE_THREAD, "'data' (float *), points to float32 (4 bytes), and got a buffer of int32",
                    GPU_ARGS(ints, 1.f, 1));
    REQUIRE_REFUSED("add", ONE_THREAD, "'data' (float *), needs a buffer", GPU_ARGS(0L, 1.f, 1));
    REQUIRE_REFUSED("add", ONE_THREAD, "'by' (float), is a value, and got a buffer", GPU_ARGS(floats, floats, 1));
    REQUIRE_REFUSED("add", ONE_THREAD, "another context", GPU_ARGS(foreign, 1.f, 1));
    REQUIRE_REFUSED("echo", ONE_THREAD, "'w' (struct wide), has 32 bytes, and got 1",
                    GPU_ARGS(ints, c, GPU_VALUE(c), floats));
    REQUIRE_REFUSED("echo", ONE_THREAD, "GPU_VALUE", GPU_ARGS(ints, c, 1, floats));
    REQUIRE_REFUSED("echo", ONE_THREAD, "a multiple of 16", GPU_ARGS(ints, c, GPU_VALUE(w), shifted));
    REQUIRE_REFUSED("echo", ONE_THREAD, "a buffer of 7 bytes", GPU_ARGS(odd, c, GPU_VALUE(w), floats));
    REQUIRE_REFUSED("echo", ONE_THREAD, "needs a buffer for its length",
                    GPU_ARGS(gpu_buffer_ptr(ints), c, GPU_VALUE(w), floats));
    REQUIRE_ERROR(gpu_module_launch(s.module, "ad", ONE_THREAD, NULL, 0), GPU_ERROR_NOT_FOUND,
                  "no kernel named 'ad'; it has add, ");
    REQUIRE_OK(gpu_module_launch(s.module, "add", ONE_THREAD, GPU_ARGS(gpu_buffer_ptr(floats), 1.f, 8)));
    gpu_context_close(s.context);
    gpu_context_close(other.context);
}

#define SHAPE(...) ((gpu_launch_config){__VA_ARGS__})

START_TEST(wrong_shapes_are_named) {
    struct session s = open_sample(_i, use_vendor(_i));
    REQUIRE_REFUSED("deep", gpu_launch_linear(0, 256), "zero blocks", NULL, 0);
    REQUIRE_REFUSED("deep", gpu_launch_linear(SIZE_MAX, 256), "zero blocks", NULL, 0);
    REQUIRE_REFUSED("deep", gpu_launch_linear(1, 0), "zero threads", NULL, 0);
    REQUIRE_REFUSED("deep", gpu_launch_linear(1, 769), "769 threads exceeds its limit of 768", NULL, 0);
    REQUIRE_REFUSED("deep", SHAPE(.grid = {.x = 1}, .block = {1, 1, 65}), "1024 x 512 x 64", NULL, 0);
    REQUIRE_REFUSED("deep", SHAPE(.grid = {1, 65536, 1}, .block = {.x = 1}), "a grid of 1 x 65536 x 1", NULL, 0);
    REQUIRE_REFUSED("fixed", gpu_launch_linear(1, 32), "fixed at 8 x 4 x 1", NULL, 0);
    if (_i == ON_HIP) REQUIRE_REFUSED("deep", gpu_launch_linear((size_t)1 << 32, 256), "2^32", NULL, 0);
    REQUIRE_OK(gpu_module_launch(s.module, "fixed", SHAPE(.grid = {.x = 1}, .block = {8, 4, 0}), NULL, 0));
    ck_assert(gpu_launch_linear(512, 256).grid.x == 2 && gpu_launch_linear(513, 256).grid.x == 3);
    gpu_context_close(s.context);
}

START_TEST(shared_memory_reaches_the_limit_with_its_static_part) {
    struct session s = open_sample(_i, use_vendor(_i));
    gpu_function *deep;
    REQUIRE_OK(gpu_module_function(s.module, "deep", &deep));
    const gpu_function_properties *properties = gpu_function_get_properties(deep);
    ck_assert(properties->registers == 80 && properties->private_size == MOCK_FRAME_SIZE);
    gpu_launch_config config = ONE_THREAD;
    config.dynamic_shared_size =
        (_i == ON_CUDA ? MOCK_LARGE_SHARED_SIZE : MOCK_USUAL_SHARED_SIZE) - MOCK_STATIC_SHARED_SIZE;
    ck_assert_uint_eq(properties->max_dynamic_shared_size, config.dynamic_shared_size);
    REQUIRE_OK(gpu_function_launch(deep, config, NULL, 0));
    config.dynamic_shared_size++;
    REQUIRE_REFUSED("deep", config, "what 1024 static bytes leave", NULL, 0);
    config.dynamic_shared_size = (size_t)1 << 32;
    REQUIRE_REFUSED("deep", config, "dynamic shared memory", NULL, 0);
    uint32_t threads;
    REQUIRE_OK(gpu_function_suggest_block_size(deep, 0, &threads));
    ck_assert_uint_eq(threads, 256);
    REQUIRE_OK(gpu_function_suggest_block_size(deep, 40000, &threads));
    ck_assert_uint_eq(threads, 512);
    gpu_context_close(s.context);
}

START_TEST(old_hip_is_not_asked_for_a_stack_that_it_would_cut_short) {
    gpu_context_desc desc = use_vendor(ON_HIP);
    mock.version = 60000000 + _i * 100000;
    gpu_context *context;
    gpu_module *module;
    REQUIRE_OK(gpu_context_open(&desc, &context));
    const char *lines = "//cgpu kernel \"deep\" arguments=0 shared=0 private=16385 block=0,0,0 max_threads=0 "
                        "features=0 services=32\n";
    REQUIRE_OK(gpu_module_load(context, make_image("gfx942", NULL, lines), NULL, &module));
    if (_i < 4)
        REQUIRE_ERROR(gpu_module_launch(module, "deep", ONE_THREAD, NULL, 0), GPU_ERROR_UNSUPPORTED, "16385 bytes");
    else
        REQUIRE_OK(gpu_module_launch(module, "deep", ONE_THREAD, NULL, 0));
    REQUIRE_OK(gpu_module_load(context, sample_image(ON_HIP), NULL, &module));
    REQUIRE_OK(gpu_context_set_limit(context, GPU_LIMIT_STACK_SIZE, 16384));
    REQUIRE_OK(gpu_module_launch(module, "deep", ONE_THREAD, NULL, 0));
    REQUIRE_OK(gpu_context_set_limit(context, GPU_LIMIT_STACK_SIZE, 16385));
    ck_assert_int_eq(gpu_module_launch(module, "deep", ONE_THREAD, NULL, 0),
                     _i < 4 ? GPU_ERROR_UNSUPPORTED : GPU_SUCCESS);
    gpu_context_close(context);
}

START_TEST(a_launch_that_fails_names_large_locals) {
    enum { OUT_OF_MEMORY = 2 };
    gpu_context_desc desc = use_vendor(_i);
    gpu_context *context;
    gpu_module *module;
    REQUIRE_OK(gpu_context_open(&desc, &context));
    const char *lines = "//cgpu kernel \"deep\" arguments=0 shared=0 private=300000 block=0,0,0 max_threads=0 "
                        "features=0 services=0\n";
    REQUIRE_OK(gpu_module_load(context, make_image(_i == ON_HIP ? "gfx942" : "sm_80", "7.3", lines), NULL, &module));
    REQUIRE_OK(gpu_module_launch(module, "deep", ONE_THREAD, NULL, 0));
    mock.launch_result = OUT_OF_MEMORY;
    REQUIRE_ERROR(gpu_module_launch(module, "deep", ONE_THREAD, NULL, 0), GPU_ERROR_OUT_OF_MEMORY,
                  "300000 bytes of local variables");
    gpu_context_close(context);
}

START_TEST(where_a_load_fixes_the_stack_it_cannot_grow_later) {
    gpu_context_desc desc = use_vendor(ON_HIP);
    mock.version = 60400000;
    desc.stack_size = 20000;
    struct session s;
    REQUIRE_OK(gpu_context_open(&desc, &s.context));
    ((struct vendor_driver *)gpu_context_device(s.context)->driver)->fixes_stack_at_load = true; // As on Windows.
    REQUIRE_OK(gpu_module_load(s.context, sample_image(ON_HIP), NULL, &s.module));
    ck_assert_uint_ge(mock.stack_limit, 20000 + 4096);
    REQUIRE_OK(gpu_module_launch(s.module, "deep", ONE_THREAD, NULL, 0));
    REQUIRE_OK(gpu_context_set_limit(s.context, GPU_LIMIT_STACK_SIZE, 30000));
    REQUIRE_ERROR(gpu_module_launch(s.module, "deep", ONE_THREAD, NULL, 0), GPU_ERROR_UNSUPPORTED,
                  "was 20000 then: set it to 30000 before");
    REQUIRE_OK(gpu_module_launch(s.module, "speak", ONE_THREAD, GPU_ARGS(0, 0)));
    REQUIRE_OK(gpu_module_load(s.context, sample_image(ON_HIP), NULL, &s.module));
    REQUIRE_OK(gpu_module_launch(s.module, "deep", ONE_THREAD, NULL, 0));
    gpu_context_close(s.context);
}

START_TEST(only_a_kernel_that_needs_a_stack_raises_the_limit) {
    gpu_context_desc desc = use_vendor(_i);
    if (_i == ON_HIP) mock.version = 60400000;
    struct session s = open_sample(_i, desc);
    REQUIRE_OK(gpu_module_launch(s.module, "speak", ONE_THREAD, GPU_ARGS(0, 0)));
    ck_assert_uint_eq(mock.stack_limit, 1024);
    REQUIRE_OK(gpu_module_launch(s.module, "deep", ONE_THREAD, NULL, 0));
    ck_assert_uint_eq(mock.stack_limit, MOCK_FRAME_SIZE + 4096 + 4096);
    REQUIRE_OK(gpu_context_set_limit(s.context, GPU_LIMIT_STACK_SIZE, 1 << 20));
    REQUIRE_REFUSED("deep", ONE_THREAD, "1048576 bytes of GPU_LIMIT_STACK_SIZE", NULL, 0);
    REQUIRE_OK(gpu_context_set_limit(s.context, GPU_LIMIT_STACK_SIZE, 20000));
    REQUIRE_OK(gpu_module_launch(s.module, "deep", ONE_THREAD, NULL, 0));
    ck_assert_uint_eq(mock.stack_limit, MOCK_FRAME_SIZE + 20000 + 4096);
    mock.stack_limit = 0; // As another library might.
    REQUIRE_OK(gpu_module_launch(s.module, "deep", ONE_THREAD, NULL, 0));
    ck_assert_uint_eq(mock.stack_limit, MOCK_FRAME_SIZE + 20000 + 4096);
    REQUIRE_ERROR(gpu_context_set_limit(s.context, GPU_LIMIT_STACK_SIZE, 0), GPU_ERROR_INVALID_VALUE, "from 1 to");
    gpu_context_close(s.context);
}

START_TEST(a_launch_and_a_quiet_synchronize_cost_one_call_each) {
    struct session s = open_sample(_i, use_vendor(_i));
    REQUIRE_OK(gpu_module_launch(s.module, "speak", ONE_THREAD, GPU_ARGS(0, 0)));
    mock_set_current_device(0);
    mock.calls = mock.spinning_waits = mock.switches = rig.allocations = 0;
    gpu_status launched = gpu_module_launch(s.module, "speak", ONE_THREAD, GPU_ARGS(0, 0));
    gpu_status synchronized = gpu_context_synchronize(s.context);
    // Each also asks for the current context.
    bool lean = rig.allocations == 0 && mock.calls == 4 && mock.spinning_waits == 1 && mock.switches == 0;
    ck_assert(lean && launched == GPU_SUCCESS && synchronized == GPU_SUCCESS);
    gpu_context_close(s.context);
}

START_TEST(waits_sleep_on_request) {
    gpu_context_desc desc = use_vendor(_i);
    desc.sleep_while_waiting = true;
    struct session s = open_sample(_i, desc);
    gpu_stream *stream;
    gpu_event *event;
    REQUIRE_OK(gpu_stream_create(s.context, &stream));
    REQUIRE_OK(gpu_event_create(s.context, &event));
    REQUIRE_OK(gpu_event_record(event, stream));
    mock.sleeping_waits = mock.spinning_waits = 0;
    REQUIRE_OK(gpu_stream_synchronize(stream));
    REQUIRE_OK(gpu_event_synchronize(event));
    ck_assert(mock.sleeping_waits == 2 && mock.spinning_waits == 0);
    REQUIRE_OK(gpu_context_synchronize(s.context));
    ck_assert_int_eq(mock.sleeping_waits, 3);
    gpu_context_close(s.context);
}

START_TEST(events_report_their_state) {
    struct session s = open_sample(_i, use_vendor(_i));
    gpu_event *start, *end;
    REQUIRE_OK(gpu_event_create(s.context, &start));
    REQUIRE_OK(gpu_event_create(s.context, &end));
    REQUIRE_OK(gpu_event_record(start, NULL));
    double seconds;
    REQUIRE_ERROR(gpu_event_elapsed(start, end, &seconds), GPU_ERROR_INVALID_VALUE,
                  "the end event has not been recorded");
    REQUIRE_OK(gpu_event_record(end, NULL));
    for (int pending = 0; pending < 2; pending++) {
        bool reached;
        mock.events_pending = pending;
        REQUIRE_OK(gpu_event_query(end, &reached));
        ck_assert(reached == !pending);
    }
    REQUIRE_OK(gpu_event_elapsed(start, end, &seconds));
    ck_assert(seconds == 0.25);
    gpu_context_close(s.context);
}

START_TEST(a_kernel_that_needs_too_much_spares_the_others) {
    gpu_context_desc desc = use_vendor(ON_CUDA);
    struct session s = open_sample(ON_CUDA, desc);
    gpu_image image = make_image(
        "sm_80", "7.3",
        "//cgpu kernel \"a\" arguments=0 shared=0 private=0 block=0,0,0 max_threads=0 features=4096 services=0\n"
        "//cgpu kernel \"b\" arguments=0 shared=300000 private=0 block=0,0,0 max_threads=0 features=0 services=0\n"
        "//cgpu kernel \"c\" arguments=0 shared=0 private=0 block=0,0,0 max_threads=64 features=2 services=0\n");
    REQUIRE_OK(gpu_module_load(s.context, image, NULL, &s.module));
    REQUIRE_ERROR(gpu_module_launch(s.module, "a", ONE_THREAD, NULL, 0), GPU_ERROR_UNSUPPORTED, "needs the feature");
    REQUIRE_ERROR(gpu_module_launch(s.module, "b", ONE_THREAD, NULL, 0), GPU_ERROR_UNSUPPORTED,
                  "300000 bytes of static");
    REQUIRE_REFUSED("c", gpu_launch_linear(1, 65), "limit of 64", NULL, 0);
    REQUIRE_OK(gpu_module_launch(s.module, "c", ONE_THREAD, NULL, 0));
    gpu_context_close(s.context);
}

void add_launch_tests(TCase *tests) {
    tcase_add_loop_test(tests, plain_arguments_go_as_a_block_where_cuda_has_the_entry, 0, 2);
    add_vendor_test(tests, arguments_and_shape_reach_the_driver);
    tcase_add_test(tests, wrong_arguments_are_named);
    add_vendor_test(tests, wrong_shapes_are_named);
    add_vendor_test(tests, shared_memory_reaches_the_limit_with_its_static_part);
    tcase_add_loop_test(tests, a_launch_that_fails_names_large_locals, 0, VENDOR_COUNT);
    tcase_add_loop_test(tests, old_hip_is_not_asked_for_a_stack_that_it_would_cut_short, 3, 5);
    tcase_add_test(tests, where_a_load_fixes_the_stack_it_cannot_grow_later);
    add_vendor_test(tests, only_a_kernel_that_needs_a_stack_raises_the_limit);
    add_vendor_test(tests, a_launch_and_a_quiet_synchronize_cost_one_call_each);
    add_vendor_test(tests, waits_sleep_on_request);
    add_vendor_test(tests, events_report_their_state);
    tcase_add_test(tests, a_kernel_that_needs_too_much_spares_the_others);
}
