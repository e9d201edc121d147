#include "compiler/spirv/lowering/skeleton.h"

#include "compiler/spirv/lowering/convergence.h"
#include "compiler/spirv/lowering/memory.h"

#include <stdlib.h>

/// The instructions that the copies of tails may come to, beyond the size of the kernel.
enum { MAX_EXTRA_INSTRUCTIONS = 2000 };

static LLVMValueRef terminator_of(const struct flow *flow, int node) {
    return LLVMGetBasicBlockTerminator(flow->nodes[node].block);
}

bool is_speculatable(LLVMValueRef instruction) {
    if (LLVMIsACallInst(instruction)) return ir_has_attribute(ir_callee(instruction), "speculatable");
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem) {
        LLVMValueRef divisor = LLVMIsAConstantInt(LLVMGetOperand(instruction, 1));
        return divisor && LLVMConstIntGetSExtValue(divisor) > 0;
    }
    return !pointer_of_access(instruction) && !LLVMIsAFenceInst(instruction);
}

// Tails

static bool is_quiet(LLVMValueRef instruction) {
    LLVMValueRef pointer = pointer_of_access(instruction);
    if (pointer) return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) == SPACE_PRIVATE || is_invariant(instruction);
    return LLVMIsABinaryOperator(instruction) || is_speculatable(instruction);
}

static void classify_tail(struct skeleton *skeleton, int index) {
    const struct flow_node *block = &skeleton->flow.nodes[index];
    struct skeleton_node *node = &skeleton->nodes[index];
    node->is_quiet = true;
    node->reports = builtin_of(LLVMGetFirstInstruction(block->block)) == BUILTIN_REPORT;
    if (node->reports) return;
    FOR_EACH_IN_BLOCK(instruction, block->block) node->is_quiet &= is_quiet(instruction);
    for (size_t i = 0; i < block->successors.count; i++) {
        int successor = block->successors.items[i];
        node->is_quiet &= successor > index && skeleton->nodes[successor].is_quiet;
        node->reports |= skeleton->nodes[successor].reports;
    }
}

static void find_tails(struct skeleton *skeleton) {
    struct list pending = {0};
    for (int index = 0; index < (int)skeleton->flow.count; index++) {
        struct skeleton_node *node = &skeleton->nodes[index];
        FOR_EACH_IN_BLOCK(instruction, skeleton->flow.nodes[index].block)
        node->has_barrier |= is_block_barrier(instruction);
        node->is_tail = !node->has_barrier;
        if (node->has_barrier) list_add(&pending, index);
    }
    while (pending.count) {
        const struct list *sources = &skeleton->flow.nodes[pending.items[--pending.count]].predecessors;
        for (size_t i = 0; i < sources->count; i++) {
            if (skeleton->nodes[sources->items[i]].is_tail) list_add(&pending, sources->items[i]);
            skeleton->nodes[sources->items[i]].is_tail = false;
        }
    }
    free(pending.items);
    for (int index = (int)skeleton->flow.count; index--;)
        if (skeleton->nodes[index].is_tail) classify_tail(skeleton, index);
}

static int tail_after(const struct skeleton *skeleton, int node) {
    const struct list *successors = &skeleton->flow.nodes[node].successors;
    for (size_t i = 0; i < successors->count && !skeleton->nodes[node].is_tail; i++)
        if (skeleton->nodes[successors->items[i]].is_tail) return successors->items[i];
    return NONE;
}

int departure_at(const struct skeleton *skeleton, int node) {
    return is_anchor(skeleton, node) ? NONE : tail_after(skeleton, node);
}

/// With NONE for the anchor, these are the tails that a whole block enters.
struct list tails_before(const struct skeleton *skeleton, int anchor) {
    struct list tails = {0};
    bool *is_reached = allocate(skeleton->flow.count, sizeof *is_reached);
    for (int node = 0; node < (int)skeleton->flow.count; node++) {
        int owner = is_anchor(skeleton, node) ? NONE : skeleton->nodes[node].anchor;
        if (owner == anchor && tail_after(skeleton, node) != NONE) is_reached[tail_after(skeleton, node)] = true;
        if (!is_reached[node] || skeleton->nodes[node].is_quiet) continue;
        list_add(&tails, node);
        const struct list *successors = &skeleton->flow.nodes[node].successors;
        for (size_t i = 0; i < successors->count; i++) is_reached[successors->items[i]] = true;
    }
    free(is_reached);
    return tails;
}

