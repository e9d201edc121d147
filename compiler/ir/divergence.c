#include "compiler/ir/divergence.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

struct block {
    enum uniformity branch, joins; ///< Of the way out of the block, and of the way into it.
    bool has_barrier;
    LLVMValueRef first_convergent_call; ///< The first barrier or warp call.
    bool guards_warp_call;              ///< Whether one lies between this block's branch and its postdominator.
    int seen_from;
};

struct analysis {
    const struct divergence_rules *rules;
    struct flow flow;
    const int *postdominators;
    struct block *blocks;
    struct value_set values, warp_calls;
    enum uniformity *uniformities;
    struct divergence result;
};

// Which values differ between threads

static enum uniformity weaker(enum uniformity a, enum uniformity b) {
    if (a > b) return a;
    return b;
}

static enum uniformity uniformity_of(const struct analysis *analysis, LLVMValueRef value) {
    if (LLVMIsAArgument(value)) return analysis->rules->own_uniformity(value);
    ptrdiff_t index = value_set_find(&analysis->values, value);
    return index < 0 ? UNIFORM_IN_BLOCK : analysis->uniformities[index];
}

/// Threads that read one address with a plain load read the same, or the program has a race.
static bool differs_by_itself(LLVMValueRef instruction) {
    if (LLVMIsALoadInst(instruction)) return !is_plain_load(instruction);
    return LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction);
}

static enum uniformity evaluate(const struct analysis *analysis, LLVMValueRef instruction, int node) {
    if (differs_by_itself(instruction)) return DIVERGENT;
    enum uniformity own = analysis->rules->own_uniformity(instruction);
    // Threads in one turn of a loop came to its header the same way. What leaves a loop goes through a phi at the exit.
    bool is_join = LLVMIsAPHINode(instruction) && analysis->flow.nodes[node].loop != node;
    enum uniformity uniformity = is_join ? analysis->blocks[node].joins : own;
    for (int i = own == UNIFORM_IN_WARP, count = LLVMGetNumOperands(instruction); i < count; i++)
        uniformity = weaker(uniformity, uniformity_of(analysis, LLVMGetOperand(instruction, i)));
    return uniformity;
}

/// Visits the blocks that threads which part at `branch` may run before they are together again.
static void spread_branch(struct analysis *analysis, int branch, int stamp) {
    struct block *source = &analysis->blocks[branch];
    struct list pending = {0};
    list_add(&pending, branch);
    while (pending.count) {
        const struct list *successors = &analysis->flow.nodes[pending.items[--pending.count]].successors;
        for (size_t i = 0; i < successors->count; i++) {
            struct block *block = &analysis->blocks[successors->items[i]];
            block->joins = weaker(block->joins, source->branch);
            if (successors->items[i] == analysis->postdominators[branch] || block->seen_from == stamp) continue;
            block->seen_from = stamp;
            analysis->result.at_barriers |= block->has_barrier;
            source->guards_warp_call |= block->first_convergent_call != NULL;
            list_add(&pending, successors->items[i]);
        }
    }
    free(pending.items);
}

static void find_uniformities(struct analysis *analysis) {
    int stamp = 0;
    for (bool changed = true; changed;) {
        changed = false;
        size_t index = 0;
        for (int node = 0; node < (int)analysis->flow.count; node++) {
            FOR_EACH_IN_BLOCK(instruction, analysis->flow.nodes[node].block) {
                enum uniformity uniformity = evaluate(analysis, instruction, node);
                changed |= uniformity != analysis->uniformities[index];
                analysis->uniformities[index++] = uniformity;
            }
            enum uniformity branch = analysis->uniformities[index - 1];
            if (analysis->flow.nodes[node].successors.count < 2 || branch == analysis->blocks[node].branch) continue;
            analysis->blocks[node].branch = branch;
            spread_branch(analysis, node, ++stamp);
        }
    }
}

// Lanes that part either end, or meet at their next warp call. Structured code gives them that, unless they get there
// in different turns of a loop, or get to different copies of the call.

/// The call that a block leads to with no barrier or warp call before it, and the loop around the call that it goes
/// round.
struct route {
    LLVMValueRef call;
    int loop;
    bool is_mixed;
};

static bool same_route(struct route a, struct route b) {
    return a.call == b.call && a.loop == b.loop && !a.is_mixed && !b.is_mixed;
}

static struct route route_along(const struct analysis *analysis, const struct route *routes, int from, int to) {
    struct route route = routes[to];
    if (route.call && to <= from && flow_in_loop(&analysis->flow, flow_node_of(&analysis->flow, route.call), to))
        route.loop = to;
    return route;
}

/// Unrolling keeps a call's position, while each inlined copy of its function has one of its own.
static bool are_copies(LLVMValueRef a, LLVMValueRef b) {
    LLVMMetadataRef first = LLVMInstructionGetDebugLoc(a), second = LLVMInstructionGetDebugLoc(b);
    if (ir_callee(a) != ir_callee(b) || !first || !second) return ir_callee(a) == ir_callee(b) && first == second;
    return LLVMDILocationGetLine(first) == LLVMDILocationGetLine(second) &&
           LLVMDILocationGetColumn(first) == LLVMDILocationGetColumn(second) &&
           LLVMDILocationGetInlinedAt(first) == LLVMDILocationGetInlinedAt(second);
}

