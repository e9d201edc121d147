// What graphs ask of the vendors' drivers.
#include "test/host/rig.h"

struct diamond {
    struct session session;
    gpu_buffer *left, *right;
    gpu_graph *graph;
};

/// left = 1; right = left + 2; left += 4; then left += 8, and left is copied over the second of right.
static struct diamond record_diamond(struct session session) {
    struct diamond made = {.session = session};
    gpu_launch_config first = ONE_THREAD, second = ONE_THREAD;
    gpu_event *event;
    REQUIRE_OK(GPU_BUFFER_ALLOC(session.context, float, 1, &made.left));
    REQUIRE_OK(GPU_BUFFER_ALLOC(session.context, float, 2, &made.right));
    REQUIRE_OK(gpu_stream_create(session.context, &first.stream));
    REQUIRE_OK(gpu_stream_create(session.context, &second.stream));
    REQUIRE_OK(gpu_event_create(session.context, &event));
    REQUIRE_OK(gpu_graph_begin(first.stream));
    REQUIRE_OK(gpu_buffer_fill_async(made.left, &(float){1}, sizeof(float), first.stream));
    REQUIRE_OK(gpu_buffer_copy_async(made.right, made.left, 1, first.stream));
    REQUIRE_OK(gpu_event_record(event, first.stream));
    REQUIRE_OK(gpu_stream_wait_event(second.stream, event));
    REQUIRE_OK(gpu_module_launch(session.module, "add", second, GPU_ARGS(made.left, 4.f, 1)));
    REQUIRE_OK(gpu_module_launch(session.module, "add", second, GPU_ARGS(made.left, 8.f, 1)));
    REQUIRE_OK(gpu_module_launch(session.module, "add", first, GPU_ARGS(made.right, 2.f, 1)));
    REQUIRE_OK(gpu_event_record(event, second.stream));
    REQUIRE_OK(gpu_stream_wait_event(first.stream, event));
    REQUIRE_OK(gpu_buffer_copy_async(GPU_PART(made.right, 1, 1), made.left, 1, first.stream));
    REQUIRE_OK(gpu_graph_end(first.stream, &made.graph));
    return made;
}

static void require_replay(const struct diamond *diamond, float first, float second) {
    float found[2];
    REQUIRE_OK(gpu_graph_replay(diamond->graph, NULL));
    REQUIRE_OK(gpu_buffer_copy_to_host(diamond->right, found, 2));
    ck_assert_msg(found[0] == first && found[1] == second, "%g and %g", found[0], found[1]);
}

START_TEST(only_what_changed_goes_to_the_driver) {
    struct diamond diamond = record_diamond(open_sample(_i, use_vendor(_i)));
    require_replay(&diamond, 3, 13);
    REQUIRE_OK(gpu_graph_set_argument(diamond.graph, GPU_EVERY_LAUNCH, "by", GPU_ARG(8.f)));
    require_replay(&diamond, 9, 17);
    require_replay(&diamond, 9, 17);
    ck_assert(mock.graphs_built == 1 && mock.nodes_changed == 2 && mock.replays == 3);
    gpu_buffer *other;
    REQUIRE_OK(GPU_BUFFER_ALLOC(diamond.session.context, float, 1, &other));
    REQUIRE_OK(gpu_graph_replace_buffer(diamond.graph, diamond.left, other));
    gpu_buffer_free(diamond.left);
    REQUIRE_OK(gpu_context_synchronize(diamond.session.context));
    require_replay(&diamond, 9, 17);
    ck_assert_int_eq(mock.graphs_built, _i == ON_HIP ? 2 : 1);
    gpu_context_close(diamond.session.context);
    ck_assert_int_eq(mock.objects, 0);
}

START_TEST(an_old_driver_gets_the_nodes_one_by_one) {
    gpu_context_desc desc = use_vendor(_i);
    if (_i == ON_CUDA) rig.hidden[0] = "cuGraphAddKernelNode_v2";
    if (_i == ON_HIP) mock.version = 50700000, rig.hidden[0] = "hipGetDevicePropertiesR0600";
    struct diamond diamond = record_diamond(open_sample(_i, desc));
    REQUIRE_OK(gpu_graph_set_argument(diamond.graph, 2, "by", GPU_ARG(5.f)));
    require_replay(&diamond, 6, 13);
    ck_assert_int_eq(mock.graphs_built, 0);
    gpu_context_close(diamond.session.context);
}

START_TEST(what_the_driver_refuses_whole_goes_in_parts) {
    mock.refuses_copies = true;
    struct diamond diamond = record_diamond(open_sample(_i, use_vendor(_i)));
    require_replay(&diamond, 3, 13);
    float spread[3] = {0};
    REQUIRE_OK(gpu_buffer_copy_rows_to_host_async(diamond.right, spread, (gpu_rows){1, 2, 2, 1}, NULL));
    ck_assert(spread[0] == 3 && spread[1] == 0 && spread[2] == 13 && mock.graphs_built == 0);
    gpu_context_close(diamond.session.context);
    ck_assert_int_eq(mock.objects, 0);
}