/// Each segment gets its own copy of its tails. Lanes that are in two copies of a warp call would not meet.
static LLVMValueRef check_tails(const struct skeleton *skeleton) {
    long budget = MAX_EXTRA_INSTRUCTIONS;
    FOR_EACH_INSTRUCTION(instruction, skeleton->function) budget++;
    struct value_set warp_calls = {0};
    LLVMValueRef obstacle = NULL;
    for (int anchor = NONE; anchor < (int)skeleton->flow.count && !obstacle; anchor++) {
        if (anchor != NONE && !is_anchor(skeleton, anchor)) continue;
        struct list tails = tails_before(skeleton, anchor);
        for (size_t i = 0; i < tails.count && !obstacle; i++) {
            FOR_EACH_IN_BLOCK(instruction, skeleton->flow.nodes[tails.items[i]].block) {
                budget -= anchor != NONE;
                if (budget < 0 || ((is_warp_call(instruction) || is_group_call(instruction)) &&
                                   !value_set_add(&warp_calls, instruction)))
                    obstacle =
                        terminator_of(&skeleton->flow, skeleton->flow.nodes[tails.items[0]].predecessors.items[0]);
            }
        }
        free(tails.items);
    }
    value_set_free(&warp_calls);
    return obstacle;
}

// Anchors

bool is_in_plain_loop(const struct skeleton *skeleton, int node) {
    int loop = skeleton->flow.nodes[node].loop;
    return loop != NONE && !is_anchor(skeleton, loop);
}

/// The one anchor that the node's successors lead to, or the node itself if they lead to two.
static int anchor_after(const struct skeleton *skeleton, int node) {
    const struct list *successors = &skeleton->flow.nodes[node].successors;
    int anchor = NONE;
    for (size_t i = 0; i < successors->count; i++) {
        int next = skeleton->nodes[successors->items[i]].anchor;
        if (next != NONE) anchor = anchor == NONE || anchor == next ? next : node;
    }
    return anchor;
}

/// Adds the branches that choose between anchors. Returns one that is in a loop without barriers, if there is one.
static LLVMValueRef close_anchors(struct skeleton *skeleton) {
    for (int node = 0; node < (int)skeleton->flow.count; node++)
        skeleton->nodes[node].anchor =
            value_set_find(&skeleton->anchors, terminator_of(&skeleton->flow, node)) < 0 ? NONE : node;
    for (bool changed = true; changed;) {
        changed = false;
        for (int node = (int)skeleton->flow.count; node--;) {
            if (skeleton->nodes[node].is_tail || is_anchor(skeleton, node)) continue;
            int anchor = anchor_after(skeleton, node);
            if (anchor == node && is_in_plain_loop(skeleton, node)) return terminator_of(&skeleton->flow, node);
            if (anchor == node) value_set_add(&skeleton->anchors, terminator_of(&skeleton->flow, node));
            changed |= anchor != skeleton->nodes[node].anchor;
            skeleton->nodes[node].anchor = anchor;
        }
    }
    return NULL;
}

static void follow_departures(struct skeleton *skeleton) {
    for (bool changed = true; changed;) {
        changed = false;
        for (int node = 0; node < (int)skeleton->flow.count; node++) {
            if (!skeleton->nodes[node].follows_departure && departure_at(skeleton, node) == NONE) continue;
            const struct list *successors = &skeleton->flow.nodes[node].successors;
            for (size_t i = 0; i < successors->count; i++) {
                changed |= !skeleton->nodes[successors->items[i]].follows_departure;
                skeleton->nodes[successors->items[i]].follows_departure = true;
            }
        }
    }
}

static LLVMValueRef survey(struct skeleton *skeleton) {
    flow_free(&skeleton->flow);
    free(skeleton->nodes);
    skeleton->flow = flow_of(skeleton->function);
    skeleton->nodes = allocate(skeleton->flow.count, sizeof *skeleton->nodes);
    find_tails(skeleton);
    return close_anchors(skeleton);
}

void update_skeleton(struct skeleton *skeleton) {
    size_t count = skeleton->anchors.count;
    if (survey(skeleton) || skeleton->anchors.count != count)
        fatal("internal error: a new barrier depends on a branch that may be divergent");
    follow_departures(skeleton);
}

void add_anchor(struct skeleton *skeleton, LLVMValueRef first, LLVMValueRef last) {
    start_block_at(first);
    value_set_add(&skeleton->anchors,
                  LLVMIsATerminatorInst(last) ? last : start_block_at(LLVMGetNextInstruction(last)));
}

/// The barriers; and the header, the preheader and the latch of each loop that has one.
static void add_first_anchors(struct skeleton *skeleton) {
    struct flow flow = flow_of(skeleton->function);
    struct value_set alone = {0}, bodies = {0}, starts = {0};
    for (int node = 0; node < (int)flow.count; node++) {
        FOR_EACH_IN_BLOCK(instruction, flow.nodes[node].block) {
            if (builtin_of(instruction) == BUILTIN_REPORT || LLVMIsAReturnInst(instruction))
                value_set_add(&starts, instruction);
            if (!is_block_barrier(instruction)) continue;
            value_set_add(&alone, instruction);
            for (int loop = flow.nodes[node].loop; loop != NONE; loop = flow.nodes[loop].outer_loop) {
                value_set_add(&bodies, first_after_phis(flow.nodes[loop].block));
                for (size_t i = 0; i < flow.nodes[loop].predecessors.count; i++)
                    value_set_add(&alone, terminator_of(&flow, flow.nodes[loop].predecessors.items[i]));
            }
        }
    }
    for (size_t i = 0; i < bodies.count; i++) value_set_add(&skeleton->anchors, start_block_at(bodies.items[i]));
    for (size_t i = 0; i < alone.count; i++) add_anchor(skeleton, alone.items[i], alone.items[i]);
    for (size_t i = 0; i < starts.count; i++) start_block_at(starts.items[i]);
    value_set_free(&alone);
    value_set_free(&bodies);
    value_set_free(&starts);
    flow_free(&flow);
}

