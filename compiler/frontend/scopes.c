// clang gives every atomic the same scope in nvptx64 IR, which we take for the device. Those that name the system's
// scope are found in the source, and then in the IR by their lines.
#include "compiler/frontend/cursor.h"

/// Builtins whose last argument is a scope, and the number that each gives the system's.
static const struct {
    const char *prefix;
    long long system;
} families[] = {{"__scoped_atomic_", 0}, {"__opencl_atomic_", 3}, {"__hip_atomic_", 5}};

struct children {
    unsigned count;
    CXCursor last;
};

static enum CXChildVisitResult count_child(CXCursor child, CXCursor parent, CXClientData data) {
    (void)parent;
    struct children *children = data;
    *children = (struct children){children->count + 1, child};
    return CXChildVisit_Continue;
}

static const char *first_token(CXCursor cursor) {
    CXTranslationUnit unit = clang_Cursor_getTranslationUnit(cursor);
    CXSourceLocation start = clang_getRangeStart(clang_getCursorExtent(cursor));
    CXToken *tokens;
    unsigned count;
    clang_tokenize(unit, clang_getRange(start, start), &tokens, &count);
    const char *text = count ? take_text(clang_getTokenSpelling(unit, tokens[0])) : "";
    clang_disposeTokens(unit, tokens, count);
    return text;
}

static bool may_equal(CXCursor expression, long long number) {
    CXEvalResult value = clang_Cursor_Evaluate(expression);
    bool may = !value || clang_EvalResult_getAsLongLong(value) == number;
    clang_EvalResult_dispose(value);
    return may;
}

void note_system_scope(struct source *source, CXCursor expression, const char *function) {
    enum { FEWEST_CHILDREN = 3 };
    if (expression.kind != CXCursor_UnexposedExpr && expression.kind != CXCursor_CallExpr) return;
    struct children children = {0};
    clang_visitChildren(expression, count_child, &children);
    if (children.count < FEWEST_CHILDREN) return;
    const char *name = first_token(expression);
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (starts_with(name, families[i].prefix) && may_equal(children.last, families[i].system))
            APPEND(source->system_scopes, source->system_scope_count) = lines_of(expression, function);
}

void mark_system_scopes(const struct source *source, LLVMModuleRef module) {
    for (size_t i = 0; i < source->system_scope_count; i++) {
        struct line_range range = source->system_scopes[i];
        LLVMValueRef function = LLVMGetNamedFunction(module, range.function);
        if (!function) continue;
        FOR_EACH_INSTRUCTION(instruction, function)
            if (LLVMIsAtomic(instruction) && is_on_lines(instruction, range))
                LLVMSetAtomicSyncScopeID(instruction, ir_scope(SYSTEM_SCOPE));
    }
}
