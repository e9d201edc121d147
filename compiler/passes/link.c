// Links a target's layer and the portable library into the user's code.
#include "compiler/checked/checked.h"
#include "compiler/passes/hidden_parameter.h"
#include "compiler/passes/lowering.h"
#include "compiler/passes/passes.h"

#include <llvm-c/Linker.h>

static void for_each_definition(struct job *job, LLVMModuleRef module, void (*action)(struct job *, LLVMValueRef)) {
    FOR_EACH_FUNCTION(function, module)
        if (!LLVMIsDeclaration(function)) action(job, function);
    FOR_EACH_GLOBAL(global, module)
        if (!LLVMIsDeclaration(global)) action(job, global);
}

/// A module that defines malloc replaces the heap for the library too, as in strdup. Blocks of the two must never meet.
static const char *const heap_functions[] = {"malloc", "free", "realloc", "aligned_alloc"};

static bool defines_for_all(LLVMModuleRef module, const char *name) {
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    return function && !LLVMIsDeclaration(function) && !ir_is_local(function);
}

/// The user's own heap functions, if malloc is among them.
static struct strings find_own_heap(const struct job *job) {
    struct strings own = {0};
    if (!defines_for_all(job->module, "malloc") || manifest_find_kernel(job->manifest, "malloc")) return own;
    for (size_t i = 0; i < COUNT_OF(heap_functions); i++)
        if (defines_for_all(job->module, heap_functions[i])) strings_add(&own, heap_functions[i]);
    return own;
}

static void refuse_two_heaps(LLVMModuleRef module, const struct strings *own) {
    for (size_t i = 0; own->count && i < COUNT_OF(heap_functions); i++)
        if (!strings_contain(own, heap_functions[i]) && LLVMGetNamedFunction(module, heap_functions[i]))
            fatal_at(definition_site("malloc"),
                     "the sources define malloc, so they must define %s too: a kernel reaches it", heap_functions[i]);
}

/// The user may give a kernel or a variable a name that the library uses, so each stands aside while they are linked.
static void set_aside(struct job *job, LLVMValueRef global) {
    const char *name = ir_name(global);
    bool is_exported = LLVMIsAFunction(global)
                           ? manifest_find_kernel(job->manifest, name) != NULL
                           : !ir_is_local(global) && strspn(name, IDENTIFIER_CHARACTERS) == strlen(name);
    LLVMSetLinkage(global, is_exported ? LLVMExternalLinkage : LLVMInternalLinkage);
    LLVMSetVisibility(global, LLVMDefaultVisibility);
    if (is_exported) ir_rename(global, format_text(USER_PREFIX "%s", name));
}

static void restore_name(struct job *job, LLVMValueRef global) {
    if (ir_is_local(global) || !starts_with(ir_name(global), USER_PREFIX)) return;
    char *name = format_text("%s", ir_name(global) + strlen(USER_PREFIX));
    LLVMValueRef holder = LLVMGetNamedFunction(job->module, name);
    if (!holder) holder = LLVMGetNamedGlobal(job->module, name);
    if (holder) ir_rename(holder, format_text("%s.library", name));
    ir_rename(global, name);
}

/// Such a definition is linked only if something refers to it, and only if there is none yet.
static void make_optional(struct job *job, LLVMValueRef global) {
    (void)job;
    if (!ir_is_local(global)) LLVMSetLinkage(global, LLVMLinkOnceAnyLinkage);
}

static void link_file(struct job *job, const char *name, bool lazy) {
    LLVMModuleRef library = ir_read(installed_path(format_text("lib/cgpu/%s", name)), lazy);
    LLVMSetTarget(library, LLVMGetTarget(job->module));
    LLVMSetDataLayout(library, LLVMGetDataLayoutStr(job->module));
    if (!lazy) flag_host_calls(library);
    if (lazy) for_each_definition(job, library, make_optional);
    if (LLVMLinkModules2(job->module, library)) fatal("cannot link %s", name);
}

/// A declaration is enough to draw a definition out of the library.
static void ask_for(LLVMModuleRef module, const char *name) {
    LLVMGetOrInsertFunction(module, name, strlen(name), LLVMFunctionType(ir_void_type(), NULL, 0, false));
}

static bool is_support_function(const struct job *job, const char *name) {
    for (const char *const *wanted = job->target->support_functions; wanted && *wanted; wanted++)
        if (strcmp(name, *wanted) == 0) return true;
    return starts_with(name, SUPPORT_PREFIX) || starts_with(name, CHECKED_PREFIX);
}

