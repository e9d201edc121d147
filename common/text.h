// A growing run of bytes, for the host library and the tools.
#pragma once

#include "common/printf_like.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

/// Start from zeros. After a failed allocation appends do nothing, so one check of `failed` at the end is enough.
struct text {
    char *data; ///< From malloc. Null-terminated once anything, even nothing, has been appended.
    size_t length, capacity;
    bool failed;
};

/// Makes room for `extra` more bytes and a terminator.
bool text_reserve(struct text *text, size_t extra);
void text_append(struct text *text, const void *bytes, size_t length);
PRINTF_LIKE(2, 3) void text_printf(struct text *text, const char *format, ...);
PRINTF_LIKE(2, 0) void text_vprintf(struct text *text, const char *format, va_list arguments);
/// Appends a whole file, unless it is longer than `limit`. Returns 0 or an errno value (EFBIG for the limit).
int text_append_file(struct text *text, const char *path, size_t limit);
void text_free(struct text *text);
