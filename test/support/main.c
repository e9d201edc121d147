#include "test.h"

#include "tools/cgpu/lavapipe.h"

#include <stdio.h>
#include <stdlib.h>

enum { SKIPPED = 77, TIMEOUT_SECONDS = 300 };

void skip_all(const char *reason) {
    printf("skipped: %s\n", reason);
    exit(SKIPPED);
}

int main(int argc, char **argv) {
    lavapipe_offer(LAVAPIPE_FOLDER);
    TCase *tests = tcase_create("tests");
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    add_tests(tests);
    Suite *suite = suite_create(argc > 0 ? argv[0] : "cgpu");
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