// Uniformity among the threads that have not left

/// The flow with no departures, and with each anchor leading straight to the end. A divergent branch then has a
/// postdominator within its segment.
static struct flow segments_of(const struct skeleton *skeleton) {
    struct flow flow = flow_of(skeleton->function);
    int last = NONE;
    for (int node = 0; node < (int)flow.count; node++) {
        flow.nodes[node].successors.count = flow.nodes[node].predecessors.count = 0;
        if (LLVMIsAReturnInst(terminator_of(&flow, node))) last = node;
    }
    for (int node = 0; node < (int)flow.count && last != NONE; node++) {
        const struct list *successors = &skeleton->flow.nodes[node].successors;
        for (size_t i = 0; i < (is_anchor(skeleton, node) ? 1 : successors->count); i++) {
            if (!is_anchor(skeleton, node) && skeleton->nodes[successors->items[i]].is_tail) continue;
            int target = is_anchor(skeleton, node) ? last : successors->items[i];
            list_add(&flow.nodes[node].successors, target);
            list_add(&flow.nodes[target].predecessors, node);
        }
    }
    return flow;
}

/// Marks the nodes between a branch and its postdominator. An inner branch may have marked some of them already.
static void mark_conditional(const struct flow *flow, int node, int postdominator, bool *is_conditional) {
    bool *is_seen = allocate(flow->count, sizeof *is_seen);
    struct list pending = {0};
    list_add(&pending, node);
    while (pending.count) {
        const struct list *successors = &flow->nodes[pending.items[--pending.count]].successors;
        for (size_t i = 0; i < successors->count; i++) {
            if (successors->items[i] == postdominator || is_seen[successors->items[i]]) continue;
            is_seen[successors->items[i]] = is_conditional[successors->items[i]] = true;
            list_add(&pending, successors->items[i]);
        }
    }
    free(pending.items);
    free(is_seen);
}

/// Returns an anchor's branch that is not uniform, if there is one. A branch to a tail that the whole block takes
/// together becomes an anchor, and so is no departure.
static LLVMValueRef check_branches(struct skeleton *skeleton) {
    struct flow flow = segments_of(skeleton);
    int *postdominators = find_postdominators(&flow);
    enum uniformity *branches = find_branch_uniformities(&flow, postdominators, &spirv_divergence_rules);
    bool *is_conditional = allocate(flow.count, sizeof *is_conditional);
    for (int node = 0; node < (int)flow.count; node++)
        if (flow.nodes[node].successors.count > 1 && !is_conditional[node])
            mark_conditional(&flow, node, postdominators[node], is_conditional);
    LLVMValueRef obstacle = NULL;
    // A branch of the source's own says more than one of a dispatch loop, which has no line.
    for (int node = 0; node < (int)flow.count && !(obstacle && LLVMGetDebugLocLine(obstacle)); node++) {
        bool is_uniform = branches[node] == UNIFORM_IN_BLOCK && postdominators[node] != NONE;
        if (is_anchor(skeleton, node) && !is_uniform) obstacle = terminator_of(&flow, node);
        if (is_uniform && !is_conditional[node] && departure_at(skeleton, node) != NONE)
            value_set_add(&skeleton->anchors, terminator_of(&flow, node));
    }
    free(is_conditional);
    free(branches);
    free(postdominators);
    flow_free(&flow);
    return obstacle;
}

LLVMValueRef find_skeleton(LLVMValueRef function, struct skeleton *skeleton) {
    ir_run_function_passes(function, "loop-simplify,break-crit-edges,lcssa");
    *skeleton = (struct skeleton){.function = function};
    add_first_anchors(skeleton);
    LLVMValueRef obstacle = survey(skeleton);
    if (!obstacle) obstacle = check_branches(skeleton);
    if (obstacle) return obstacle;
    for (size_t i = 0; i < skeleton->anchors.count; i++)
        if (LLVMGetNumSuccessors(skeleton->anchors.items[i]) > 1) start_block_at(skeleton->anchors.items[i]);
    update_skeleton(skeleton);
    return check_tails(skeleton);
}

void skeleton_free(struct skeleton *skeleton) {
    flow_free(&skeleton->flow);
    free(skeleton->nodes);
    value_set_free(&skeleton->anchors);
}
