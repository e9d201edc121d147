// Runs another program, for the rows that time one.
#include "bench.h"

#include <spawn.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static size_t count_words(const char *const *words) {
    size_t count = 0;
    while (words && words[count]) count++;
    return count;
}

/// Of two settings with one name, getenv finds the first. The caller frees.
static char **environment_with(const char *const *settings) {
    size_t added = count_words(settings), kept = count_words((const char *const *)environ);
    char **all = (char **)calloc(added + kept + 1, sizeof *all);
    for (size_t i = 0; all && i < added + kept; i++) all[i] = i < added ? (char *)settings[i] : environ[i - added];
    return all;
}

static double seconds_of(struct timeval time) { return (double)time.tv_sec + (double)time.tv_usec * 1e-6; }

struct process_times process_run(const char *const *words, const char *const *settings, void *answer, size_t size) {
    int ends[2], status = -1;
    if (pipe(ends) != 0) return (struct process_times){0};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, size ? ends[1] : STDERR_FILENO, STDOUT_FILENO);
    char **environment = environment_with(settings);
    pid_t child;
    double start = now();
    bool started =
        environment && posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words, environment) == 0;
    close(ends[1]);
    bool answered = !size || read(ends[0], answer, size) == (ssize_t)size;
    double until_answer = now() - start;
    close(ends[0]);
    posix_spawn_file_actions_destroy(&actions);
    free((void *)environment);
    struct rusage usage = {0};
    if (started) wait4(child, &status, 0, &usage);
    return (struct process_times){started, answered && status == 0, until_answer,
                                  seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime)};
}
