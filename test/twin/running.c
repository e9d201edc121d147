// How the twin loads modules and runs blocks.
#include "common/image.h"
#include "host/cpu/stacks.h"
#include "running.gpu.h"
#include "test/device/rig.h"

#include <dirent.h>
#include <fenv.h>
#include <float.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static uint32_t count_in(gpu_module *module) {
    gpu_buffer *result = zeroed(4);
    REQUIRE_OK(count_launch(module, shape(1, 1), result));
    return *(uint32_t *)download(result);
}

static gpu_module *load(gpu_image image) {
    gpu_module *module;
    REQUIRE_OK(gpu_module_load(rig.context, image, NULL, &module));
    return module;
}

static int count_open_files(void) {
    DIR *folder = opendir("/proc/self/fd");
    if (!folder) ck_abort_msg("cannot list open files");
    int count = 0;
    while (readdir(folder)) count++;
    closedir(folder);
    return count;
}

START_TEST(each_module_has_its_own_globals) {
    rig_start(_i, running_image());
    int open_files = count_open_files();
    for (uint32_t round = 1; round <= 20; round++) {
        gpu_module *other = load(running_image());
        ck_assert_uint_eq(count_in(other), 1);
        ck_assert_uint_eq(count_in(rig.module), round);
        gpu_module_unload(other);
    }
    ck_assert_int_eq(count_open_files(), open_files);
}

START_TEST(a_reused_file_number_does_not_bring_back_an_old_module) {
    rig_start(_i, running_image());
    int next_file = dup(STDERR_FILENO);
    close(next_file);
    gpu_module *first = load(running_image());
    ck_assert_uint_eq(count_in(first), 1);
    ck_assert_int_eq(close(next_file), 0); // As a program does that closes every file it does not know.
    ck_assert_uint_eq(count_in(load(running_image())), 1);
    ck_assert_uint_eq(count_in(first), 2);
}

START_TEST(each_form_runs_alone_and_another_processors_is_refused) {
    rig_start(_i, running_image());
    gpu_image images[BUNDLE_MAX_IMAGES], code;
    size_t count;
    REQUIRE_OK(bundle_read(running_image(), images, &count));
    bool has_avx512 = strcmp(rig.device->architecture, "x86_64-v4") == 0;
    bool has_avx2 = has_avx512 || strcmp(rig.device->architecture, "x86_64-v3") == 0;
    ck_assert_uint_eq(count, strncmp(rig.device->architecture, "x86_64", 6) == 0 ? 3 : 1);
    for (size_t i = 0; i < count; i++) {
        struct manifest manifest;
        REQUIRE_OK(image_open(images[i], &manifest, &code));
        bool fits =
            strstr(manifest.architecture, "avx512") ? has_avx512 : has_avx2 || !strstr(manifest.architecture, "avx2");
        if (fits) ck_assert_uint_eq(count_in(load(images[i])), 1);

        free(manifest.architecture);
        manifest.architecture = strdup("riscv64-linux-gnu");
        struct text foreign = {0};
        image_seal(code, &manifest, &foreign);
        gpu_module *module;
        gpu_status status = gpu_module_load(rig.context, (gpu_image){foreign.data, foreign.length}, NULL, &module);
        ck_assert_int_eq(status, GPU_ERROR_NO_IMAGE);
        EXPECT_TEXT(gpu_error_message(), "riscv64-linux-gnu");
        text_free(&foreign);
        manifest_free(&manifest);
    }
}

START_TEST(blocks_run_at_once_on_as_many_threads_as_asked) {
    setenv("CGPU_CPU_THREADS", "5", true);
    rig_start(_i, running_image());
    unsetenv("CGPU_CPU_THREADS");
    ck_assert_uint_eq(rig.device->compute_units, 5);
    for (uint32_t blocks = 1; blocks <= 7; blocks += 2) {
        gpu_buffer *arrived = zeroed(4);
        RUN("gather", shape(blocks % 5 + 1, 1), arrived);
        ck_assert_uint_eq(*(uint32_t *)download(arrived), blocks % 5 + 1);
    }
}

START_TEST(bad_settings_are_named) {
    static const char *const settings[][2] = {{"CGPU_CPU_THREADS", "0"},
                                              {"CGPU_CPU_THREADS", "2x"},
                                              {"CGPU_CPU_WARP_SIZE", "12"},
                                              {"CGPU_CPU_WARP_SIZE", "128"}};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        gpu_context *context;
        setenv(settings[i][0], settings[i][1], true);
        ck_assert_int_ne(gpu_context_open(NULL, &context), GPU_SUCCESS);
        EXPECT_TEXT(gpu_error_message(), settings[i][0]);
        unsetenv(settings[i][0]);
    }
}

START_TEST(a_polling_warp_lets_the_others_run) {
    rig_start(_i, running_image());
    gpu_buffer *flag = zeroed(4);
    RUN("poll", shape(1, 1024), flag);
    ck_assert_uint_eq(*(uint32_t *)download(flag), 1);
}

