// Links a target's layer and the portable library into the user's code.
#include "compiler/passes/lowering.h"
#include "compiler/passes/passes.h"

#include "common/wire.h"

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
    return starts_with(name, SUPPORT_PREFIX);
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

/// An instruction or a global that uses the value, through any constants, or NULL.
static LLVMValueRef find_user(LLVMValueRef value) {
    FOR_EACH_USE(use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsAInstruction(user) && !LLVMIsAGlobalValue(user)) user = find_user(user);
        if (user) return user;
    }
    return NULL;
}

static void check_declaration(const struct job *job, LLVMValueRef global) {
    const char *name = ir_name(global), *advice = "dontcall-error";
    if (!LLVMIsDeclaration(global) || starts_with(name, BUILTIN_PREFIX) || strcmp(name, SYMBOL_KERNEL_INDEX) == 0)
        return;
    if (LLVMGetLinkage(global) == LLVMExternalWeakLinkage) {
        LLVMReplaceAllUsesWith(global, LLVMConstNull(LLVMTypeOf(global)));
        return;
    }
    bool is_foreign = starts_with(name, "llvm.nvvm.") && job->target->backend != GPU_BACKEND_CUDA;
    if (starts_with(name, "llvm.") && !is_foreign) return;
    LLVMValueRef user = find_user(global);
    const char *site = !user ? "cgpu-cc" : LLVMIsAInstruction(user) ? ir_site(user) : definition_site(ir_name(user));
    if (is_foreign) fatal_at(site, "the builtin %s is NVIDIA's alone: build with --target=cuda", name);
    if (starts_with(name, "__atomic_"))
        fatal_at(site, "an atomic object must have 1, 2, 4 or 8 bytes, and be aligned to its size");
    LLVMAttributeRef reason = NULL;
    if (LLVMIsAFunction(global))
        reason = LLVMGetStringAttributeAtIndex(global, LLVMAttributeFunctionIndex, advice, strlen(advice));
    unsigned length = 0;
    const char *text = reason ? LLVMGetStringAttributeValue(reason, &length) : "";
    fatal_at(site, "undefined symbol '%s'%s%.*s", name, reason ? ": " : "", (int)length, text);
}

static bool is_overaligned(const struct job *job, LLVMValueRef variable) {
    return job->target->max_alignment && LLVMGetAlignment(variable) > job->target->max_alignment;
}

static _Noreturn void refuse_alignment(const struct job *job, LLVMValueRef variable, const char *site,
                                       const char *name) {
    fatal_at(site, "'%s' asks for an alignment of %u, and %s keeps at most %u: round an address up in a larger array",
             name, LLVMGetAlignment(variable), gpu_backend_name(job->target->backend), job->target->max_alignment);
}

static void check_instruction(const struct job *job, LLVMValueRef instruction) {
    if (LLVMIsAAllocaInst(instruction) &&
        (!LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)) ||
         LLVMGetInstructionParent(instruction) != LLVMGetEntryBasicBlock(ir_function_of(instruction))))
        ir_fatal(instruction, "kernels have no alloca: use an array of a fixed size, or malloc");
    if (LLVMIsAIndirectBrInst(instruction) || LLVMIsACallBrInst(instruction))
        ir_fatal(instruction, "kernels have no computed goto: use a switch");
    // Only the user's code has positions, and a layer's assembly is its own target's.
    if (!LLVMIsACallInst(instruction) || !LLVMGetDebugLocLine(instruction)) return;
    ir_check_call(instruction);
    if (LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)) && !is_empty_assembly(instruction) &&
        job->target->backend != GPU_BACKEND_CUDA)
        ir_fatal(instruction, "inline assembly is read as PTX, so it cannot be built for %s: use --target=cuda",
                 gpu_backend_name(job->target->backend));
}

