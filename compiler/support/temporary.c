// The temporary folder is removed by a process that waits for all the others to end, so that neither a signal nor a
// crash can leave it behind. They all hold one end of a pipe, and it reads the other.
#include "compiler/support/support.h"

#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t owner, cleaner;
static int lifeline[2];

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static _Noreturn void clean_when_alone(const char *folder) {
    enum { OPEN_FOLDERS = 4 };
    setsid();
    close(lifeline[1]);
    for (char byte; read(lifeline[0], &byte, 1) > 0;) continue;
    _exit(nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) != 0);
}

static void wait_for_cleaner(void) {
    if (getpid() != owner) return;
    close(lifeline[1]);
    waitpid(cleaner, NULL, 0);
}

const char *temporary_folder(void) {
    static char *folder;
    if (folder) return folder;
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent) parent = "/tmp";
    folder = format_text("%s/cgpu-cc-XXXXXX", parent);
    sigset_t usual = hold_signals();
    if (pipe(lifeline) != 0 || !mkdtemp(folder))
        fatal("cannot make a temporary folder in %s: %s", parent, strerror(errno));
    cleaner = fork();
    if (cleaner == 0) clean_when_alone(folder);
    if (cleaner < 0) {
        int error = errno;
        rmdir(folder);
        fatal("cannot start a process: %s", strerror(error));
    }
    owner = getpid();
    atexit(wait_for_cleaner);
    sigprocmask(SIG_SETMASK, &usual, NULL);
    return folder;
}
