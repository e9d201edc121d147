// ", debug" would make the driver compile without optimizing, and the DWARF sections name types that ptxas rejects.
#include "tools/cgpu-cc/nvptx/nvptx.h"

#include <stdlib.h>

static void remove_all(char *line, const char *unwanted) {
    for (char *found; (found = strstr(line, unwanted));)
        memmove(found, found + strlen(unwanted), strlen(found + strlen(unwanted)) + 1);
}

void nvptx_tidy_text(const char *ptx, struct text *code) {
    bool in_section = false;
    while (*ptx) {
        size_t length = strcspn(ptx, "\n");
        char *line = format_text("%.*s", (int)length, ptx);
        ptx += length + (ptx[length] == '\n');
        const char *start = line + strspn(line, " \t");
        if (starts_with(start, ".extern .func")) fatal("internal error: the PTX has an undefined function: %s", start);
        if (starts_with(start, ".target")) remove_all(line, ", debug");
        remove_all(line, NVPTX_FORWARD_SUFFIX);
        // A line table names inlined functions through .debug_str.
        in_section |= starts_with(start, ".section") && !strstr(start, ".debug_str");
        if (!in_section && *start && !starts_with(start, "//")) text_printf(code, "%s\n", line);
        in_section &= !ends_with(start, "}");
        free(line);
    }
}
