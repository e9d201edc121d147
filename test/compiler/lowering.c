// Runs kernels/lowering.c on each device.
#include "test/support/devices.h"

#include "lowering.gpu.h"

enum { CELLS = 8 };

static gpu_context *context;

static gpu_status run(int device, const char *kernel, int io[CELLS]) {
    gpu_module *module;
    gpu_buffer *buffer;
    context = open_device(device, NULL);
    REQUIRE_OK(gpu_module_load(context, lowering_image(), NULL, &module));
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, int, CELLS, &buffer));
    REQUIRE_OK(gpu_buffer_copy_from_host(buffer, io, CELLS));
    REQUIRE_OK(gpu_module_launch(module, kernel, gpu_launch_linear(1, 1), GPU_ARGS(buffer)));
    gpu_status status = gpu_context_synchronize(context);
    REQUIRE_OK(gpu_buffer_copy_to_host(buffer, io, CELLS));
    return status;
}

static const struct {
    const char *kernel;
    int given[CELLS], expected[CELLS];
} cases[] = {
    {"follow_rings", {5}, {5, 3 * 1 + 2 * 2 + 3 * 30 + 2 * 400}},
    {"merge_null", {0, 2, 9}, {0, 2, 9, 2}},
    {"merge_null", {0, 2, 1}, {0, 2, 1, 0}},
    {"list_shared", {1}, {1, 4, 3, 6, 5}},
    {"choose_shared", {6}, {6, 10, 11, 12, 13, 14, 15}},
    {"take_pairs", {11}, {11, 11, 2, 3, 2, 1}},
    {"shuffle_constants", {4}, {4, 7}},
    {"use_narrow_atomics", {253}, {253, 0, 1, 2, 27}},
    {"call_kernels", {40}, {42}},
    {"add_one", {40}, {41}},
    {"divide", {9, 1, 3}, {1, 3, 9, 9 * 4 / 3 + 5}},
    {"use_builtins", {3, 0, 0, 10, 11, 12}, {3, 1, 30 % 7 + 27, 10, 10, 11, 12}},
};

START_TEST(each_kernel_gives_c_s_answer) {
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        int io[CELLS];
        memcpy(io, cases[i].given, sizeof io);
        REQUIRE_OK(run(_i, cases[i].kernel, io));
        for (int cell = 0; cell < CELLS; cell++)
            ck_assert_msg(io[cell] == cases[i].expected[cell], "%s gave %d in cell %d", cases[i].kernel, io[cell],
                          cell);
        gpu_context_close(context);
    }
}

START_TEST(a_shared_helper_blames_the_running_kernel) {
    const char *const kernels[] = {"fail_first", "fail_second"};
    for (int i = 0; i < 2; i++) {
        ck_assert_int_eq(run(_i, kernels[i], (int[CELLS]){0}), GPU_ERROR_ASSERT);
        gpu_failure failure = gpu_context_failure(context);
        ck_assert_str_eq(failure.kernel, kernels[i]);
        gpu_context_close(context);
    }
}

void add_tests(TCase *tests) {
    add_device_test(tests, each_kernel_gives_c_s_answer);
    add_device_test(tests, a_shared_helper_blames_the_running_kernel);
}
