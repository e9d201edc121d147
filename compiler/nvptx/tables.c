// The back end writes a variable byte by byte, and the driver spends time and a hundred bytes of memory on each number.
// A large one is written again in words:
//
//     .align 1 .b8 t[65536] = {1, 1, 0, 0, 0, 0, 0, 0, 7, ...};     ->     .align 8 .b64 t[8192] = {257,7,...};
#include "compiler/nvptx/nvptx.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LONG_LINE = 64 << 10 };

/// Appends the bytes of a list such as "1, 2};" as little-endian numbers of `unit` bytes.
static void append_words(struct text *text, const char *list, unsigned unit) {
    for (bool goes_on = true; goes_on;) {
        uint64_t word = 0;
        for (unsigned i = 0; i < unit && goes_on; i++) {
            char *end;
            word |= (uint64_t)strtoul(list, &end, 10) << 8 * i;
            goes_on = *end == ',';
            list = end + 1;
        }
        text_printf(text, "%" PRIu64 "%s", word, goes_on ? "," : "};");
    }
}

/// The host learns a variable's size from the driver, so the words must fill it exactly.
static void write_in_words(struct text *text, const char *line, const char *list) {
    const char *alignment = strstr(line, ".align ") + strlen(".align ");
    const char *name = strstr(line, " .b8 ") + strlen(" .b8 ");
    const char *bracket = strchr(name, '[');
    uint64_t size = strtoull(bracket + 1, NULL, 10), old_alignment = strtoull(alignment, NULL, 10);
    unsigned unit = sizeof(uint64_t);
    while (size % unit) unit /= 2;
    text_printf(text, "%.*s%" PRIu64 " .b%u %.*s[%" PRIu64 "] = {", (int)(alignment - line), line,
                old_alignment > unit ? old_alignment : unit, 8 * unit, (int)(bracket - name), name, size / unit);
    append_words(text, list, unit);
}

char *nvptx_shorten_table(const char *line) {
    const char *list = *line == '.' && strlen(line) >= LONG_LINE ? strstr(line, "] = {") : NULL;
    if (!list) return NULL;
    list += strlen("] = {");
    struct text text = {0};
    if (strstr(line, " .b8 ") && list[strspn(list, "0123456789, ")] == '}') {
        write_in_words(&text, line, list);
    } else { // It has addresses. Without the spaces, its zeros can be packed.
        text_append(&text, line, (size_t)(list - line));
        for (const char *c = list; *c; c++) text_append(&text, c, *c != ' ');
    }
    if (text.failed) fatal("out of memory");
    return text.data;
}
