#include "compiler/support/support.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

void vfatal_at(const char *site, const char *format, va_list arguments) {
    fprintf(stderr, "%s: error: ", site);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

void fatal_at(const char *site, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfatal_at(site, format, arguments);
}

void fatal(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfatal_at("cgpu-cc", format, arguments);
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size ? size : 1);
    if (!memory) fatal("out of memory");
    return memory;
}

void *grow(void *array, size_t count, size_t size) {
    bool is_full = (count & (count - 1)) == 0;
    char *grown = is_full ? realloc(array, (count ? 2 * count : 1) * size) : array;
    if (!grown) fatal("out of memory");
    memset(grown + count * size, 0, size);
    return grown;
}

char *format_text(const char *format, ...) {
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    if (text.failed) fatal("out of memory");
    // A text starts with room to grow, and this one may live long.
    char *fitted = realloc(text.data, text.length + 1);
    return fitted ? fitted : text.data;
}

bool starts_with(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

bool ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

void strings_add(struct strings *list, const char *item) {
    list->items = (const char **)grow((void *)list->items, list->count + 1, sizeof *list->items);
    list->items[list->count++] = item;
}

void strings_add_all(struct strings *list, const char *const *items) {
    for (; items && *items; items++) strings_add(list, *items);
}

bool strings_contain(const struct strings *list, const char *item) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], item) == 0) return true;
    return false;
}

struct strings split_at_commas(const char *text) {
    struct strings list = {0};
    for (;; text++) {
        size_t length = strcspn(text, ",");
        strings_add(&list, format_text("%.*s", (int)length, text));
        text += length;
        if (!*text) return list;
    }
}

bool is_any_of(const char *word, const char *list) {
    for (;; list++) {
        size_t length = strcspn(list, ",");
        if (strncmp(word, list, length) == 0 && !word[length]) return true;
        list += length;
        if (!*list) return false;
    }
}

const char *file_name_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool is_same_file(const char *path, const char *other) {
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

void read_file(const char *path, struct text *contents) {
    int error = text_append_file(contents, path, SIZE_MAX);
    if (error) fatal("cannot read %s: %s", path, strerror(error));
}

static bool write_stream(FILE *file, const void *bytes, size_t size) {
    if (!file) return false;
    bool written = fwrite(bytes, 1, size, file) == size;
    return (file == stdout ? fflush(file) : fclose(file)) == 0 && written;
}

void write_file(const char *path, const void *bytes, size_t size) {
    struct stat existing;
    bool is_stdout = strcmp(path, "-") == 0;
    // Renaming over a device or a link would destroy it.
    if (is_stdout || (lstat(path, &existing) == 0 && !S_ISREG(existing.st_mode))) {
        if (!write_stream(is_stdout ? stdout : fopen(path, "wb"), bytes, size))
            fatal("cannot write %s: %s", path, strerror(errno));
        return;
    }
    char *temporary = format_text("%s.%ld~", path, (long)getpid());
    sigset_t usual = hold_signals();
    if (!write_stream(fopen(temporary, "wb"), bytes, size) || rename(temporary, path) != 0) {
        int error = errno;
        remove(temporary);
        fatal("cannot write %s: %s", path, strerror(error));
    }
    sigprocmask(SIG_SETMASK, &usual, NULL);
}

char *installed_path(const char *relative) {
    char *program = realpath("/proc/self/exe", NULL);
    if (!program) fatal("cannot find where this program is: %s", strerror(errno));
    for (int level = 0; level < 2 && strrchr(program, '/'); level++) *strrchr(program, '/') = '\0';
    return format_text("%s/%s", program, relative);
}

sigset_t hold_signals(void) {
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    return before;
}

/// Returns the exit status. `actions` may be NULL.
static int run_with(const struct strings *arguments, const posix_spawn_file_actions_t *actions) {
    const char *program = arguments->items[0];
    pid_t child;
    int error = posix_spawnp(&child, program, actions, NULL, (char *const *)arguments->items, environ);
    if (error) fatal("cannot run %s: %s", program, strerror(error));
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR) fatal("cannot wait for %s: %s", program, strerror(errno));
    if (WIFSIGNALED(status)) fatal("%s was ended by a signal: %s", program, strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status);
}

void run_program(const struct strings *arguments) {
    if (run_with(arguments, NULL) != 0) exit(EXIT_FAILURE);
}

void run_program_silently(const struct strings *arguments) {
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) ||
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0))
        fatal("out of memory");
    run_with(arguments, &actions);
    posix_spawn_file_actions_destroy(&actions);
}
