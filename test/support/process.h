// Runs the project's programs as a user would, in a folder of the test's own.
#pragma once

#include "test/support/test.h"

#include <stddef.h>

struct outcome {
    int status; ///< The exit status, or 128 plus the signal that ended the program.
    char *output, *errors;
};

/// `arguments` ends with NULL. No shell is involved.
struct outcome run_process(const char *const *arguments);
#define RUN(...) run_process((const char *const[]){__VA_ARGS__, NULL})

/// A checked fixture: each test starts in a new, empty working directory, which is then removed.
void enter_scratch_folder(void);
void leave_scratch_folder(void);

void write_text_file(const char *path, const char *text);
/// The contents, null-terminated. `size` may be NULL.
char *read_whole_file(const char *path, size_t *size);

#define assert_contains(text, part) ck_assert_msg(strstr(text, part), "\"%s\" is not in: %.1500s", part, text)
#define assert_lacks(text, part) ck_assert_msg(!strstr(text, part), "\"%s\" is in: %.1500s", part, text)
