#include "compiler/passes/lowering.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

LLVMValueRef kernel_function(const struct job *job, size_t index) {
    return LLVMGetNamedFunction(job->module, job->manifest->kernels[index].name);
}

void for_each_owned_function(struct job *job, void (*action)(struct job *job, LLVMValueRef function, size_t kernel)) {
    struct value_set seen = {0};
    size_t *owners = NULL, count = 0;
    for (size_t kernel = 0; kernel < job->manifest->kernel_count; kernel++) {
        struct value_set reached = ir_reachable(kernel_function(job, kernel));
        for (size_t i = 0; i < reached.count; i++) {
            if (value_set_add(&seen, reached.items[i]))
                APPEND(owners, count) = kernel;
            else if (owners)
                owners[value_set_find(&seen, reached.items[i])] = SIZE_MAX;
        }
        value_set_free(&reached);
    }
    for (size_t i = 0; i < count; i++)
        if (owners[i] != SIZE_MAX && LLVMIsAFunction(seen.items[i])) action(job, seen.items[i], owners[i]);
    value_set_free(&seen);
    free(owners);
}

static void hide(LLVMValueRef global) {
    if (!ir_is_local(global) || LLVMIsDeclaration(global)) return;
    char *name =
        format_text("%s%s", starts_with(ir_name(global), RESERVED_PREFIX) ? "" : LOCAL_PREFIX, ir_name(global));
    for (char *c = name; *c; c++)
        if (!strchr(IDENTIFIER_CHARACTERS, *c)) *c = '_';
    ir_rename(global, name);
}

void hide_internal_symbols(struct job *job) {
    FOR_EACH_FUNCTION(function, job->module) {
        if (starts_with(ir_name(function), SUPPORT_PREFIX)) LLVMSetLinkage(function, LLVMInternalLinkage);
        hide(function);
    }
    FOR_EACH_GLOBAL(global, job->module) hide(global);
}

void strip_debug_info(struct job *job) {
    if (!job->debug) LLVMStripModuleDebugInfo(job->module);
}

void optimize(struct job *job) {
    ir_run_passes(job->module, format_text("default<O%d>", job->optimization ? job->optimization : 1), job->machine,
                  job->vectorizes);
    remove_empty_assembly(job->module, true);
    lower_bfloat_conversions(job->module);
    drop_nan_payloads(job->module);
}

void link_shared_object(const struct job *job, const struct text *object, const struct strings *flags,
                        struct text *code) {
    const char *input = format_text("%s/kernels.o", job->folder), *output = format_text("%s/kernels.so", job->folder);
    write_file(input, object->data, object->length);
    struct strings command = {0};
    STRINGS_ADD(&command, llvm_program("ld.lld"), "-shared", "--threads=1", input, "-o", output);
    strings_add_all(&command, flags->items);
    run_program(&command);
    read_file(output, code);
}