static void settle_linkage(struct job *job, LLVMValueRef global) {
    const char *name = ir_name(global);
    if (ir_is_local(global) || starts_with(name, USER_PREFIX)) return;
    LLVMSetLinkage(global, is_support_function(job, name) ? LLVMExternalLinkage : LLVMInternalLinkage);
    LLVMSetVisibility(global, LLVMDefaultVisibility);
}

static void fold_calls(LLVMModuleRef module, const char *name, uint64_t value) {
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    if (!function) return;
    FOR_EACH_USE(use, function) ir_replace(LLVMGetUser(use), LLVMConstInt(LLVMTypeOf(LLVMGetUser(use)), value, false));
}

static void link_checks(struct job *job) {
    static const char *const helpers[] = {CHECKED_SYMBOLS}, *const heap[] = {GUARDED_SYMBOLS};
    for (size_t i = 0; i < COUNT_OF(helpers); i++) ask_for(job->module, helpers[i]);
    for (size_t i = 0; i < COUNT_OF(heap) && !job->own_heap.count; i++) ask_for(job->module, heap[i]);
    link_file(job, "checked.bc", true);
}

/// So that a program which only prints carries neither the heap nor the formatter.
static const struct hook {
    const char *plain, *full;
} memory_stream_hooks[] = {MEMORY_STREAM_HOOKS}, hosted_hooks[] = {HOSTED_HOOKS};

static void ask_for_hooks(LLVMModuleRef module, const struct hook *hooks, size_t count) {
    for (size_t i = 0; i < count; i++) ask_for(module, hooks[i].full);
}

static void install_hooks(LLVMModuleRef module, const struct hook *hooks, size_t count) {
    for (size_t i = 0; i < count; i++) {
        LLVMValueRef plain = LLVMGetNamedFunction(module, hooks[i].plain),
                     full = LLVMGetNamedFunction(module, hooks[i].full);
        if (plain && full) LLVMReplaceAllUsesWith(plain, full);
    }
}

void link_library(struct job *job) {
    LLVMModuleRef module = job->module;
    job->own_heap = find_own_heap(job);
    for_each_definition(job, module, set_aside);
    for (size_t i = 0; i < job->own_heap.count; i++)
        LLVMSetLinkage(LLVMGetNamedFunction(module, job->own_heap.items[i]), LLVMExternalLinkage);
    ir_run_passes(module, "globaldce", NULL, false);
    link_file(job, job->target->layer, false);
    for (const char *const *name = job->target->support_functions; name && *name; name++) ask_for(module, *name);
    ask_for(module, SYMBOL_CHECK_STACK);
    // A longjmp releases arrays, even in a function that has no return to do so.
    if (LLVMGetNamedFunction(module, SYMBOL_CHECK_ROOM)) ask_for(module, SYMBOL_STACK_RELEASE);
    if (job->manifest->checked) link_checks(job);
    if (LLVMGetNamedFunction(module, "fmemopen") || LLVMGetNamedFunction(module, "open_memstream"))
        ask_for_hooks(module, memory_stream_hooks, COUNT_OF(memory_stream_hooks));
    if (job->hosted) {
        ask_for_hooks(module, hosted_hooks, COUNT_OF(hosted_hooks));
        link_file(job, "hosted.bc", true);
    }
    link_file(job, "portable.bc", true);
    install_hooks(module, memory_stream_hooks, COUNT_OF(memory_stream_hooks));
    install_hooks(module, hosted_hooks, COUNT_OF(hosted_hooks));
}

void prune_library(struct job *job) {
    LLVMModuleRef module = job->module;
    for_each_definition(job, module, settle_linkage);
    fold_calls(module, SYMBOL_IS_CHECKED, job->manifest->checked);
    fold_calls(module, SYMBOL_LINKS_HEAP_ALLOCATOR, LLVMGetNamedFunction(module, SYMBOL_HEAP_ALLOCATOR) != NULL);
    fold_calls(module, SYMBOL_LINKS_CUSTOM_ALLOCATOR, LLVMGetNamedFunction(module, SYMBOL_CUSTOM_ALLOCATOR) != NULL);
    fold_calls(module, SYMBOL_LINKS_STACK_ARRAYS, LLVMGetNamedFunction(module, SYMBOL_CHECK_ROOM) != NULL);
    fold_calls(module, SYMBOL_REPLACES_MALLOC, job->own_heap.count > 0);
    fold_calls(module, SYMBOL_ARCHITECTURE, job->target->check_architecture(job->architecture));
    const char *specific = job->target->product_architecture;
    fold_calls(module, SYMBOL_IS_SPECIFIC_ARCHITECTURE, specific && strcmp(job->architecture, specific) == 0);
    ir_run_passes(module, "globaldce", NULL, false);
    refuse_two_heaps(module, &job->own_heap);
}

void restore_user_names(struct job *job) { for_each_definition(job, job->module, restore_name); }
