// Turns a kernel into one simplified function, in which barriers and warp calls are calls of CPU_SUSPEND.
#include "compiler/cpu/gangs/gangs.h"
#include "compiler/ir/call_graph.h"

#include <stdlib.h>

enum {
    // Counts of instructions that are hardly optimized yet, with all callees.
    MAX_INLINED = 100000,
    MAX_INLINED_FROM_LIBRARY = 1000,
    /// Each round inlines the calls through pointers that the one before has resolved.
    INLINING_ROUNDS = 4,
    MAX_LOCALS_SIZE = 1 << 30,
};

#define CLEAN_UP "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg"
#define ROTATE "lower-expect,sccp,loop-mssa(loop-rotate,licm)"
/// Nothing here widens a counter or unswitches a loop: the first hides its stride, and the second multiplies regions.
#define SIMPLIFY "loop(loop-unroll-full),sroa,scalarizer,gvn,sccp,dse,adce," CLEAN_UP ",scalarizer,dce"

static const char *const replacements[][2] = {CPU_GANG_REPLACEMENTS};
static const char *const queries[] = {CPU_QUERIES, CPU_GANG, GANG_LOCALS, GANG_LOCALS_INDEX};
static const char *const folds[] = {CPU_FOLDS};

static void set_flag(LLVMValueRef function, const char *name) {
    ir_add_attribute(function, LLVMAttributeFunctionIndex, name, 0);
}

static void remove_from_calls(LLVMValueRef function, const char *attribute) {
    FOR_EACH_USE(use, function)
        if (LLVMIsACallInst(LLVMGetUser(use)))
            LLVMRemoveCallSiteEnumAttribute(LLVMGetUser(use), LLVMAttributeFunctionIndex, ir_attribute_kind(attribute));
}

// The layer

bool is_query(LLVMValueRef instruction) {
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        if (ir_calls(instruction, queries[i])) return true;
    return false;
}

void declare_query(LLVMValueRef function) {
    set_flag(function, "memory"); // None.
    set_flag(function, "willreturn");
    set_flag(function, "nounwind");
    set_flag(function, "speculatable");
    remove_from_calls(function, "convergent");
}

/// Returns a bare declaration in the function's place, or NULL if the module has no such function.
static LLVMValueRef drop_body(LLVMModuleRef module, const char *name) {
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    if (!function) return NULL;
    LLVMValueRef declaration = LLVMAddFunction(module, "", LLVMGlobalGetValueType(function));
    LLVMReplaceAllUsesWith(function, declaration);
    LLVMDeleteFunction(function);
    ir_rename(declaration, name);
    return declaration;
}

/// The optimizer can then make a signed index unsigned, which keeps its quotients' shapes.
static void bound_result(LLVMModuleRef module, const char *name) {
    const uint64_t least = 0, end = TWIN_MAX_INDEX + 1;
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    if (function)
        LLVMAddAttributeAtIndex(
            function, LLVMAttributeReturnIndex,
            LLVMCreateConstantRangeAttribute(ir_context(), ir_attribute_kind("range"), WORD_BITS, &least, &end));
}

/// Other lanes must go on after one has failed. So the function that records a failure returns, and its caller stops.
static void return_from_failures(LLVMModuleRef module, LLVMValueRef stop) {
    LLVMValueRef function = LLVMGetNamedFunction(module, SYMBOL_STOP_WITH);
    if (!function || !stop) return;
    ir_rename(function, RESERVED_PREFIX "record_lane_failure");
    LLVMSetLinkage(function, LLVMInternalLinkage);
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "noreturn");
    remove_from_calls(function, "noreturn");
    FOR_EACH_USE(use, function) {
        insert_after(LLVMGetUser(use));
        build_call_of(stop, NULL);
    }
    FOR_EACH_USE(use, stop) {
        LLVMValueRef call = LLVMGetUser(use);
        if (ir_function_of(call) != function) continue;
        start_block_at(call);
        LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(LLVMGetInsertBlock(builder())));
        LLVMBuildRetVoid(builder());
    }
    ir_run_function_passes(function, "simplifycfg");
}

static void replace_layer(LLVMModuleRef module) {
    for (size_t i = 0; i < COUNT_OF(replacements); i++) {
        LLVMValueRef function = LLVMGetNamedFunction(module, replacements[i][0]);
        if (function) LLVMReplaceAllUsesWith(function, LLVMGetNamedFunction(module, replacements[i][1]));
    }
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        LLVMValueRef query = drop_body(module, queries[i]);
        if (query) declare_query(query);
    }
    for (size_t i = 0; i < COUNT_OF(folds); i++) drop_body(module, folds[i]);
    bound_result(module, CPU_THREAD_INDEX);
    bound_result(module, CPU_BLOCK_SIZE);
    bound_result(module, CPU_LANE);
    bound_result(module, CPU_WARP_SIZE);
    set_flag(LLVMGetNamedFunction(module, CPU_SUSPEND), "nomerge");
    LLVMValueRef stop = drop_body(module, CPU_STOP);
    if (stop) set_flag(stop, "noreturn");
    return_from_failures(module, stop);
}

