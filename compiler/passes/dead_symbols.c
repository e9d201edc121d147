// With cc, a call that the optimizer removes needs no definition, and code leans on that:
//
//     if (has_feature()) use_feature();        has_feature returns 0, and nothing defines use_feature
//
// Each target optimizes late and in its own way, so a copy of the module is optimized here to see what is left. That
// happens only in a program with an undefined symbol, and gives the same answer at every level.
#include "compiler/ir/builder.h"
#include "compiler/passes/lowering.h"
#include "compiler/passes/passes.h"

static bool is_undefined(LLVMValueRef global) {
    return LLVMIsDeclaration(global) && LLVMGetFirstUse(global) && LLVMGetLinkage(global) == LLVMExternalLinkage &&
           !starts_with(ir_name(global), "llvm.") && !starts_with(ir_name(global), RESERVED_PREFIX);
}

static const char *disguised_name(LLVMValueRef global) { return format_text("%s.undefined", ir_name(global)); }

/// A call must go because it is never made, and not because its name or its attributes say that it does nothing.
static void disguise(LLVMValueRef global) {
    ir_rename(global, disguised_name(global));
    if (!LLVMIsAFunction(global)) return;
    ir_remove_attribute(global, LLVMAttributeFunctionIndex, "memory");
    FOR_EACH_USE(use, global)
        if (LLVMIsACallInst(LLVMGetUser(use)))
            LLVMRemoveCallSiteEnumAttribute(LLVMGetUser(use), LLVMAttributeFunctionIndex, ir_attribute_kind("memory"));
}

static LLVMModuleRef optimize_copy(const struct job *job, const struct value_set *undefined) {
    struct job copy = *job;
    copy.module = LLVMCloneModule(job->module);
    prune_library(&copy);
    for (size_t i = 0; i < undefined->count; i++) {
        LLVMValueRef global = ir_find_symbol(copy.module, ir_name(undefined->items[i]));
        if (global) disguise(global);
    }
    neutralize_attributes(copy.module);
    FOR_EACH_FUNCTION(function, copy.module) {
        if (!ir_has_attribute(function, "optnone")) continue;
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
    }
    // Another thread may write it.
    FOR_EACH_GLOBAL(global, copy.module)
        if (ir_is_shared(global)) LLVMSetExternallyInitialized(global, true);
    // Most such calls are behind a constant, and need only a small part of the optimizer's time.
    ir_run_passes(copy.module, "function(sroa),ipsccp,function(simplifycfg),globaldce", NULL, false);
    bool has_any = false;
    for (size_t i = 0; i < undefined->count; i++)
        has_any |= ir_find_symbol(copy.module, disguised_name(undefined->items[i])) != NULL;
    if (!has_any) return copy.module;
    limit_effort(copy.module);
    ir_run_passes(copy.module, "default<O2>", NULL, false);
    return copy.module;
}

/// Only undefined behaviour can lead to such a call, and it is then reported.
static void define_as_failure(LLVMValueRef function) {
    const char *message = format_text("'%s' has no definition", ir_name(function));
    FOR_EACH_USE(use, function) {
        LLVMValueRef call = LLVMGetUser(use);
        if (ir_callee(call) != function) continue;
        insert_before(call);
        build_abort(ir_site(call), message);
        ir_replace(call, LLVMGetFirstUse(call) ? LLVMConstNull(LLVMTypeOf(call)) : NULL);
    }
    LLVMValueRef stand_in =
        ir_add_function(LLVMGetGlobalParent(function), "undefined", LLVMFunctionType(ir_void_type(), NULL, 0, false));
    insert_at_end(LLVMGetFirstBasicBlock(stand_in));
    build_abort("", message);
    LLVMBuildRetVoid(builder());
    LLVMReplaceAllUsesWith(function, stand_in);
}

static void define_as_zeros(LLVMValueRef variable) {
    LLVMTypeRef type = LLVMGlobalGetValueType(variable);
    variable = ir_rebuild_global(variable, LLVMConstNull(LLVMTypeIsSized(type) ? type : word_type()), 0);
    LLVMSetLinkage(variable, LLVMInternalLinkage);
}

void define_dead_symbols(struct job *job) {
    struct value_set undefined = {0};
    FOR_EACH_FUNCTION(function, job->module)
        if (is_undefined(function)) value_set_add(&undefined, function);
    FOR_EACH_GLOBAL(global, job->module)
        if (is_undefined(global)) value_set_add(&undefined, global);
    if (!undefined.count) return;
    LLVMModuleRef optimized = optimize_copy(job, &undefined);
    for (size_t i = 0; i < undefined.count; i++) {
        LLVMValueRef global = undefined.items[i];
        if (!ir_find_symbol(optimized, disguised_name(global)))
            (LLVMIsAFunction(global) ? define_as_failure : define_as_zeros)(global);
    }
    LLVMDisposeModule(optimized);
    value_set_free(&undefined);
}
