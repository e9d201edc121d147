// Check knows no skips, so they are counted here. Each is a line that starts with "skipped: ", which CI looks for.
#include "test.h"

#include "tools/cgpu/lavapipe.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { SKIPPED = 77, TIMEOUT_SECONDS = 300 };

static bool has_deselected_tests;
static int skipped_before_running;
static int *skipped_while_running; ///< In memory that is shared with each test's process.

void skip_all(const char *reason) {
    printf("skipped: %s\n", reason);
    exit(SKIPPED);
}

void report_skip(const char *format, ...) {
    printf("skipped: %s: ", tcase_name());
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    ++*skipped_while_running;
}

void add_skipped_test(const TTest *test, const char *reason) {
    printf("skipped: %s: %s\n", test->name, reason);
    skipped_before_running++;
}

void note_deselected_test(void) { has_deselected_tests = true; }

int main(int argc, char **argv) {
    skipped_while_running = mmap(NULL, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (skipped_while_running == MAP_FAILED) abort();
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    lavapipe_offer(LAVAPIPE_FOLDER);
    TCase *tests = tcase_create("tests");
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    add_tests(tests);
    Suite *suite = suite_create(argc > 0 ? argv[0] : "cgpu");
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner), passed = srunner_ntests_run(runner) - failed - *skipped_while_running;
    srunner_free(runner);
    printf("%d passed, %d failed, %d skipped\n", passed, failed, skipped_before_running + *skipped_while_running);
    if (failed > 0) return EXIT_FAILURE;
    if (passed > 0) return EXIT_SUCCESS;
    if (skipped_before_running + *skipped_while_running > 0) return SKIPPED;
    if (has_deselected_tests) skip_all("its tests are for other backends");
    return EXIT_FAILURE;
}
