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

void nvptx_mark_clashing_names(LLVMModuleRef module) {
    FOR_EACH_GLOBAL(global, module)
        if (!ir_is_local(global) && is_generated_name(ir_name(global)))
            ir_rename(global, format_text(OWN_PREFIX "%s", ir_name(global)));
}

struct strings nvptx_clashing_names(LLVMModuleRef module) {
    struct strings clashing = {0};
    FOR_EACH_GLOBAL(global, module)
        if (starts_with(ir_name(global), OWN_PREFIX))
            strings_add(&clashing, format_text("%s", ir_name(global) + strlen(OWN_PREFIX)));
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

/// The host finds kernels and globals by name, so these cannot be renamed, and the driver would reject them at load.
void nvptx_refuse_reserved_names(LLVMModuleRef module) {
    const char *const reserved[] = {"_", "A7", "WARP_SZ", "function_name", "inlined_at"};
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (LLVMGetNamedFunction(module, reserved[i]) || LLVMGetNamedGlobal(module, reserved[i]))
            fatal_at(definition_site(reserved[i]), "PTX reserves the name '%s': rename that kernel or global",
                     reserved[i]);
}
