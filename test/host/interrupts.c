// `cgpu run`, ended by a signal while it builds.
#include "test/support/process.h"

#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const int signals[] = {SIGHUP, SIGINT, SIGTERM};

/// The sources are pipes. The build has made its folder when it has read the first, and then waits for the second.
START_TEST(an_interrupted_run_leaves_no_files) {
    ck_assert(mkfifo("a.c", S_IRWXU) == 0 && mkfifo("b.c", S_IRWXU) == 0 && mkdir("temporary", S_IRWXU) == 0);
    pid_t child = fork();
    if (child == 0) {
        signal(signals[_i], SIG_DFL);
        setenv("TMPDIR", "temporary", 1);
        execl(CGPU, CGPU, "run", "--backend=cpu", "a.c", "b.c", (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    write_text_file("a.c", "int main(void) {}");
    int second = open("b.c", O_WRONLY), status;
    ck_assert_msg(rmdir("temporary") != 0, "the build has made no files");
    // To cgpu alone, as `kill` and `timeout --foreground` send it.
    kill(child, signals[_i]);
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    bool is_empty = rmdir("temporary") == 0;
    close(second);
    ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == signals[_i]);
    ck_assert(is_empty);
}

void add_tests(TCase *tests) {
    tcase_set_timeout(tests, 60);
    tcase_add_checked_fixture(tests, enter_scratch_folder, leave_scratch_folder);
    tcase_add_loop_test(tests, an_interrupted_run_leaves_no_files, 0, sizeof signals / sizeof *signals);
}
