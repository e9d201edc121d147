// Whole processes: the cgpu command, the search for a driver, and the ways in which a program can end.
#include "common/image.h"
#include "test/host/checks.h"
#include "test/support/process.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char cgpu[] = BUILD_FOLDER "/bin/cgpu", compiler[] = BUILD_FOLDER "/bin/cgpu-cc";
static const char bundle[] = BUILD_FOLDER "/test/host/api.gpu", library[] = BUILD_FOLDER "/lib/libcgpu.so";
static const char lifetime[] = BUILD_FOLDER "/test/bin/host-lifetime";

#define MOCK BUILD_FOLDER "/test/mocks/driver"
#define POISON BUILD_FOLDER "/test/mocks/poison"
#define LIFETIME(backend, way) RUN(lifetime, library, bundle, backend, way)
#define RUN_ON_CPU(...) RUN(cgpu, "run", "--backend", "cpu", __VA_ARGS__)

static struct outcome require_status(struct outcome outcome, int status) {
    ck_assert_msg(outcome.status == status, "status %d: %.1500s", outcome.status, outcome.errors);
    return outcome;
}

static void require_errors(struct outcome outcome, int status, const char *words) {
    assert_contains(require_status(outcome, status).errors, words);
}

static void require_output(struct outcome outcome, const char *words) {
    assert_contains(require_status(outcome, 0).output, words);
}

static const char *const endings[] = {"live", "handler", "dlclose"};

START_TEST(a_program_may_end_in_any_way) {
    gpu_context *context = open_device(_i, NULL);
    const char *backend = gpu_backend_name(gpu_device_get_properties(gpu_context_device(context))->backend);
    gpu_context_close(context);
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) require_status(LIFETIME(backend, endings[i]), 0);
}

START_TEST(nothing_calls_a_driver_that_has_torn_itself_down) {
    setenv("LD_LIBRARY_PATH", MOCK, 1);
    require_status(LIFETIME("cuda", endings[_i]), 0);
}

START_TEST(only_the_library_that_is_needed_is_loaded) {
    unsetenv("CGPU_BACKEND");
    setenv("LD_LIBRARY_PATH", POISON ":" MOCK, 1);
    require_status(LIFETIME("any", "live"), 0);
    require_status(LIFETIME("cpu", "live"), 0);
    require_errors(LIFETIME("hip", "live"), 128 + SIGABRT, "should not have been");
    setenv("LD_LIBRARY_PATH", POISON, 1);
    require_status(LIFETIME("any", "idle"), 0);
    setenv("CGPU_DISABLE", "cuda,hip,vulkan", 1);
    require_status(LIFETIME("any", "live"), 0);
}

START_TEST(info_gives_devices_and_reasons) {
    unsetenv("CGPU_BACKEND");
    setenv("LD_LIBRARY_PATH", MOCK, 1);
    setenv("CGPU_DISABLE", "hip,vulkan", 1);
    struct outcome outcome = RUN(cgpu, "info");
    require_output(outcome, "cuda 13.0\n  0: Mock A (sm_90, discrete)\n      memory          6144 MiB\n");
    require_output(outcome, "hip: skipped: hip is switched off by CGPU_DISABLE\n");
    require_output(outcome, "default: Mock A, through cuda\n");
}

START_TEST(info_outlives_a_driver_that_aborts) {
    setenv("LD_LIBRARY_PATH", POISON ":" MOCK, 1);
    struct outcome outcome = RUN(cgpu, "info");
    require_output(outcome, "hip: a driver ended the process (Aborted)");
    require_output(outcome, "\ncpu ");
}

START_TEST(inspect_lists_signatures_and_needs) {
    struct outcome outcome = RUN(cgpu, "inspect", bundle);
    require_output(outcome, "cuda sm_80: format 1");
    require_output(outcome, "  kernel add(float *data, float by, uint32_t count)\n");
    require_output(outcome, "  kernel count_up(void)\n");
    require_output(outcome, "features: float64");
    require_output(outcome, "uses: print");
    require_output(outcome, "  global counter: 4 bytes\n");
    write_text_file("notes.txt", "some words");
    require_errors(RUN(cgpu, "inspect", "notes.txt"), 1, "notes.txt: the image is not");
    require_errors(RUN(cgpu, "inspect", "absent"), 1, "absent: No such file");
}

START_TEST(a_bundle_with_a_later_releases_image_is_shown_and_run) {
    static const char later[] = "//cgpu image 2 of another shape";
    write_text_file("k.c", "int main(void) { return 7; }");
    require_status(RUN(compiler, "--target=cpu", "k.c", "-o", "k.so"), 0);
    gpu_image images[2] = {{later, sizeof later}};
    images[1].data = read_whole_file("k.so", &images[1].size);
    struct text both = {0};
    bundle_write(images, 2, &both);
    FILE *file = fopen("k.gpu", "wb");
    ck_assert(file && fwrite(both.data, both.length, 1, file) == 1 && fclose(file) == 0);
    struct outcome outcome = RUN(cgpu, "inspect", "k.gpu");
    require_output(outcome, "skipped, 32 bytes: the image has format version 2");
    require_output(outcome, "  kernel main(");
    // The mock comes first in the order of selection, and has nothing that it can run.
    unsetenv("CGPU_BACKEND");
    setenv("LD_LIBRARY_PATH", MOCK, 1);
    setenv("CGPU_DISABLE", "hip,vulkan", 1);
    require_status(RUN(cgpu, "run", "k.gpu"), 7);
}

