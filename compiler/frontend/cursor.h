// Names and positions from libclang, as strings that are never freed.
#pragma once

#include "compiler/frontend/frontend.h"

#include <clang-c/Index.h>

static inline char *take_text(CXString string) {
    const char *text = clang_getCString(string);
    char *copy = format_text("%s", text ? text : "");
    clang_disposeString(string);
    return copy;
}

static inline char *name_of(CXCursor cursor) { return take_text(clang_getCursorSpelling(cursor)); }

static inline char *site_of(CXCursor cursor) {
    CXString file;
    unsigned line, column;
    clang_getPresumedLocation(clang_getCursorLocation(cursor), &file, &line, &column);
    return format_text("%s:%u", take_text(file), line);
}

struct line_range lines_of(CXCursor cursor, const char *function);

/// NULL if libclang fails altogether.
CXTranslationUnit parse_source(const struct program *program, const struct source *source);
CXTranslationUnit parse_with_warnings(const struct program *program, const struct source *source);

/// Whether this is the error that compile_with_variable_arrays gets around.
bool is_about_variable_array(CXDiagnostic diagnostic);

bool is_annotated(CXCursor declaration, char *annotation);

/// Adds a kernel's signature, without its offsets. Refuses the types that the host would lay out otherwise.
void read_kernel(struct program *program, CXCursor function);

/// If the expression is an atomic operation or a fence that asks for the system's scope, notes its lines.
void note_system_scope(struct source *source, CXCursor expression, const char *function);
/// Notes the expression if it dereferences a cast, or asks for less alignment than its type has.
void note_cast_access(struct source *source, CXCursor expression, CXCursor parent, const char *function);