// Inlining

static bool is_users(LLVMValueRef function) {
    return LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, USER_FUNCTION_ATTRIBUTE,
                                         strlen(USER_FUNCTION_ATTRIBUTE));
}

/// The functions that a lane cannot run to their end while the others wait. The user's may spin on a lock.
static struct value_set find_indispensable(LLVMModuleRef module) {
    struct value_set roots = {0};
    FOR_EACH_FUNCTION(function, module) {
        bool is_root = is_users(function) || is_any_of(ir_name(function), CPU_SUSPEND "," CPU_STOP);
        FOR_EACH_INSTRUCTION(instruction, function) is_root |= ir_is_indirect_call(instruction);
        if (is_root) value_set_add(&roots, function);
    }
    return find_callers(roots).functions;
}

static struct value_set find_readers(LLVMModuleRef module) {
    struct value_set roots = {0};
    FOR_EACH_IN_MODULE(instruction, module)
        if (sees_other_threads(instruction)) value_set_add(&roots, ir_function_of(instruction));
    return find_callers(roots).functions;
}

static void set_inlining(LLVMValueRef function, bool inlines) {
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, inlines ? "noinline" : "alwaysinline");
    set_flag(function, inlines ? "alwaysinline" : "noinline");
    remove_from_calls(function, inlines ? "noinline" : "alwaysinline");
}

/// Decides for each function that `root` reaches by direct calls.
static void choose_inlined(LLVMValueRef root, const struct value_set *indispensable) {
    struct call_graph graph = call_graph_of(root);
    uint64_t *sizes = allocate(graph.functions.count, sizeof *sizes); // Zero for a function that stays a call.
    for (size_t i = 0; i < graph.functions.count; i++) {
        const struct call_node *node = &graph.nodes[i];
        LLVMValueRef function = node->function;
        uint64_t size = ir_instruction_count(function);
        for (size_t j = 0; j < node->calls.count; j++) size += sizes[callee_index(&graph, node->calls.items[j])];
        bool is_wanted = value_set_find(indispensable, function) >= 0 || ir_has_attribute(function, "alwaysinline") ||
                         (!ir_has_attribute(function, "noinline") && size <= MAX_INLINED_FROM_LIBRARY);
        bool inlines =
            is_wanted && size <= MAX_INLINED && !node->is_recursive && !ir_has_attribute(function, "optnone");
        set_inlining(function, inlines);
        if (inlines) sizes[i] = size;
    }
    free(sizes);
    call_graph_free(&graph);
}

/// A function that calls through a pointer checks its stack, in case that is a recursion. Once inlined, it is none.
static void drop_stack_checks(LLVMModuleRef module) {
    FOR_EACH_IN_MODULE(instruction, module)
        if (ir_calls(instruction, SYMBOL_CHECK_STACK)) LLVMInstructionEraseFromParent(instruction);
}

static bool calls_inlinable(LLVMValueRef function) {
    FOR_EACH_INSTRUCTION(call, function)
        if (ir_callee(call) && ir_has_attribute(ir_callee(call), "alwaysinline")) return true;
    return false;
}

static void inline_all(LLVMModuleRef module, const struct gang_kernel *kernels, size_t count) {
    bool has_more = true;
    for (int round = 0; has_more && round < INLINING_ROUNDS; round++) {
        ir_run_passes(module, "always-inline", NULL, false);
        has_more = false;
        for (size_t i = 0; i < count; i++) {
            if (!kernels[i].function) continue;
            ir_run_function_passes(kernels[i].function, CLEAN_UP);
            has_more |= calls_inlinable(kernels[i].function);
            if (ir_instruction_count(kernels[i].function) > MAX_INLINED) return;
        }
    }
}

static bool is_fit(LLVMValueRef instruction, const struct strings *indispensable) {
    if (LLVMIsAAllocaInst(instruction)) return LLVMGetAlignment(instruction) <= TWIN_GANG_ALIGNMENT;
    if (ir_calls(instruction, BUILTIN_STACK_SAVE)) return false; // A gang's threads would share one stack pointer.
    if (ir_calls(instruction, CPU_SUSPEND))
        return LLVMIsAConstantInt(LLVMGetOperand(instruction, SUSPEND_WAIT)) &&
               ir_constant_string(LLVMGetOperand(instruction, SUSPEND_SITE));
    LLVMValueRef callee = ir_callee(instruction);
    if (!callee) return !ir_is_indirect_call(instruction);
    return LLVMIsDeclaration(callee) || !strings_contain(indispensable, ir_name(callee));
}