START_TEST(a_stop_ends_exactly_one_thread) {
    rig_start(_i, running_image());
    enum { COUNT = 9 * 5 * 3 * 2 };
    const gpu_launch_config config = {.grid = {9, 1, 1}, .block = {5, 3, 2}};
    static const uint32_t periods[] = {1, 7, 29};
    for (size_t n = 0; n < 2 * COUNT_OF(periods); n++) {
        uint32_t period = periods[n / 2];
        gpu_buffer *buffer = zeroed(sizeof(uint32_t[COUNT]));
        gpu_failure failure = FAIL(n % 2 ? "stop_after_barrier" : "stop_in_rows", config, buffer, period);
        ck_assert_uint_eq(failure.thread_count, (COUNT + period - 1) / period);
        const uint32_t *marks = download(buffer);
        for (uint32_t i = 0; i < COUNT; i++) EXPECT_EQUAL(marks[i], i % period ? 2 : 1, "%u, in run %zu", i, n);
    }
}

START_TEST(stacks_grow_to_hold_a_kernels_variables) {
    rig_start(_i, running_image());
    RUN("poll", shape(1, 64), zeroed(4));
    gpu_buffer *buffer = zeroed(sizeof(uint32_t[4]));
    RUN("keep_much", shape(1, 4), buffer, 256);
    const uint32_t wanted[] = {0, 1024, 2048, 3072};
    ck_assert_mem_eq(download(buffer), wanted, sizeof wanted);
}

START_TEST(a_recursion_of_large_frames_is_stopped_before_the_guard) {
    rig_start(_i, running_image());
    ck_assert_int_eq(FAIL("recurse_with_much", shape(1, 1), zeroed(4), 1000).kind, GPU_FAILURE_STACK_OVERFLOW);
}

START_TEST(a_guard_lies_beneath_each_stack) {
    struct stacks stacks;
    ck_assert(stacks_map(&stacks, 3, 100000));
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    for (size_t i = 0; i < stacks.count; i++) {
        size_t size;
        const char *stack = stacks_get(&stacks, i, &size);
        ck_assert(size >= 100000 && size % 16 == 0);
        // A system call refuses what would fault.
        ck_assert_int_eq(write(ends[1], stack, 1) + write(ends[1], stack + size - 1, 1), 2);
        ck_assert_int_eq(write(ends[1], stack - 1, 1), -1);
    }
    close(ends[0]);
    close(ends[1]);
    stacks_unmap(&stacks);
}

START_TEST(the_callers_rounding_does_not_reach_a_kernel) {
    rig_start(_i, running_image());
    enum { COUNT = 5000 };
    float values[COUNT];
    for (int i = 0; i < COUNT; i++) values[i] = (float)i;
    gpu_buffer *buffer = upload(values, sizeof values);
    fesetround(FE_UPWARD);
    RUN("divide", shape(COUNT / 10, 10), buffer);
    volatile float tiny = FLT_EPSILON / 4, sum = 1 + tiny;
    fesetround(FE_TONEAREST);
    ck_assert(sum > 1);
    const float *got = download(buffer);
    for (int i = 0; i < COUNT; i++) EXPECT_EQUAL(got[i] == values[i] / 3, true, "%d", i);
}

static bool child_is_told_and_can_start_afresh(gpu_buffer *values) {
    if (divide_launch(rig.module, shape(64, 1), values) != GPU_ERROR_FORKED) return false;
    if (gpu_context_synchronize(rig.context) != GPU_ERROR_FORKED || !strstr(gpu_error_message(), "fork")) return false;
    gpu_context_close(rig.context);
    gpu_context *context;
    gpu_module *module;
    gpu_buffer *result;
    uint32_t count = 0;
    return !gpu_context_open(NULL, &context) && !gpu_module_load(context, running_image(), NULL, &module) &&
           !GPU_BUFFER_ALLOC(context, uint32_t, 1, &result) && !count_launch(module, shape(1, 1), result) &&
           !gpu_buffer_copy_to_host(result, &count, 1) && count == 1;
}

START_TEST(a_fork_gives_a_named_error) {
    rig_start(_i, running_image());
    gpu_buffer *values = zeroed(sizeof(float[64]));
    RUN("divide", shape(64, 1), values);
    pid_t child = fork();
    if (child == 0) _exit(child_is_told_and_can_start_afresh(values) ? EXIT_SUCCESS : EXIT_FAILURE);
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
    RUN("divide", shape(64, 1), values);
}

void add_tests(TCase *tests) {
    setenv("CGPU_BACKEND", "cpu", true);
    tcase_add_checked_fixture(tests, NULL, rig_stop);
    add_device_test(tests, each_module_has_its_own_globals);
    add_device_test(tests, a_reused_file_number_does_not_bring_back_an_old_module);
    add_device_test(tests, each_form_runs_alone_and_another_processors_is_refused);
    add_device_test(tests, blocks_run_at_once_on_as_many_threads_as_asked);
    add_device_test(tests, bad_settings_are_named);
    add_warp_test(tests, a_polling_warp_lets_the_others_run);
    add_warp_test(tests, a_stop_ends_exactly_one_thread);
    add_device_test(tests, stacks_grow_to_hold_a_kernels_variables);
    add_device_test(tests, a_recursion_of_large_frames_is_stopped_before_the_guard);
    add_device_test(tests, a_guard_lies_beneath_each_stack);
    add_device_test(tests, the_callers_rounding_does_not_reach_a_kernel);
    add_device_test(tests, a_fork_gives_a_named_error);
}
