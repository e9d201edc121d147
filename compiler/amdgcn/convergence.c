// A wave runs a barrier or a warp call with the lanes that are there, and waits for no other. Lanes that part come
// together again within one turn of a loop, but not from one turn to another:
//
//     for (i = 0; i < n; i++)                  for (;;) {
//         if (i == lane % n)           ->          the dispatch loop, which a lane leaves at its next call, or returns
//             total = ballot(vote);                the one ballot
//                                              }
//
// So where that can happen, all calls of one kind become a single call, outside all of the function's own loops.
#include "compiler/amdgcn/amdgcn.h"
#include "compiler/ir/call_graph.h"
#include "compiler/ir/dispatch_loop.h"
#include "compiler/ir/divergence.h"
#include "compiler/ir/flow.h"

/// A barrier is one of them here, since a wave arrives as a whole. The last parameter of each is its site.
static const char *const warp_calls[] = {SYMBOL_TARGET_BARRIER, SYMBOL_TARGET_WARP_BARRIER, SYMBOL_TARGET_BALLOT,
                                         SYMBOL_TARGET_SHUFFLE, AMDGCN_MEET_LANES};

static bool is_warp_function(LLVMValueRef function) {
    for (size_t i = 0; function && i < COUNT_OF(warp_calls); i++)
        if (strcmp(ir_name(function), warp_calls[i]) == 0) return true;
    return false;
}

static bool is_warp_call(LLVMValueRef instruction) { return is_warp_function(ir_callee(instruction)); }

static void force_inlining(LLVMValueRef function) {
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
    ir_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
}

// Before the optimizer

static void keep_as_call(LLVMValueRef function) {
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
    ir_add_attribute(function, LLVMAttributeFunctionIndex, "noinline", 0);
    LLVMSetLinkage(function, LLVMExternalLinkage); // So that it keeps its parameters.
    FOR_EACH_USE(use, function)
        LLVMSetOperand(LLVMGetUser(use), LLVMCountParams(function) - 1, LLVMConstNull(ir_pointer_type(SPACE_FLAT)));
}

static bool has_loop(LLVMValueRef function) {
    struct flow flow = flow_of(function);
    bool found = false;
    for (size_t i = 0; i < flow.count; i++) found |= flow.nodes[i].loop != NONE;
    flow_free(&flow);
    return found;
}

/// A callee may make its warp call in one turn of the caller's loop for one lane, and in another for the next.
static void inline_into_loops(LLVMModuleRef module, const struct callers *callers) {
    struct call_graph graph = call_graph_of_module(module);
    struct value_set looping = {0};
    for (size_t i = 0; i < callers->functions.count; i++)
        if (has_loop(callers->functions.items[i])) value_set_add(&looping, callers->functions.items[i]);
    for (size_t i = 0; i < looping.count; i++) {
        FOR_EACH_INSTRUCTION(call, looping.items[i]) {
            if (!ir_callee(call) || !leads_to(callers, call) || is_warp_call(call)) continue;
            if (graph.nodes[callee_index(&graph, call)].is_recursive) continue;
            LLVMRemoveCallSiteEnumAttribute(call, LLVMAttributeFunctionIndex, ir_attribute_kind("noinline"));
            force_inlining(ir_callee(call));
            value_set_add(&looping, ir_callee(call));
        }
    }
    value_set_free(&looping);
    call_graph_free(&graph);
}

void amdgcn_expose_warp_calls(LLVMModuleRef module) {
    struct value_set functions = {0};
    FOR_EACH_FUNCTION(function, module) {
        if (!is_warp_function(function)) continue;
        keep_as_call(function);
        value_set_add(&functions, function);
    }
    struct callers callers = find_callers(functions);
    inline_into_loops(module, &callers);
    value_set_free(&callers.functions);
}

// After the optimizer

static enum uniformity uniformity_of_call(LLVMValueRef call) {
    if (is_warp_call(call)) return UNIFORM_IN_WARP;
    LLVMValueRef callee = ir_callee(call);
    bool is_plain_intrinsic = callee && LLVMGetIntrinsicID(callee) && !ir_has_attribute(callee, "convergent") &&
                              !starts_with(ir_name(callee), "llvm.amdgcn.workitem.") &&
                              !starts_with(ir_name(callee), "llvm.amdgcn.mbcnt.");
    return is_plain_intrinsic ? UNIFORM_IN_BLOCK : DIVERGENT;
}