START_TEST(each_command_has_help_and_a_version) {
    require_output(RUN(cgpu, "--help"), "usage: cgpu run");
    static const char *const commands[] = {"info", "inspect", "run"};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        require_output(RUN(cgpu, commands[i], "--help"), commands[i]);
        require_output(RUN(cgpu, commands[i], "--version"), gpu_version());
    }
}

START_TEST(a_wrong_command_line_is_named) {
    static const char *const cases[][5] = {
        {"give a command"},
        {"no command 'fly'", "fly"},
        {"needs a file", "run"},
        {"no option '--fast'", "run", "--fast", "a.c"},
        {"--kernel needs a value", "run", "a.c", "--kernel"},
        {"no backend 'metal'", "run", "--backend=metal", "a.c"},
        {"got '0'", "run", "--grid=0", "a.c"},
        {"got '1,2,3,4'", "run", "--grid=1,2,3,4", "a.c"},
        {"got '4294967296'", "run", "--block=4294967296", "a.c"},
        {"got '2,'", "run", "--block=2,", "a.c"},
        {"got '1T'", "run", "--heap-size=1T", "a.c"},
        {"got '-1'", "run", "--stack-size=-1", "a.c"},
        {"need a --kernel", "run", "--grid=2", "a.c"},
        {"already built", "run", "--checked", "a.gpu"},
        {"one bundle", "run", "a.gpu", "b.gpu"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        require_errors(RUN(cgpu, cases[i][1], cases[i][2], cases[i][3]), 2, cases[i][0]);
}

START_TEST(run_builds_and_gives_mains_status) {
    write_text_file("it's a $(file).c",
                    "#include <stdio.h>\nint twice(int);\nint main(void) { puts(WORDS); return twice(21); }");
    write_text_file("b.c", "int twice(int x) { return 2 * x; }");
    struct outcome outcome = RUN_ON_CPU("-O1", "-g", "-D", "WORDS=\"a; b\"", "it's a $(file).c", "b.c");
    ck_assert_str_eq(require_status(outcome, 42).output, "a; b\n");
    write_text_file("b.c", "int main(void) { return 1 +; }");
    require_errors(RUN_ON_CPU("b.c"), 1, "b.c:1:");
}

START_TEST(run_takes_kernels_in_order_and_stops_at_a_failure) {
    write_text_file("k.c", "#include <gpu.h>\n#include <stdio.h>\nunsigned n;\n"
                           "GPU_KERNEL void count(void) { gpu_atomic_add(&n, 1); }\n"
                           "GPU_KERNEL void show(void) { if (gpu_atomic_exchange(&n, 0) == 240) puts(\"all\"); }\n"
                           "GPU_KERNEL void fail(void) { gpu_panic(\"on purpose\"); }\n");
    require_status(RUN(compiler, "--target=cpu", "k.c", "-o", "k.so"), 0);
    struct outcome outcome = RUN(cgpu, "run", "--grid=2,3", "--block", "4,5,2", "--kernel=count", "--kernel=show",
                                 "--kernel=fail", "--kernel=count", "--kernel=show", "--backend=cpu", "k.so");
    require_errors(outcome, 1, "k.c:6: panic: on purpose");
    ck_assert_str_eq(outcome.output, "all\n");
    require_errors(RUN_ON_CPU("k.so"), 1, "no kernel named 'main'; it has count, fail, show");
    require_errors(RUN_ON_CPU("--kernel=add", bundle), 1, "it takes 3 arguments");
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, enter_scratch_folder, leave_scratch_folder);
    add_device_test(tests, a_program_may_end_in_any_way);
    tcase_add_loop_test(tests, nothing_calls_a_driver_that_has_torn_itself_down, 0, sizeof endings / sizeof *endings);
    tcase_add_test(tests, only_the_library_that_is_needed_is_loaded);
    tcase_add_test(tests, info_gives_devices_and_reasons);
    tcase_add_test(tests, info_outlives_a_driver_that_aborts);
    tcase_add_test(tests, inspect_lists_signatures_and_needs);
    tcase_add_test(tests, a_bundle_with_a_later_releases_image_is_shown_and_run);
    tcase_add_test(tests, each_command_has_help_and_a_version);
    tcase_add_test(tests, a_wrong_command_line_is_named);
    tcase_add_test(tests, run_builds_and_gives_mains_status);
    tcase_add_test(tests, run_takes_kernels_in_order_and_stops_at_a_failure);
}
