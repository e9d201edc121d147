// <math.h> gained these functions after its release, so a program may have given their names to things of its own. The
// header leaves out each name that it is told to, and a source that does not build with all of them is read for which.
#include "compiler/frontend/cursor.h"

static const char added_names[] = "sinpi,sinpif,sinpil,cospi,cospif,cospil,rsqrt,rsqrtf,rsqrtl";

static void hide(struct strings *flags, const char *name) { strings_add(flags, format_text("-D__CGPU_OWN_%s", name)); }

static bool clashes_with_function(CXCursor cursor) {
    if (cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_VarDecl)
        return clang_getCursorLinkage(cursor) != CXLinkage_NoLinkage;
    return cursor.kind == CXCursor_TypedefDecl || cursor.kind == CXCursor_EnumConstantDecl;
}

static enum CXChildVisitResult hide_own_name(CXCursor cursor, CXCursor parent, CXClientData flags) {
    (void)parent;
    if (clashes_with_function(cursor) && is_any_of(name_of(cursor), added_names)) hide(flags, name_of(cursor));
    return CXChildVisit_Recurse;
}

bool yield_added_names(const struct program *program, struct source *source) {
    struct strings names = split_at_commas(added_names);
    struct source without = *source;
    for (size_t i = 0; i < names.count; i++) hide(&without.flags, names.items[i]);
    strings_add(&without.flags, "-ferror-limit=0");
    CXTranslationUnit unit = parse_source(program, &without);
    if (!unit) return false;
    clang_visitChildren(clang_getTranslationUnitCursor(unit), hide_own_name, &source->flags);
    clang_disposeTranslationUnit(unit);
    return source->flags.count > 0;
}
