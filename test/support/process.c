#include "test/support/process.h"

#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char *read_and_close(FILE *file, size_t *size) {
    long length = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    if (length < 0 || fseek(file, 0, SEEK_SET) != 0) abort();
    char *text = calloc((size_t)length + 1, 1);
    if (!text || fread(text, 1, (size_t)length, file) != (size_t)length) abort();
    fclose(file);
    if (size) *size = (size_t)length;
    return text;
}

struct outcome run_process(const char *const *arguments) {
    FILE *output = tmpfile(), *errors = tmpfile();
    if (!output || !errors) abort();
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(errors), STDERR_FILENO);
    pid_t child;
    int status = posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    ck_assert_msg(status == 0, "cannot run %s", arguments[0]);
    posix_spawn_file_actions_destroy(&actions);
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    return (struct outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                            read_and_close(output, NULL), read_and_close(errors, NULL)};
}

static char *scratch_folder;

void enter_scratch_folder(void) {
    const char *parent = getenv("TMPDIR");
    ck_assert(asprintf(&scratch_folder, "%s/cgpu-test-XXXXXX", parent ? parent : "/tmp") > 0);
    ck_assert(mkdtemp(scratch_folder) && chdir(scratch_folder) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void leave_scratch_folder(void) { nftw(scratch_folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS); }

void write_text_file(const char *path, const char *text) {
    FILE *file = fopen(path, "wb");
    if (!file) ck_abort_msg("cannot write %s", path);
    fputs(text, file);
    ck_assert_int_eq(fclose(file), 0);
}

char *read_whole_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file) ck_abort_msg("cannot read %s", path);
    return read_and_close(file, size);
}
