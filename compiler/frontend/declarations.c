// Reads with libclang what the IR of a source would not say.
#include "compiler/frontend/cursor.h"

struct reader {
    struct program *program;
    struct source *source;
    const char *function; ///< The one being read, or NULL.
};

static enum CXChildVisitResult find_annotation(CXCursor child, CXCursor parent, CXClientData wanted) {
    (void)parent;
    bool found = child.kind == CXCursor_AnnotateAttr && strcmp(name_of(child), wanted) == 0;
    return found ? CXChildVisit_Break : CXChildVisit_Continue;
}

bool is_annotated(CXCursor declaration, char *annotation) {
    return clang_Cursor_hasAttrs(declaration) && clang_visitChildren(declaration, find_annotation, annotation);
}

static void read_variable_declaration(const struct reader *reader, CXCursor variable) {
    if (clang_Cursor_hasVarDeclGlobalStorage(variable) != 1) return;
    bool has_initializer = !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(variable));
    if (has_initializer && is_annotated(variable, SHARED_SECTION))
        fatal_at(site_of(variable),
                 "the shared variable '%s' cannot have an initializer: assign to it, then call gpu_sync_threads()",
                 name_of(variable));
    if (!has_initializer && clang_Cursor_hasVarDeclExternalStorage(variable)) return;
    const char *name = name_of(variable);
    note_definition(reader->function ? format_text("%s.%s", reader->function, name) : name, site_of(variable));
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data) {
    const struct reader *reader = data;
    const struct options *options = reader->program->options;
    if (cursor.kind == CXCursor_VarDecl) read_variable_declaration(reader, cursor);
    if (reader->function) note_system_scope(reader->source, cursor, reader->function);
    if (reader->function && options->checked && !options->allows_unaligned)
        note_cast_access(reader->source, cursor, parent, reader->function);
    if (cursor.kind != CXCursor_FunctionDecl || !clang_isCursorDefinition(cursor)) return CXChildVisit_Recurse;

    struct reader inner = {reader->program, reader->source, name_of(cursor)};
    note_definition(inner.function, site_of(cursor));
    // A function of the library has been declared before, by a header or by clang.
    if (!clang_equalCursors(cursor, clang_getCanonicalCursor(cursor)))
        strings_add(&reader->program->own_functions, inner.function);
    if (is_annotated(cursor, KERNEL_ANNOTATION)) {
        read_kernel(reader->program, cursor);
        strings_add(&reader->source->kernels, inner.function);
    }
    clang_visitChildren(cursor, visit, &inner);
    return CXChildVisit_Continue;
}

static void protect_header(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData program) {
    (void)stack, (void)depth;
    protect_input(((const struct program *)program)->options, take_text(clang_getFileName(file)));
}

static const char *first_error(CXTranslationUnit unit, struct source *source) {
    const char *error = NULL;
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
        if (is_about_variable_array(diagnostic))
            source->has_variable_arrays = true;
        else if (!error && clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error)
            error = take_text(clang_getDiagnosticSpelling(diagnostic));
    }
    return error;
}

static CXTranslationUnit parse(const struct program *program, const struct source *source, bool warns) {
    static CXIndex index;
    if (!index) index = clang_createIndex(false, false);
    struct strings command = clang_command(program, source);
    if (!warns) strings_add(&command, "-w");
    // Each array of variable length counts as an error.
    STRINGS_ADD(&command, "-ferror-limit=0", "-Wno-fatal-errors", "-resource-dir", clang_resource_folder());
    CXTranslationUnit unit;
    bool is_read =
        !clang_parseTranslationUnit2FullArgv(index, source->path, command.items, (int)command.count, NULL, 0, 0, &unit);
    ir_catch_errors(); // libclang has put in a handler of its own, which aborts.
    return is_read ? unit : NULL;
}

CXTranslationUnit parse_source(const struct program *program, const struct source *source) {
    return parse(program, source, false);
}

CXTranslationUnit parse_with_warnings(const struct program *program, const struct source *source) {
    return parse(program, source, true);
}

const char *read_declarations(struct program *program, struct source *source) {
    CXTranslationUnit unit = parse_source(program, source);
    const char *error = unit ? first_error(unit, source) : "it does not say why";
    if (error) return error;
    clang_getInclusions(unit, protect_header, program);
    clang_visitChildren(clang_getTranslationUnitCursor(unit), visit, &(struct reader){program, source, NULL});
    clang_disposeTranslationUnit(unit);
    return NULL;
}
