// ", debug" would make the driver compile without optimizing, and the DWARF sections name types that ptxas rejects.
#include "compiler/nvptx/nvptx.h"

#include <stdio.h>
#include <stdlib.h>

static void remove_all(char *line, const char *unwanted) {
    for (char *found; (found = strstr(line, unwanted));)
        memmove(found, found + strlen(unwanted), strlen(found + strlen(unwanted)) + 1);
}

/// A variable's line without its linkage and its initializer, as " .global .align 8 .u64 first[3]".
struct variable {
    char *name, *text;
};

/// Those of the visible variables that have initializers, sorted by name.
struct variables {
    struct variable *items;
    size_t count;
};

static int compare_names(const void *a, const void *b) {
    return strcmp(((const struct variable *)a)->name, ((const struct variable *)b)->name);
}

static struct variables find_variables(const char *ptx) {
    const char *visible = "\n.visible";
    struct variables variables = {0};
    for (const char *line = ptx; (line = strstr(line, visible));) {
        line += strlen(visible);
        size_t length = strcspn(line, "=\n");
        if (line[length] != '=') continue;
        char *text = format_text("%.*s", (int)length - 1, line);
        const char *name = strrchr(text, ' ') + 1;
        APPEND(variables.items, variables.count) =
            (struct variable){format_text("%.*s", (int)strcspn(name, "["), name), text};
    }
    if (variables.count) qsort(variables.items, variables.count, sizeof *variables.items, compare_names);
    return variables;
}

/// A declaration must repeat the type of the definition that follows it, which the back end chose from the contents.
static char *match_definition(char *declaration, const struct variables *variables) {
    *strstr(declaration, NVPTX_FORWARD_SUFFIX) = '\0';
    struct variable wanted = {.name = strrchr(declaration, ' ') + 1};
    const struct variable *found =
        variables->count ? bsearch(&wanted, variables->items, variables->count, sizeof wanted, compare_names) : NULL;
    if (!found) fatal("internal error: the PTX lacks a definition of %s", wanted.name);
    return format_text(".extern%s;", found->text);
}

/// The back end cannot reverse a branch, so it hops over a jump instead. ptxas takes that for the order in which to lay
/// out the code, and puts each failed check in the way of the usual path. This moves `*rest` past the jump.
static char *reverse_hop(char *line, const char **rest) {
    enum { LOOKED_AT = 256 };
    char predicate[32], near[64], far[64], next[64], following[LOOKED_AT + 1] = "";
    int jump_end = 0;
    if (sscanf(line, " @%%%31s bra %63[^;]", predicate, near) != 2) return line;
    memcpy(following, *rest, strnlen(*rest, LOOKED_AT));
    if (sscanf(following, " bra.uni %63[^;];%n %63[^:]", far, &jump_end, next) != 2 || strcmp(next, near) != 0)
        return line;
    *rest += jump_end;
    free(line);
    return format_text("\t@!%%%s bra \t%s;", predicate, far);
}

/// PTX has no escapes, so a quote would end the path early. One that is not plain text is shown with question marks.
static void simplify_path(char *line) {
    char *end = strrchr(line, '"'), *out = strchr(line, '"') + 1;
    const char *in = out;
    while (in < end) {
        size_t escape = *in != '\\' ? 0 : in[1] >= '0' && in[1] <= '7' ? strlen("\\377") : strlen("\\n");
        *out++ = (char)(escape ? '?' : *in);
        in += escape ? escape : 1;
    }
    memmove(out, end, strlen(end) + 1);
}

/// In an initializer, the assembler takes an address with a negative offset only as a sum.
static char *add_negative_offsets(const char *line) {
    struct text text = {0};
    for (const char *c = line; *c; c++) {
        if (*c == '-' && (c[-1] == ')' || strchr(IDENTIFIER_CHARACTERS, c[-1]))) text_append(&text, "+", 1);
        text_append(&text, c, 1);
    }
    if (text.failed) fatal("out of memory");
    return text.data;
}

/// The back end declares a 128-bit parameter with a type that needs PTX 8.3, though it uses only the halves.
static char *declare_as_bytes(const char *line) {
    const char *wide = ".param .b128";
    struct text text = {0};
    for (const char *found; (found = strstr(line, wide));) {
        const char *name = found + strlen(wide) + strspn(found + strlen(wide), " \t");
        int length = (int)strspn(name, IDENTIFIER_CHARACTERS);
        text_printf(&text, "%.*s.param .align 16 .b8 %.*s[16]", (int)(found - line), line, length, name);
        line = name + length;
    }
    if (text.length) text_printf(&text, "%s", line);
    if (text.failed) fatal("out of memory");
    return text.data;
}

/// Frees the old line, unless there is no new one.
static void replace_line(char **line, char *replacement) {
    if (!replacement) return;
    free(*line);
    *line = replacement;
}

void nvptx_tidy_text(const char *ptx, const struct strings *clashing, struct text *code) {
    struct variables variables = find_variables(ptx);
    bool in_section = false;
    while (*ptx) {
        size_t length = strcspn(ptx, "\n");
        char *line = format_text("%.*s", (int)length, ptx);
        ptx += length + (ptx[length] == '\n');
        if (starts_with(line, ".extern") && strstr(line, NVPTX_FORWARD_SUFFIX))
            replace_line(&line, match_definition(line, &variables));
        replace_line(&line, nvptx_shorten_table(line));
        line = reverse_hop(line, &ptx);
        replace_line(&line, nvptx_avoid_assembler_faults(line));
        replace_line(&line, declare_as_bytes(line));
        if (*line == '.' && strchr(line, '=') && strchr(line, '-')) replace_line(&line, add_negative_offsets(line));
        remove_all(line, NVPTX_FORWARD_SUFFIX);
        if (clashing->count) replace_line(&line, nvptx_resolve_names(line, clashing));
        const char *start = line + strspn(line, " \t");
        if (starts_with(start, ".file")) simplify_path(line);
        if (starts_with(start, ".extern .func")) fatal("internal error: the PTX has an undefined function: %s", start);
        if (starts_with(start, ".target")) remove_all(line, ", debug");
        // A line table names inlined functions through .debug_str.
        in_section |= starts_with(start, ".section") && !strstr(start, ".debug_str");
        if (!in_section && *start && !starts_with(start, "//")) text_printf(code, "%s\n", line);
        in_section &= !ends_with(start, "}");
        free(line);
    }
}