// What only one thread has

static bool is_hint(LLVMValueRef instruction) {
    return is_intrinsic(instruction, "lifetime") || is_intrinsic(instruction, "assume") ||
           is_intrinsic(instruction, "experimental.noalias.scope.decl") || is_intrinsic(instruction, "prefetch");
}

static void end_by_returning(LLVMValueRef function) {
    FOR_EACH_INSTRUCTION(instruction, function) {
        if (LLVMIsAUnreachableInst(instruction)) {
            insert_before(instruction);
            LLVMBuildRetVoid(builder());
        } else if (!is_hint(instruction) && !ir_calls(instruction, CPU_STOP)) {
            // `restrict` says nothing of what another thread's pointers reach.
            LLVMSetMetadata(instruction, ir_metadata_kind("alias.scope"), NULL);
            LLVMSetMetadata(instruction, ir_metadata_kind("noalias"), NULL);
            continue;
        }
        LLVMInstructionEraseFromParent(instruction);
    }
}

/// The source's hints are for a GPU, whose registers hold whole arrays. Here they would mostly make more code, and in a
/// loop that suspends, more regions. So only short loops that do not suspend are left to be unrolled.
static void limit_unrolling(LLVMValueRef function) {
    struct flow flow = flow_of(function);
    bool *suspends = allocate(flow.count, sizeof *suspends);
    FOR_EACH_INSTRUCTION(instruction, function) {
        int node = flow.is_reducible && ir_calls(instruction, CPU_SUSPEND) ? flow_node_of(&flow, instruction) : NONE;
        for (int loop = node == NONE ? NONE : flow.nodes[node].loop; loop != NONE; loop = flow.nodes[loop].outer_loop)
            suspends[loop] = true;
    }
    for (int node = 0; node < (int)flow.count; node++) {
        const struct list *targets = &flow.nodes[node].successors;
        bool closes_one = false;
        for (size_t i = 0; i < targets->count; i++)
            closes_one |= targets->items[i] <= node && suspends[targets->items[i]];
        LLVMSetMetadata(LLVMGetBasicBlockTerminator(flow.nodes[node].block), ir_metadata_kind("llvm.loop"),
                        closes_one ? ir_loop_properties("llvm.loop.unroll.disable") : NULL);
    }
    free(suspends);
    flow_free(&flow);
}

static bool finish_kernel(struct gang_kernel *kernel, const struct strings *indispensable,
                          const struct strings *readers) {
    if (ir_instruction_count(kernel->function) > MAX_INLINED) return false;
    ir_run_function_passes(kernel->function, ROTATE);
    limit_unrolling(kernel->function);
    ir_run_function_passes(kernel->function, SIMPLIFY);
    FOR_EACH_INSTRUCTION(instruction, kernel->function)
        if (!is_fit(instruction, indispensable)) return false;
    end_by_returning(kernel->function);
    place_locals(kernel);
    ir_run_function_passes(kernel->function, "lower-switch");
    make_function_reducible(kernel->function);
    add_polling_yields(kernel, readers);
    return kernel->locals_size <= MAX_LOCALS_SIZE;
}

/// The inliner deletes functions, so a set of them is kept as names.
static struct strings take_names(struct value_set functions) {
    struct strings names = {0};
    for (size_t i = 0; i < functions.count; i++) strings_add(&names, format_text("%s", ir_name(functions.items[i])));
    value_set_free(&functions);
    return names;
}

void flatten_kernels(LLVMModuleRef module, struct gang_kernel *kernels, size_t count) {
    replace_layer(module);
    for (size_t i = 0; i < count; i++)
        if (kernels[i].function) LLVMSetLinkage(kernels[i].function, LLVMExternalLinkage);
    ir_run_passes(module, "globaldce", NULL, false);

    struct value_set found = find_indispensable(module);
    drop_stack_checks(module);
    ir_run_passes(module, "function(sroa,simplifycfg)", NULL, false);
    FOR_EACH_FUNCTION(function, module) {
        bool is_root = LLVMGetLinkage(function) == LLVMExternalLinkage || ir_is_address_taken(function);
        if (is_root && !LLVMIsDeclaration(function)) choose_inlined(function, &found);
    }
    struct strings indispensable = take_names(found), readers = take_names(find_readers(module));
    inline_all(module, kernels, count);
    for (size_t i = 0; i < count; i++) {
        if (!kernels[i].function) continue;
        bool is_done = finish_kernel(&kernels[i], &indispensable, &readers);
        LLVMSetLinkage(kernels[i].function, LLVMInternalLinkage); // So it is not linked back.
        if (!is_done) kernels[i].function = NULL;
    }
}
