// Lists the module's globals for the host, which merges them into the table that lookups search.
#include "common/wire.h"
#include "compiler/checked/checked.h"

#include <stdio.h>

/// A wire_variable.
static LLVMValueRef describe_global(LLVMValueRef global) {
    char name[WIRE_NAME_SIZE] = "";
    const char *source = source_name(ir_name(global));
    if (!starts_with(source, "__")) snprintf(name, sizeof name, "%.*s", (int)strcspn(source, "."), source);
    LLVMValueRef fields[] = {global, ir_i64(variable_size(global)),
                             LLVMConstStringInContext2(ir_context(), name, sizeof name, true)};
    return LLVMConstStructInContext(ir_context(), fields, COUNT_OF(fields), false);
}

void list_variables(struct job *job, const struct value_set *escaping) {
    LLVMValueRef *entries = NULL;
    size_t count = 0;
    FOR_EACH_GLOBAL(global, job->module)
        if (ir_is_local(global) && !ir_is_shared(global) && LLVMTypeOf(global) == ir_pointer_type(0) &&
            value_set_find(escaping, global) >= 0)
            APPEND(entries, count) = describe_global(global);
    if (!count) return;
    LLVMValueRef contents = LLVMConstArray2(LLVMTypeOf(entries[0]), entries, count);
    LLVMValueRef list = LLVMAddGlobal(job->module, LLVMTypeOf(contents), WIRE_VARIABLES_SYMBOL);
    LLVMSetInitializer(list, contents);
    LLVMSetAlignment(list, _Alignof(struct wire_variable));
    APPEND(job->manifest->globals, job->manifest->global_count) =
        (struct manifest_global){.name = format_text(WIRE_VARIABLES_SYMBOL), .size = variable_size(list)};
}