/// A kernel may start early only if it waits, and has no load that could be moved above the wait.
START_TEST(kernels_overlap_from_sm_90) {
    static const struct {
        const char *target, *entry, *hidden;
        int edges;
    } cases[] = {{"sm_90", ".entry add() .maxntid 1 {}", NULL, 1},
                 {"sm_90", ".entry add() { {} call f; } .entry b() { ld.global.nc.u32 r, [p]; }", NULL, 1},
                 {"sm_90", ".entry add() { {} ld.global.nc.u32 r, [p]; }", NULL, 0},
                 {"sm_90", ".entry add() { call f; } .func f() { ld.global.nc.u32 r, [p]; }", NULL, 0},
                 {"sm_80", ".entry add() {}", NULL, 0},
                 {"sm_90", ".entry add();", NULL, 0},
                 {"sm_90", ".entry add() {}", "cuGraphAddDependencies_v2", 0}};
    gpu_context_desc desc = use_vendor(ON_CUDA);
    rig.hidden[0] = cases[_i].hidden;
    mock.keeps_code = true;
    struct text lines = {0};
    text_printf(&lines, "%.*s", (int)(strstr(sample_lines + 1, "//cgpu kernel") - sample_lines), sample_lines);
    struct session session;
    REQUIRE_OK(gpu_context_open(&desc, &session.context));
    gpu_image image = make_image_with_code(cases[_i].target, "7.8", lines.data, cases[_i].entry);
    REQUIRE_OK(gpu_module_load(session.context, image, NULL, &session.module));
    ck_assert_int_eq(strstr(mock.code, "{ { .reg") != NULL, cases[_i].edges);
    struct diamond diamond = record_diamond(session);
    require_replay(&diamond, 3, 13);
    // The second grid is too large to wait.
    gpu_launch_config config = {.grid = {32, 64, 1}, .block = {.x = 1}};
    REQUIRE_OK(gpu_stream_create(session.context, &config.stream));
    REQUIRE_OK(gpu_graph_begin(config.stream));
    for (; config.grid.x <= 33; config.grid.x++)
        REQUIRE_OK(gpu_module_launch(session.module, "add", config, GPU_ARGS(diamond.left, 1.f, 1)));
    REQUIRE_OK(gpu_graph_end(config.stream, &diamond.graph));
    ck_assert_int_eq(mock.programmatic_edges, cases[_i].edges);
    gpu_context_close(session.context);
    text_free(&lines);
}

START_TEST(nothing_spoils_another_library_s_capture) {
    struct session owner = open_sample(_i, use_vendor(_i));
    struct diamond diamond = record_diamond(open_sample(_i, use_vendor(_i)));
    gpu_context *context = diamond.session.context;
    gpu_launch_config config = ONE_THREAD;
    gpu_stream *theirs;
    gpu_buffer *pooled, *plain, *second;
    REQUIRE_OK(gpu_stream_create(owner.context, &theirs));
    REQUIRE_OK(gpu_stream_adopt(context, gpu_stream_native(theirs), &config.stream));
    REQUIRE_OK(gpu_buffer_alloc_async(context, GPU_ELEMENT(float), 1, config.stream, &pooled));
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, float, 1, &plain));
    mock.captured_stream = gpu_stream_native(theirs);
    REQUIRE_OK(gpu_module_launch(diamond.session.module, "add", config, GPU_ARGS(pooled, 1.f, 1)));
    REQUIRE_ERROR(gpu_buffer_alloc_async(context, GPU_BYTES, 1, config.stream, &second), GPU_ERROR_NOT_RECORDABLE,
                  "capturing");
    REQUIRE_ERROR(gpu_graph_replay(diamond.graph, config.stream), GPU_ERROR_NOT_RECORDABLE, "another graph");
    gpu_buffer_free_async(pooled, config.stream);
    gpu_buffer_free(plain);
    mock.captured_stream = NULL;
    gpu_context_close(context);
    gpu_context_close(owner.context);
    ck_assert_int_eq(mock.objects, 0);
}

void add_driver_graph_tests(TCase *tests) {
    add_vendor_test(tests, only_what_changed_goes_to_the_driver);
    add_vendor_test(tests, an_old_driver_gets_the_nodes_one_by_one);
    add_vendor_test(tests, what_the_driver_refuses_whole_goes_in_parts);
    tcase_add_loop_test(tests, kernels_overlap_from_sm_90, 0, 7);
    add_vendor_test(tests, nothing_spoils_another_library_s_capture);
}
