// The host finds a global by its name in the PTX, but the back end gives names such as `param0` to things of its own,
// which hide the global. It is the back end's that have to change.
#include "compiler/nvptx/nvptx.h"

#define OWN_PREFIX "__cgpu_own_"

static bool is_generated_name(const char *name) {
    static const char *const stems[] = {"param",      "retval",        "func_retval",
                                        "prototype_", "__local_depot", "temp_param_reg"};
    size_t length = strlen(name);
    while (length && name[length - 1] >= '0' && name[length - 1] <= '9') length--;
    const char *stem = format_text("%.*s", (int)length, name);
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        if (strcmp(stem, stems[i]) == 0) return true;
    return ends_with(stem, "_param_");
}

struct strings nvptx_mark_clashing_names(LLVMModuleRef module) {
    struct strings clashing = {0};
    FOR_EACH_GLOBAL(global, module) {
        if (ir_is_local(global) || !is_generated_name(ir_name(global))) continue;
        strings_add(&clashing, format_text("%s", ir_name(global)));
        ir_rename(global, format_text(OWN_PREFIX "%s", ir_name(global)));
    }
    return clashing;
}

char *nvptx_resolve_names(const char *line, const struct strings *clashing) {
    struct text resolved = {0};
    for (const char *at = line; *at;) {
        size_t length = strspn(at, IDENTIFIER_CHARACTERS);
        char *word = format_text("%.*s", (int)(length ? length : 1), at);
        bool is_own = starts_with(word, OWN_PREFIX);
        text_printf(&resolved, "%s%s", strings_contain(clashing, word) ? "$" : "",
                    word + (is_own ? strlen(OWN_PREFIX) : 0));
        at += strlen(word);
    }
    if (resolved.failed) fatal("out of memory");
    return resolved.data;
}
