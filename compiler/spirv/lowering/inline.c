// Decides which calls stay real. All the others are inlined.
#include "compiler/ir/call_graph.h"
#include "compiler/spirv/lowering/stages.h"

#include <stdlib.h>

// In LLVM instructions. A real call is priced by what it adds to a driver's work, which is far more than its size.
enum {
    CALL_COST = 200,
    JUMP_COST = 10,            ///< Of a call that never returns.
    DISPATCH_LOOP_COST = 4000, ///< Of having any real call that returns.
    LEAST_GAIN = 100,
};

struct candidate {
    double size, copies; ///< Without real calls, the copies can outgrow any integer.
    bool returns, is_real;
};

static double total_cost(const struct call_graph *graph, struct candidate *candidates) {
    size_t count = graph->functions.count;
    double cost = 0;
    bool has_dispatch_loop = false;
    for (size_t i = 0; i < count; i++) candidates[i].copies = candidates[i].is_real;
    for (size_t i = count; i--;) {
        cost += candidates[i].copies * candidates[i].size;
        for (size_t j = 0; j < graph->nodes[i].calls.count; j++) {
            struct candidate *callee = &candidates[callee_index(graph, graph->nodes[i].calls.items[j])];
            if (callee->is_real)
                cost += candidates[i].copies * (callee->returns ? CALL_COST : JUMP_COST);
            else
                callee->copies += candidates[i].copies;
            has_dispatch_loop |= callee->is_real && callee->returns;
        }
    }
    return has_dispatch_loop ? cost + DISPATCH_LOOP_COST : cost;
}

/// Makes real the calls of the one function for which that saves most. Returns whether there was one.
static bool keep_one_more(const struct call_graph *graph, struct candidate *candidates) {
    double least = total_cost(graph, candidates) - LEAST_GAIN;
    struct candidate *best = NULL;
    for (size_t i = 0; i < graph->functions.count; i++) {
        if (candidates[i].is_real) continue;
        candidates[i].is_real = true;
        double cost = total_cost(graph, candidates);
        candidates[i].is_real = false;
        if (cost < least) best = &candidates[i];
        if (cost < least) least = cost;
    }
    if (best) best->is_real = true;
    return best;
}

/// Only the user's functions have positions. The library's `noinline` is meant for targets whose calls are cheap.
static bool user_forbids_copies(LLVMValueRef function) {
    return LLVMGetDebugLocLine(function) && ir_attribute(function, LLVMAttributeFunctionIndex, "noinline") &&
           LLVMGetFirstUse(function) && LLVMGetNextUse(LLVMGetFirstUse(function));
}

static void choose_calls(LLVMValueRef root) {
    struct call_graph graph = call_graph_of(root);
    struct candidate *candidates = allocate(graph.functions.count, sizeof *candidates);
    for (size_t i = 0; i < graph.functions.count; i++) {
        candidates[i].is_real = graph.nodes[i].is_recursive || graph.nodes[i].function == root ||
                                user_forbids_copies(graph.nodes[i].function);
        FOR_EACH_INSTRUCTION(instruction, graph.nodes[i].function) {
            candidates[i].size++;
            candidates[i].returns |= LLVMIsAReturnInst(instruction) != NULL;
        }
    }
    while (keep_one_more(&graph, candidates)) continue;
    for (size_t i = 0; i < graph.functions.count; i++) {
        LLVMValueRef function = graph.nodes[i].function;
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, candidates[i].is_real ? "alwaysinline" : "noinline");
        if (!candidates[i].is_real) ir_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    }
    free(candidates);
    call_graph_free(&graph);
}

void inline_calls(struct unit *unit) {
    choose_calls(unit->function);
    run_gpu_passes(unit->module,
                   "always-inline,globaldce,function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
                   "infer-alignment,lower-constant-intrinsics)");
    // A target machine would keep the reductions that it has instructions for.
    ir_run_passes(unit->module, "function(expand-reductions,scalarizer,adce),globaldce", NULL, false);
}