static struct route *find_routes(const struct analysis *analysis, LLVMValueRef call) {
    struct route *routes = allocate(analysis->flow.count, sizeof *routes);
    struct list pending = {0};
    for (int node = 0; node < (int)analysis->flow.count; node++) {
        LLVMValueRef first = analysis->blocks[node].first_convergent_call;
        if (!first || !are_copies(first, call)) continue;
        routes[node] = (struct route){first, NONE, false};
        list_add(&pending, node);
    }
    while (pending.count) {
        int node = pending.items[--pending.count];
        const struct list *sources = &analysis->flow.nodes[node].predecessors;
        for (size_t i = 0; i < sources->count; i++) {
            int source = sources->items[i];
            struct route route = route_along(analysis, routes, source, node);
            if (analysis->blocks[source].first_convergent_call || routes[source].is_mixed ||
                same_route(routes[source], route))
                continue;
            route.is_mixed |= routes[source].call != NULL;
            routes[source] = route;
            list_add(&pending, source);
        }
    }
    free(pending.items);
    return routes;
}

/// A branch from which lanes may arrive apart at the call, or NULL.
static LLVMValueRef find_parting(const struct analysis *analysis, LLVMValueRef call) {
    struct route *routes = find_routes(analysis, call);
    LLVMValueRef branch = NULL;
    for (int node = 0; node < (int)analysis->flow.count && !branch; node++) {
        if (analysis->blocks[node].branch != DIVERGENT || !analysis->blocks[node].guards_warp_call) continue;
        const int *successors = analysis->flow.nodes[node].successors.items;
        struct route a = route_along(analysis, routes, node, successors[0]),
                     b = route_along(analysis, routes, node, successors[1]);
        if (a.call && b.call && !same_route(a, b))
            branch = LLVMGetBasicBlockTerminator(analysis->flow.nodes[node].block);
    }
    free(routes);
    return branch;
}

static void survey(struct analysis *analysis) {
    for (int node = 0; node < (int)analysis->flow.count; node++) {
        struct block *block = &analysis->blocks[node];
        FOR_EACH_IN_BLOCK(instruction, analysis->flow.nodes[node].block) {
            value_set_add(&analysis->values, instruction);
            bool is_barrier = analysis->rules->is_barrier && analysis->rules->is_barrier(instruction);
            block->has_barrier |= is_barrier;
            if (block->first_convergent_call || !(is_barrier || analysis->rules->is_warp_call(instruction))) continue;
            block->first_convergent_call = instruction;
            if (!is_barrier) value_set_add(&analysis->warp_calls, instruction);
        }
    }
}

static void remove_trivial_phis(LLVMValueRef function) {
    FOR_EACH_INSTRUCTION(phi, function) {
        bool is_trivial = LLVMIsAPHINode(phi) && LLVMGetIncomingValue(phi, 0) != phi;
        for (unsigned i = 1; is_trivial && i < LLVMCountIncoming(phi); i++)
            is_trivial = LLVMGetIncomingValue(phi, i) == LLVMGetIncomingValue(phi, 0);
        if (is_trivial) ir_replace(phi, LLVMGetIncomingValue(phi, 0));
    }
}

static struct analysis analyze(struct flow flow, const int *postdominators, const struct divergence_rules *rules) {
    struct analysis analysis = {.rules = rules, .flow = flow, .postdominators = postdominators};
    analysis.blocks = allocate(analysis.flow.count, sizeof *analysis.blocks);
    survey(&analysis);
    analysis.uniformities = allocate(analysis.values.count, sizeof *analysis.uniformities);
    find_uniformities(&analysis);
    return analysis;
}

static void analysis_free(struct analysis *analysis) {
    free(analysis->uniformities);
    free(analysis->blocks);
    value_set_free(&analysis->values);
    value_set_free(&analysis->warp_calls);
}

struct divergence find_divergence(LLVMValueRef function, const struct divergence_rules *rules) {
    ir_run_function_passes(function, "loop-simplify,lcssa");
    struct flow flow = flow_of(function);
    int *postdominators = find_postdominators(&flow);
    struct analysis analysis = analyze(flow, postdominators, rules);
    for (size_t i = 0; i < analysis.warp_calls.count && !analysis.result.warp_branch; i++)
        analysis.result.warp_branch = find_parting(&analysis, analysis.warp_calls.items[i]);
    analysis.result.at_warp_calls = analysis.result.warp_branch;
    analysis_free(&analysis);
    free(postdominators);
    flow_free(&flow);
    remove_trivial_phis(function);
    return analysis.result;
}

enum uniformity *find_branch_uniformities(const struct flow *flow, const int *postdominators,
                                          const struct divergence_rules *rules) {
    struct analysis analysis = analyze(*flow, postdominators, rules);
    enum uniformity *branches = allocate(flow->count, sizeof *branches);
    for (size_t node = 0; node < flow->count; node++)
        branches[node] = uniformity_of(&analysis, LLVMGetBasicBlockTerminator(flow->nodes[node].block));
    analysis_free(&analysis);
    return branches;
}
