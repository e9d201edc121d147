#include "common/text.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_CAPACITY = 256, READ_STEP = 64 << 10 };

bool text_reserve(struct text *text, size_t extra) {
    if (extra > SIZE_MAX / 4 - text->length) text->failed = true;
    if (text->failed) return false;
    size_t needed = text->length + extra + 1;
    if (needed <= text->capacity) return true;
    size_t capacity = text->capacity ? 2 * text->capacity : LEAST_CAPACITY;
    if (capacity < needed) capacity = needed;
    char *data = realloc(text->data, capacity);
    if (!data) {
        text->failed = true;
        return false;
    }
    data[text->length] = '\0'; // NOLINT(clang-analyzer-security.ArrayBound): `needed` counts this byte.
    text->data = data;
    text->capacity = capacity;
    return true;
}

void text_append(struct text *text, const void *bytes, size_t length) {
    if (!text_reserve(text, length)) return;
    if (length) memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void text_vprintf(struct text *text, const char *format, va_list arguments) {
    va_list measured;
    va_copy(measured, arguments);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    if (length < 0) text->failed = true;
    if (length < 0 || !text_reserve(text, (size_t)length)) return;
    vsnprintf(text->data + text->length, (size_t)length + 1, format, arguments);
    text->length += (size_t)length;
}

void text_printf(struct text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

static int append_stream(struct text *text, FILE *file, size_t limit) {
    // Where the size is known, a file that is too long is refused without reading it.
    if (fseek(file, 0, SEEK_END) == 0) {
        long size = ftell(file);
        if (fseek(file, 0, SEEK_SET) != 0) return errno;
        // A folder claims an enormous size, and only a read tells it apart.
        if (size > 0 && (size_t)size > limit) return fgetc(file) == EOF && ferror(file) ? errno : EFBIG;
    }
    size_t start = text->length;
    while (text_reserve(text, READ_STEP)) {
        text->length += fread(text->data + text->length, 1, READ_STEP, file);
        text->data[text->length] = '\0'; // NOLINT(clang-analyzer-security.ArrayBound): at most READ_STEP came.
        if (ferror(file)) return errno ? errno : EIO;
        if (text->length - start > limit) return EFBIG;
        if (feof(file)) return 0;
    }
    return ENOMEM;
}

int text_append_file(struct text *text, const char *path, size_t limit) {
    FILE *file = fopen(path, "rb");
    if (!file) return errno;
    int error = append_stream(text, file, limit);
    fclose(file);
    return error;
}

void text_free(struct text *text) {
    free(text->data);
    *text = (struct text){0};
}