static enum uniformity own_uniformity(LLVMValueRef value) {
    if (LLVMIsACallInst(value)) return uniformity_of_call(value);
    if (LLVMIsAArgument(value))
        return LLVMGetFunctionCallConv(LLVMGetParamParent(value)) == LLVMAMDGPUKERNELCallConv ? UNIFORM_IN_BLOCK
                                                                                              : DIVERGENT;
    if (!LLVMIsALoadInst(value)) return UNIFORM_IN_BLOCK;
    unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(LLVMGetOperand(value, 0)));
    return space == SPACE_PRIVATE || space == SPACE_FLAT ? DIVERGENT : UNIFORM_IN_BLOCK;
}

enum { MAX_ARGUMENTS = 3 };

/// The one call of a kind, with the variables that hold its arguments and its result.
struct shared_call {
    LLVMBasicBlockRef block;
    LLVMValueRef arguments[MAX_ARGUMENTS], result;
};

static struct shared_call add_shared_call(LLVMValueRef call, LLVMBasicBlockRef latch) {
    LLVMValueRef function = ir_function_of(call), callee = ir_callee(call);
    unsigned count = LLVMCountParams(callee);
    insert_before(call);
    struct shared_call shared = {.block = new_block()};
    LLVMValueRef values[MAX_ARGUMENTS];
    insert_at_end(shared.block);
    for (unsigned i = 0; i < count; i++) {
        shared.arguments[i] = add_variable(function, LLVMTypeOf(LLVMGetParam(callee, i)));
        values[i] = read_variable(shared.arguments[i]);
    }
    LLVMValueRef result = build_call_of(callee, values);
    if (LLVMTypeIsSized(LLVMTypeOf(result))) {
        shared.result = add_variable(function, LLVMTypeOf(result));
        write_variable(shared.result, result);
    }
    LLVMBuildBr(builder(), latch);
    return shared;
}

static void share_calls(LLVMValueRef function, struct value_set *calls) {
    add_yields(function, calls);
    struct suspend_points points = plan_suspend_points(function, calls);
    struct dispatch_loop loop = open_dispatch_loop(function, points.slot_count);
    LLVMBasicBlockRef header = add_outer_header(&loop), latch = new_block();
    insert_at_end(latch);
    LLVMBuildBr(builder(), header);

    struct value_set kinds = {0};
    struct shared_call shared_calls[COUNT_OF(warp_calls)] = {0};
    for (size_t i = 0; i < points.count; i++) {
        LLVMValueRef call = points.items[i].call;
        if (is_yield(call)) {
            suspend_at(&loop, &loop.states, &points.items[i], 0, loop.header);
            ir_replace(call, NULL);
            continue;
        }
        if (value_set_add(&kinds, ir_callee(call))) shared_calls[kinds.count - 1] = add_shared_call(call, latch);
        const struct shared_call *shared = &shared_calls[value_set_find(&kinds, ir_callee(call))];
        insert_before(call);
        for (unsigned j = 0; j < LLVMGetNumArgOperands(call); j++)
            write_variable(shared->arguments[j], LLVMGetOperand(call, j));
        suspend_at(&loop, &loop.states, &points.items[i], 0, shared->block);
        ir_replace(call, shared->result ? read_variable(shared->result) : NULL);
    }
    value_set_free(&kinds);
    suspend_points_free(&points);
    // A value that goes from slots straight back to them need not be put together in between.
    ir_run_function_passes(function, "mem2reg,early-cse,instcombine<no-verify-fixpoint>,adce");
}

static void converge(LLVMValueRef function) {
    static const struct divergence_rules rules = {.is_warp_call = is_warp_call, .own_uniformity = own_uniformity};
    ir_run_function_passes(function, "lower-switch");
    unify_exits(function);
    if (!find_divergence(function, &rules).at_warp_calls) return;
    // Unoptimized code keeps even a loop's counter in private memory, where it seems to differ between lanes.
    ir_run_function_passes(function, "sroa<preserve-cfg>,early-cse,adce");
    if (!find_divergence(function, &rules).at_warp_calls) return;
    struct value_set calls = {0};
    FOR_EACH_INSTRUCTION(instruction, function)
        if (is_warp_call(instruction)) value_set_add(&calls, instruction);
    share_calls(function, &calls);
    value_set_free(&calls);
}

void amdgcn_converge_warps(struct job *job) {
    struct value_set callers = {0};
    FOR_EACH_IN_MODULE(instruction, job->module)
        if (is_warp_call(instruction)) value_set_add(&callers, ir_function_of(instruction));
    for (size_t i = 0; i < callers.count; i++) converge(callers.items[i]);
    value_set_free(&callers);
    FOR_EACH_FUNCTION(function, job->module) {
        if (!is_warp_function(function)) continue;
        force_inlining(function);
        LLVMSetLinkage(function, LLVMInternalLinkage);
    }
    ir_run_passes(job->module, "always-inline,globaldce", job->machine, false);
}
