// Partial linearization: the order in which a gang runs a region's blocks when its lanes go different ways.
//
// Each block has a mask of the lanes that wait to run it, and the gang always goes on to the first block that has any.
// This file finds which blocks may have lanes at each step. Where none may, a uniform branch stays a plain branch.
//
//     A: if (odd) goto C;            A: mask[B] = mask & ~odd; mask[C] = mask & odd;       pending at B: C
//     B: ...                  ->     if (mask[B]) { B: ...; mask[C] |= mask[B]; }          so C is a join
//     C: ...                         C: ...
#include "compiler/cpu/gangs/gangs.h"

static bool ends_in_suspending(LLVMBasicBlockRef block) {
    FOR_EACH_IN_BLOCK(instruction, block)
    if (ir_calls(instruction, CPU_SUSPEND)) return true;
    return false;
}

/// A loop's blocks stay together, so no lane goes past a loop while another is still in it.
static void order_loop(struct region *region, const struct flow *flow, int loop) {
    for (int node = loop == NONE ? 0 : loop; node < (int)flow->count; node++) {
        const struct flow_node *own = &flow->nodes[node];
        if (own->loop == loop && (node == 0 || !ends_in_suspending(own->block)))
            value_set_add(&region->blocks, LLVMBasicBlockAsValue(own->block));
        else if (own->loop == node && own->outer_loop == loop)
            order_loop(region, flow, node);
    }
}

void order_blocks(struct region *region) {
    struct flow flow = flow_of(region->function);
    order_loop(region, &flow, NONE);
    // Those that suspend come last, when it is known whether other lanes wait elsewhere.
    for (size_t node = 0; node < flow.count; node++) value_set_add(&region->blocks, flow.blocks.items[node]);
    region->pending = allocate(flow.count * flow.count, sizeof *region->pending);
    region->is_join = allocate(flow.count, sizeof *region->is_join);
    flow_free(&flow);
}

int position_of(const struct region *region, LLVMBasicBlockRef block) {
    return (int)value_set_find(&region->blocks, LLVMBasicBlockAsValue(block));
}

static bool *pending_at(const struct region *region, int position) {
    return &region->pending[(size_t)position * region->blocks.count];
}

bool may_be_pending(const struct region *region, int position, int other) {
    return pending_at(region, position)[other];
}

int next_position(const struct region *region, int position, const int targets[2]) {
    for (int other = 0; other < (int)region->blocks.count; other++)
        if (other == targets[0] || other == targets[1] || may_be_pending(region, position, other)) return other;
    return NONE;
}

/// Returns whether that adds a pending block.
static bool pass_on(struct region *region, int position, const int targets[2]) {
    int next = next_position(region, position, targets);
    if (next == NONE) return false;
    bool grows = false, *from = pending_at(region, position), *to = pending_at(region, next);
    for (int other = next; other < (int)region->blocks.count; other++) {
        bool is_target = other == targets[0] || other == targets[1];
        region->is_join[other] |= is_target && from[other];
        if (other == next || to[other] || !(is_target || from[other])) continue;
        to[other] = grows = true;
    }
    return grows;
}

static bool leave_block(struct region *region, int position) {
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(LLVMValueAsBasicBlock(region->blocks.items[position]));
    int targets[2] = {NONE, NONE};
    for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++)
        targets[i] = position_of(region, LLVMGetSuccessor(jump, i));
    bool grows = pass_on(region, position, (int[]){NONE, NONE}); // The block may have no lanes.
    if (targets[1] == NONE || !is_uniform(region, LLVMGetCondition(jump)))
        return grows | pass_on(region, position, targets);
    for (int i = 0; i < 2; i++) grows |= pass_on(region, position, (int[]){targets[i], NONE});
    return grows;
}

static size_t count_joins(const struct region *region) {
    size_t count = 0;
    for (size_t i = 0; i < region->blocks.count; i++) count += region->is_join[i];
    return count;
}

bool schedule_region(struct region *region) {
    size_t joins = count_joins(region);
    for (bool grows = true; grows;) {
        grows = false;
        for (int position = 0; position < (int)region->blocks.count; position++) grows |= leave_block(region, position);
    }
    return count_joins(region) != joins;
}

/// Widens the range from `*first` to `*last` to hold the blocks that jump to the one at `position`.
static void cover_sources(const struct region *region, int position, int *first, int *last) {
    FOR_EACH_USE(use, region->blocks.items[position]) {
        int source = position_of(region, LLVMGetInstructionParent(LLVMGetUser(use)));
        if (source != NONE && source < *first) *first = source;
        if (source > *last) *last = source;
    }
}

int find_fork(const struct region *region, int position) {
    int fork = position, last = NONE;
    cover_sources(region, position, &fork, &last);
    for (int inner = position - 1; inner > fork; inner--) cover_sources(region, inner, &fork, &last);
    if (fork == position || last >= position) return NONE;
    for (int inner = fork; inner < position; inner++) {
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(LLVMValueAsBasicBlock(region->blocks.items[inner]));
        if (!LLVMGetNumSuccessors(jump)) return NONE;
        for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++) {
            int target = position_of(region, LLVMGetSuccessor(jump, i));
            if (target <= fork || target > position) return NONE;
        }
    }
    return fork;
}
