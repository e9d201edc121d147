#include "compiler/ir/divergence.h"

#include "compiler/ir/flow.h"
#include "compiler/spirv/lowering/stages.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

struct block {
    int rejoin; ///< The first node on every path from here to the return, or NONE.
    int finish; ///< Its number in a postorder of the reversed graph, from 1. It is 0 if the return is out of reach.
    enum variation branch, joins; ///< Of the way out of the block, and of the way into it.
    bool has_barrier;
    LLVMValueRef first_meeting; ///< The first barrier or warp call.
    bool guards_warp_call;      ///< Whether one lies between this block's branch and `rejoin`.
    int seen_from;
};

struct analysis {
    struct flow flow;
    struct block *blocks;
    struct value_set values, warp_calls;
    enum variation *variations;
    struct divergence result;
};

// Where paths come together again: postdominators, found as Cooper, Harvey and Kennedy find dominators

static void number_backward(struct analysis *analysis, int last, struct list *order) {
    struct list path = {0};
    size_t *tried = allocate(analysis->flow.count, sizeof *tried);
    list_add(&path, last);
    analysis->blocks[last].finish = NONE;
    while (path.count) {
        int node = path.items[path.count - 1];
        const struct list *sources = &analysis->flow.nodes[node].predecessors;
        if (tried[node] == sources->count) {
            list_add(order, path.items[--path.count]);
            analysis->blocks[node].finish = (int)order->count;
        } else if (!analysis->blocks[sources->items[tried[node]++]].finish) {
            list_add(&path, sources->items[tried[node] - 1]);
            analysis->blocks[path.items[path.count - 1]].finish = NONE;
        }
    }
    free(tried);
    free(path.items);
}

static int common_rejoin(const struct block *blocks, int a, int b) {
    while (a != b) {
        if (blocks[a].finish < blocks[b].finish)
            a = blocks[a].rejoin;
        else
            b = blocks[b].rejoin;
    }
    return a;
}

static void find_rejoins(struct analysis *analysis, int last) {
    struct block *blocks = analysis->blocks;
    struct list order = {0};
    number_backward(analysis, last, &order);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = order.count; i--;) {
            int node = order.items[i], rejoin = NONE;
            const struct list *successors = &analysis->flow.nodes[node].successors;
            for (size_t j = 0; j < successors->count; j++) {
                int next = successors->items[j];
                if (next == last || blocks[next].rejoin != NONE)
                    rejoin = rejoin == NONE ? next : common_rejoin(blocks, rejoin, next);
            }
            changed |= rejoin != blocks[node].rejoin;
            blocks[node].rejoin = rejoin;
        }
    }
    free(order.items);
}

// Which values differ between threads

static enum variation higher(enum variation a, enum variation b) { return a > b ? a : b; }

static enum variation variation_of(const struct analysis *analysis, LLVMValueRef value) {
    ptrdiff_t index = value_set_find(&analysis->values, value);
    return index < 0 ? SAME_IN_BLOCK : analysis->variations[index];
}

/// Threads that read one address with a plain load read the same, or the program has a race.
static bool differs_by_itself(LLVMValueRef instruction) {
    if (LLVMIsALoadInst(instruction))
        return LLVMGetVolatile(instruction) || LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic ||
               LLVMGetPointerAddressSpace(LLVMTypeOf(LLVMGetOperand(instruction, 0))) == SPACE_PRIVATE;
    return LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction) ||
           routine_writes_memory(routine_of(instruction));
}

static enum variation evaluate(const struct analysis *analysis, LLVMValueRef instruction, int node) {
    if (differs_by_itself(instruction)) return DIFFERENT;
    enum builtin builtin = builtin_of(instruction);
    if (builtin == BUILTIN_SHUFFLE) return higher(SAME_IN_WARP, variation_of(analysis, LLVMGetOperand(instruction, 1)));
    if (builtin != NO_BUILTIN && builtin_variation(builtin) != SAME_IN_BLOCK) return builtin_variation(builtin);
    // Threads in one turn of a loop came to its header the same way. What leaves a loop goes through a phi at the exit.
    bool is_join = LLVMIsAPHINode(instruction) && analysis->flow.nodes[node].loop != node;
    enum variation variation = is_join ? analysis->blocks[node].joins : SAME_IN_BLOCK;
    for (int i = 0, count = LLVMGetNumOperands(instruction); i < count; i++)
        variation = higher(variation, variation_of(analysis, LLVMGetOperand(instruction, i)));
    return variation;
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
            block->joins = higher(block->joins, source->branch);
            if (successors->items[i] == source->rejoin || block->seen_from == stamp) continue;
            block->seen_from = stamp;
            analysis->result.at_barriers |= block->has_barrier;
            source->guards_warp_call |= block->first_meeting != NULL;
            list_add(&pending, successors->items[i]);
        }
    }
    free(pending.items);
}

