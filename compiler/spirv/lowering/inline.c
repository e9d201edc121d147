// Decides which calls stay real. All the others are inlined.
#include "compiler/ir/call_graph.h"
#include "compiler/ir/liveness.h"
#include "compiler/spirv/lowering/stages.h"

#include <stdio.h>
#include <stdlib.h>

// In LLVM instructions. A real call is priced by what it adds to a driver's work, which is far more than its size.
enum {
    CALL_COST = 200,
    LIVE_WORD_COST = 10,       ///< Of each word that outlives a call, and so holds a register around the whole loop.
    JUMP_COST = 10,            ///< Of a call that never returns.
    DISPATCH_LOOP_COST = 4000, ///< Of having any real call that returns.
    LEAST_GAIN = 100,
};

// A kernel past any of these is large. It spills across its calls, which makes them cheap
// for the driver, and slower to run.
enum { MAX_FUNCTIONS = 200, MAX_CALLS_WITH_SLOTS = 100, MAX_COST_WITH_SLOTS = 40000 };
enum { SPILLING_CALL_COST = 20, MAX_INLINED_SIZE = 2000 };
/// A driver's time grows with the square of a large kernel's size. NVIDIA's takes ten seconds for zlib's 15,000.
enum { MAX_COMPILED_SIZE = 20000 };

#define INTERPRETED "interpreted, to start sooner and run slower; --interpret=never compiles it"

struct candidate {
    double size, copies;  ///< Without real calls, the copies can outgrow any integer.
    size_t *callees;      ///< One for each of its calls.
    unsigned *live_words; ///< The same.
    size_t call_count;    ///< Of the calls of it.
    bool returns, is_forced, is_real;
};

static double total_cost(const struct call_graph *graph, struct candidate *candidates) {
    size_t count = graph->functions.count;
    double cost = 0;
    bool has_dispatch_loop = false;
    for (size_t i = 0; i < count; i++) candidates[i].copies = candidates[i].is_real;
    for (size_t i = count; i--;) {
        cost += candidates[i].copies * candidates[i].size;
        for (size_t j = 0; j < graph->nodes[i].calls.count; j++) {
            struct candidate *callee = &candidates[candidates[i].callees[j]];
            unsigned call_cost = callee->returns ? CALL_COST + LIVE_WORD_COST * candidates[i].live_words[j] : JUMP_COST;
            if (callee->is_real)
                cost += candidates[i].copies * call_cost;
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
    return LLVMGetDebugLocLine(function) && ir_has_attribute(function, "noinline") && LLVMGetFirstUse(function) &&
           LLVMGetNextUse(LLVMGetFirstUse(function));
}

static struct candidate *find_candidates(const struct call_graph *graph, LLVMValueRef root) {
    struct candidate *candidates = allocate(graph->functions.count, sizeof *candidates);
    for (size_t i = 0; i < graph->functions.count; i++) {
        const struct call_node *node = &graph->nodes[i];
        candidates[i].is_forced = node->is_recursive || node->function == root || user_forbids_copies(node->function);
        candidates[i].is_real = candidates[i].is_forced;
        FOR_EACH_INSTRUCTION(instruction, node->function) {
            candidates[i].size++;
            candidates[i].returns |= LLVMIsAReturnInst(instruction) != NULL;
        }
        candidates[i].callees = allocate(node->calls.count, sizeof *candidates[i].callees);
        for (size_t j = 0; j < node->calls.count; j++) {
            candidates[i].callees[j] = callee_index(graph, node->calls.items[j]);
            candidates[candidates[i].callees[j]].call_count++;
        }
    }
    return candidates;
}

/// Returns whether its choice has few enough real calls for slots.
static bool choose_by_search(const struct call_graph *graph, struct candidate *candidates) {
    for (size_t i = 0; i < graph->functions.count; i++)
        candidates[i].live_words = count_live_words(graph->nodes[i].function, &graph->nodes[i].calls);
    while (keep_one_more(graph, candidates)) continue;
    double cost = total_cost(graph, candidates), calls = 0;
    for (size_t i = 0; i < graph->functions.count; i++) {
        for (size_t j = 0; j < graph->nodes[i].calls.count; j++) {
            const struct candidate *callee = &candidates[candidates[i].callees[j]];
            if (callee->is_real && callee->returns) calls += candidates[i].copies;
        }
        free(candidates[i].live_words);
    }
    return calls == 0 || (calls <= MAX_CALLS_WITH_SLOTS && cost <= MAX_COST_WITH_SLOTS);
}

/// One pass from the callees up, which inlines only what makes the code smaller. Returns the code's size.
static double choose_by_size(const struct call_graph *graph, struct candidate *candidates) {
    double size = 0;
    for (size_t i = 0; i < graph->functions.count; i++) {
        struct candidate *candidate = &candidates[i];
        for (size_t j = 0; j < graph->nodes[i].calls.count; j++) {
            const struct candidate *callee = &candidates[candidate->callees[j]];
            candidate->size += callee->is_real ? SPILLING_CALL_COST : callee->size;
        }
        double calls = (double)candidate->call_count;
        candidate->is_real = candidate->is_forced || candidate->size > MAX_INLINED_SIZE ||
                             (calls - 1) * candidate->size > (calls + 1) * SPILLING_CALL_COST;
        if (candidate->is_real) size += candidate->size;
    }
    return size;
}

/// The loader replaces these calls where they stand, so bytecode cannot make them.
static bool has_tiles(const struct unit *unit) { return find_builtin(unit->module, BUILTIN_TILE); }

static void choose_calls(struct unit *unit) {
    struct call_graph graph = call_graph_of(unit->function);
    struct candidate *candidates = find_candidates(&graph, unit->function);
    unit->is_interpreted = unit->interpretation == INTERPRET_ALWAYS && !has_tiles(unit);
    unit->spills_across_calls =
        unit->is_interpreted || graph.functions.count > MAX_FUNCTIONS || !choose_by_search(&graph, candidates);
    if (unit->spills_across_calls) {
        double size = choose_by_size(&graph, candidates);
        if (unit->interpretation == INTERPRET_LARGE && size > MAX_COMPILED_SIZE && !has_tiles(unit)) {
            unit->is_interpreted = true;
            fprintf(stderr, "cgpu-cc: note: kernel '%s' is so large that on vulkan it is " INTERPRETED "\n",
                    unit->kernel->name);
        }
    }
    if (unit->is_interpreted) strings_add(&unit->notes, INTERPRETED);
    for (size_t i = 0; i < graph.functions.count; i++) {
        LLVMValueRef function = graph.nodes[i].function;
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, candidates[i].is_real ? "alwaysinline" : "noinline");
        if (!candidates[i].is_real) ir_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
        free(candidates[i].callees);
    }
    free(candidates);
    call_graph_free(&graph);
}

void inline_calls(struct unit *unit) {
    choose_calls(unit);
    run_gpu_passes(unit->module,
                   "always-inline,globaldce,function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
                   "infer-alignment,lower-constant-intrinsics)");
    // A target machine would keep the reductions that it has instructions for.
    ir_run_passes(unit->module, "function(expand-reductions,scalarizer,adce),globaldce", NULL, false);
}
