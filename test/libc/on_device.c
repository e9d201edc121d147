// program.c prints the same on each device as it does when the host's compiler and C library build it.
#include "program.gpu.h"
#include "test/support/devices.h"

#include <stdio.h>
#include <stdlib.h>

int host_main(void);

static void keep_text(void *file, gpu_output output, const char *text, size_t length) {
    (void)output;
    fwrite(text, 1, length, file);
}

static char *host_text(void) {
    char *text;
    size_t length;
    FILE *terminal = stdout;
    stdout = open_memstream(&text, &length);
    host_main();
    fclose(stdout);
    stdout = terminal;
    return text;
}

static char *device_text(int device) {
    char *text;
    size_t length;
    FILE *file = open_memstream(&text, &length);
    gpu_context *context = open_device(device, &(gpu_context_desc){.print = keep_text, .print_user_data = file});
    gpu_module *module;
    REQUIRE_OK(gpu_module_load(context, program_image(), NULL, &module));
    REQUIRE_OK(gpu_module_launch(module, "main", gpu_launch_linear(1, 1), NULL, 0));
    REQUIRE_OK(gpu_context_synchronize(context));
    gpu_context_close(context);
    fclose(file);
    return text;
}

START_TEST(ordinary_c_prints_what_the_host_does) {
    char *expected = host_text(), *actual = device_text(_i), *expected_rest = expected, *actual_rest = actual;
    ck_assert_uint_gt(strlen(expected), 1000);
    while (expected_rest && actual_rest) ck_assert_str_eq(strsep(&actual_rest, "\n"), strsep(&expected_rest, "\n"));
    ck_assert(!expected_rest && !actual_rest);
    free(expected);
    free(actual);
}
END_TEST

void add_tests(TCase *tests) { add_device_test(tests, ordinary_c_prints_what_the_host_does); }