static void find_variations(struct analysis *analysis) {
    int stamp = 0;
    for (bool changed = true; changed;) {
        changed = false;
        size_t index = 0;
        for (int node = 0; node < (int)analysis->flow.count; node++) {
            FOR_EACH_IN_BLOCK(instruction, analysis->flow.nodes[node].block) {
                enum variation variation = evaluate(analysis, instruction, node);
                changed |= variation != analysis->variations[index];
                analysis->variations[index++] = variation;
            }
            enum variation branch = analysis->variations[index - 1];
            if (analysis->flow.nodes[node].successors.count < 2 || branch == analysis->blocks[node].branch) continue;
            analysis->blocks[node].branch = branch;
            spread_branch(analysis, node, ++stamp);
        }
    }
}

// Lanes that part either end, or meet at their next warp call. Structured code gives them that, unless they get there
// in different turns of a loop, or get to different copies of the call.

/// The call that a block leads to with no other meeting before it, and the loop around the call that it goes round.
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

/// Unrolling keeps a call's position, while each place where its function is inlined has one of its own.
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
        LLVMValueRef first = analysis->blocks[node].first_meeting;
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
            if (analysis->blocks[source].first_meeting || routes[source].is_mixed || same_route(routes[source], route))
                continue;
            route.is_mixed |= routes[source].call != NULL;
            routes[source] = route;
            list_add(&pending, source);
        }
    }
    free(pending.items);
    return routes;
}

static bool may_arrive_apart(const struct analysis *analysis, LLVMValueRef call) {
    struct route *routes = find_routes(analysis, call);
    bool apart = false;
    for (int node = 0; node < (int)analysis->flow.count && !apart; node++) {
        if (analysis->blocks[node].branch != DIFFERENT || !analysis->blocks[node].guards_warp_call) continue;
        const int *successors = analysis->flow.nodes[node].successors.items;
        struct route a = route_along(analysis, routes, node, successors[0]),
                     b = route_along(analysis, routes, node, successors[1]);
        apart = a.call && b.call && !same_route(a, b);
    }
    free(routes);
    return apart;
}

/// Returns the node that returns, or NONE.
static int survey(struct analysis *analysis) {
    int last = NONE;
    for (int node = 0; node < (int)analysis->flow.count; node++) {
        struct block *block = &analysis->blocks[node];
        block->rejoin = NONE;
        FOR_EACH_IN_BLOCK(instruction, analysis->flow.nodes[node].block) {
            value_set_add(&analysis->values, instruction);
            bool is_barrier = builtin_of(instruction) == BUILTIN_BARRIER;
            block->has_barrier |= is_barrier;
            if (LLVMIsAReturnInst(instruction)) last = node;
            if (block->first_meeting || !(is_barrier || is_warp_call(instruction))) continue;
            block->first_meeting = instruction;
            if (!is_barrier) value_set_add(&analysis->warp_calls, instruction);
        }
    }
    return last;
}

static void remove_trivial_phis(LLVMValueRef function) {
    FOR_EACH_INSTRUCTION(phi, function) {
        bool is_trivial = LLVMIsAPHINode(phi) && LLVMGetIncomingValue(phi, 0) != phi;
        for (unsigned i = 1; is_trivial && i < LLVMCountIncoming(phi); i++)
            is_trivial = LLVMGetIncomingValue(phi, i) == LLVMGetIncomingValue(phi, 0);
        if (is_trivial) ir_replace(phi, LLVMGetIncomingValue(phi, 0));
    }
}

struct divergence find_divergence(LLVMValueRef function) {
    run_gpu_passes(LLVMGetGlobalParent(function), "loop-simplify,lcssa");
    struct analysis analysis = {.flow = flow_of(function)};
    analysis.blocks = allocate(analysis.flow.count, sizeof *analysis.blocks);
    int last = survey(&analysis);
    analysis.variations = allocate(analysis.values.count, sizeof *analysis.variations);
    if (last != NONE) find_rejoins(&analysis, last);
    find_variations(&analysis);
    for (size_t i = 0; i < analysis.warp_calls.count && !analysis.result.at_warp_calls; i++)
        analysis.result.at_warp_calls = may_arrive_apart(&analysis, analysis.warp_calls.items[i]);
    free(analysis.variations);
    free(analysis.blocks);
    value_set_free(&analysis.values);
    value_set_free(&analysis.warp_calls);
    flow_free(&analysis.flow);
    remove_trivial_phis(function);
    return analysis.result;
}