/// String attributes name a processor or its modes. "no-builtins" stops the optimizer from inventing library calls.
static void neutralize_attributes(LLVMValueRef function) {
    unsigned count = LLVMGetAttributeCountAtIndex(function, LLVMAttributeFunctionIndex);
    LLVMAttributeRef *attributes = (LLVMAttributeRef *)allocate(count, sizeof(LLVMAttributeRef));
    LLVMGetAttributesAtIndex(function, LLVMAttributeFunctionIndex, attributes);
    for (unsigned i = 0, length; i < count; i++) {
        if (!LLVMIsStringAttribute(attributes[i])) continue;
        const char *key = LLVMGetStringAttributeKind(attributes[i], &length);
        if (length == strlen(NO_TABLES_ATTRIBUTE) && memcmp(key, NO_TABLES_ATTRIBUTE, length) == 0) continue;
        LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, key, length);
    }
    if (!LLVMIsDeclaration(function)) ir_set_string_attribute(function, "no-builtins", "");
}

static void settle_variable(struct job *job, LLVMValueRef global) {
    if (LLVMIsDeclaration(global)) return;
    if (is_overaligned(job, global))
        refuse_alignment(job, global, definition_site(ir_name(global)), source_name(ir_name(global)));
    if (strcmp(ir_name(global), WIRE_LINK_SYMBOL) == 0) LLVMSetLinkage(global, LLVMExternalLinkage);
    if (ir_is_shared(global))
        LLVMSetInitializer(global, LLVMGetUndef(LLVMGlobalGetValueType(global)));
    else
        LLVMSetSection(global, "");
    // Without this the optimizer may turn a variable that one function uses into a local, as if there were one thread.
    if (!LLVMIsGlobalConstant(global)) LLVMSetExternallyInitialized(global, true);
    if (ir_is_local(global)) return;
    APPEND(job->manifest->globals, job->manifest->global_count) = (struct manifest_global){
        .name = format_text("%s", ir_name(global)), .size = ir_size_of(job->module, LLVMGlobalGetValueType(global))};
}

void link_library(struct job *job) {
    LLVMModuleRef module = job->module;
    struct strings own_heap = find_own_heap(job);
    for_each_definition(job, module, set_aside);
    for (size_t i = 0; i < own_heap.count; i++)
        LLVMSetLinkage(LLVMGetNamedFunction(module, own_heap.items[i]), LLVMExternalLinkage);
    ir_run_passes(module, "globaldce", NULL, false);
    link_file(job, job->target->layer, false);
    for (const char *const *name = job->target->support_functions; name && *name; name++) ask_for(module, *name);
    ask_for(module, SYMBOL_CHECK_STACK);
    link_file(job, "portable.bc", true);
    guard_recursion(module);
    for_each_definition(job, module, settle_linkage);
    fold_calls(module, SYMBOL_IS_CHECKED, job->manifest->checked);
    fold_calls(module, SYMBOL_LINKS_HEAP_ALLOCATOR, LLVMGetNamedFunction(module, SYMBOL_HEAP_ALLOCATOR) != NULL);
    fold_calls(module, SYMBOL_LINKS_CUSTOM_ALLOCATOR, LLVMGetNamedFunction(module, SYMBOL_CUSTOM_ALLOCATOR) != NULL);
    fold_calls(module, SYMBOL_REPLACES_MALLOC, own_heap.count > 0);
    fold_calls(module, SYMBOL_ARCHITECTURE, job->target->check_architecture(job->architecture));
    ir_run_passes(module, "globaldce", NULL, false);

    refuse_two_heaps(module, &own_heap);
    FOR_EACH_GLOBAL(global, module) check_declaration(job, global);
    FOR_EACH_FUNCTION(function, module) {
        check_declaration(job, function);
        FOR_EACH_INSTRUCTION(instruction, function) check_instruction(job, instruction);
    }
    for_each_definition(job, module, restore_name);
    keep_padding(module);
    lower_pointer_masks(module);
    ir_set_llvm_option("-expand-variadics-override=lowering");
    ir_run_passes(module, "expand-variadics,function(sroa,simplifycfg),globaldce", NULL, false);
    FOR_EACH_FUNCTION(function, module) neutralize_attributes(function);
    FOR_EACH_GLOBAL(global, module) settle_variable(job, global);
}
