#include "test/programs/programs.h"

#include "common/text.h"

#include <ctype.h>
#include <dirent.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_BAD_INPUT = 2 };

static const char heading_mark[] = "== ", expected_suffix[] = ".expected", bundle_suffix[] = ".gpu";

void *resize_array(void *array, size_t count, size_t element_size) {
    array = reallocarray(array, count, element_size);
    if (!array) errx(EXIT_FAILURE, "out of memory");
    return array;
}

static bool read_count(const char *text, uint32_t *count) {
    char *end;
    unsigned long long number = strtoull(text, &end, 10);
    *count = (uint32_t)number;
    return isdigit((unsigned char)*text) && !*end && number > 0 && number <= UINT32_MAX;
}

/// Each argument's bytes overwrite its digits.
static bool read_arguments(char *list, struct section *section) {
    for (char *digits; (digits = strsep(&list, ","));) {
        size_t length = strlen(digits);
        if (length == 0 || length % 2 || strspn(digits, "0123456789abcdefABCDEF") != length) return false;
        for (size_t i = 0; i < length / 2; i++) {
            char pair[] = {digits[2 * i], digits[2 * i + 1], '\0'};
            digits[i] = (char)strtoul(pair, NULL, 16);
        }
        *APPEND(section->arguments, section->argument_count) = gpu_arg_bytes(digits, length / 2);
    }
    return true;
}

static bool read_setting(const char *name, char *value, struct section *section) {
    if (!value) return false;
    if (strcmp(name, "grid") == 0) return read_count(value, &section->grid);
    if (strcmp(name, "block") == 0) return read_count(value, &section->block);
    if (strcmp(name, "warp") == 0) return read_count(value, &section->warp_size);
    if (strcmp(name, "stack") == 0) return read_count(value, &section->stack_size);
    return strcmp(name, "args") == 0 && read_arguments(value, section);
}

static struct section read_heading(const char *path, size_t line_number, char *heading) {
    char *rest;
    struct section section = {.kernel = strtok_r(heading, " ", &rest), .grid = 1, .block = 1};
    if (!section.kernel) errx(EXIT_BAD_INPUT, "%s:%zu: the heading names no kernel", path, line_number);
    for (char *value; (value = strtok_r(NULL, " ", &rest));) {
        const char *name = strsep(&value, "=");
        if (!read_setting(name, value, &section))
            errx(EXIT_BAD_INPUT, "%s:%zu: '%s' is not a valid grid=N, block=N, warp=N, stack=N or args=HEX,...", path,
                 line_number, name);
    }
    return section;
}

static struct bundle read_sections(const char *path) {
    struct text file = {0};
    int error = text_append_file(&file, path, SIZE_MAX / 2);
    if (error) errx(EXIT_BAD_INPUT, "%s: %s", path, strerror(error));
    struct bundle bundle = {0};
    struct section *section = NULL;
    char *end = file.data + file.length;
    size_t line_number = 1;
    for (char *line = file.data, *next; line < end; line = next, line_number++) {
        char *newline = memchr(line, '\n', (size_t)(end - line));
        next = newline ? newline + 1 : end;
        if (strncmp(line, heading_mark, strlen(heading_mark)) == 0) {
            if (newline) *newline = '\0';
            section = APPEND(bundle.sections, bundle.section_count);
            *section = read_heading(path, line_number, line + strlen(heading_mark));
            section->text = next;
        } else if (section) {
            section->text_length += (size_t)(next - line);
        } else {
            break;
        }
    }
    if (!section) errx(EXIT_BAD_INPUT, "%s:1: the file must start with '== KERNEL'", path);
    return bundle;
}

static char *join_path(const char *folder, const char *name, size_t name_length, const char *suffix) {
    char *path;
    if (asprintf(&path, "%s/%.*s%s", folder, (int)name_length, name, suffix) < 0) errx(EXIT_FAILURE, "out of memory");
    return path;
}

static bool ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length > suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

static int is_program_file(const struct dirent *entry) {
    return ends_with(entry->d_name, expected_suffix) || ends_with(entry->d_name, bundle_suffix);
}

/// Reads the files of one NAME, which sorting has put side by side, and gives their number.
static size_t read_program(const char *folder, struct dirent **files, size_t file_count, struct bundle_list *bundles) {
    const char *name = files[0]->d_name;
    size_t name_length = strcspn(name, "."), bundles_before = bundles->count, count = 0;
    char *expected_path = join_path(folder, name, name_length, expected_suffix);
    struct bundle bundle = read_sections(expected_path);
    for (; count < file_count && strncmp(files[count]->d_name, name, name_length + 1) == 0; count++) {
        const char *file = files[count]->d_name;
        if (!ends_with(file, bundle_suffix)) continue;
        bundle.path = join_path(folder, file, strlen(file), "");
        *APPEND(bundles->items, bundles->count) = bundle;
    }
    if (bundles->count == bundles_before) errx(EXIT_BAD_INPUT, "%s has no bundle beside it", expected_path);
    free(expected_path);
    return count;
}

void read_program_folder(const char *folder, struct bundle_list *bundles) {
    struct dirent **files;
    int count = scandir(folder, &files, is_program_file, alphasort);
    if (count < 0) err(EXIT_BAD_INPUT, "%s", folder);
    if (count == 0) errx(EXIT_BAD_INPUT, "%s has no programs", folder);
    for (size_t i = 0; i < (size_t)count;) i += read_program(folder, files + i, (size_t)count - i, bundles);
    for (int i = 0; i < count; i++) free(files[i]);
    free(files);
}
