// A value that one segment computes and another uses goes through a phi, which hides from a driver what it knew of the
// value: that an index is a multiple of 4, say, so that four loads can be one. A pure value needs no phi, if the
// threads that have left compute it too:
//
//     if (is_there) { row = thread & ~15; ... }          row = thread & ~15;
//     barrier();                                  ->     if (is_there) { ... }
//     if (is_there) sum += tile[row + i];                barrier(); ...
#include "compiler/spirv/lowering/convergence.h"
#include "compiler/spirv/lowering/skeleton.h"

#include <stdlib.h>

static bool is_run_by_all(const struct skeleton *skeleton, int node) {
    return is_anchor(skeleton, node) || !skeleton->nodes[node].follows_departure;
}

/// For each node, the nearest that dominates it and that every thread runs, which may be itself.
static int *find_homes(const struct skeleton *skeleton) {
    int *homes = allocate(skeleton->flow.count, sizeof *homes), *above = allocate(skeleton->flow.count, sizeof *above);
    for (int node = 1; node < (int)skeleton->flow.count; node++) {
        const struct list *sources = &skeleton->flow.nodes[node].predecessors;
        int common = homes[sources->items[0]]; // The first edge leads forward.
        for (size_t i = 1; i < sources->count && sources->items[i] < node; i++) {
            for (int other = homes[sources->items[i]]; other != common;) {
                int *later = other > common ? &other : &common;
                *later = above[*later];
            }
        }
        above[node] = common;
        homes[node] = is_run_by_all(skeleton, node) ? node : common;
    }
    free(above);
    return homes;
}

static bool can_lift(const struct skeleton *skeleton, const struct value_set *liftable, LLVMValueRef value) {
    if (LLVMIsAPHINode(value) || LLVMIsATerminatorInst(value) || !is_speculatable(value)) return false;
    for (int i = 0; i < LLVMGetNumOperands(value); i++) {
        LLVMValueRef operand = LLVMIsAInstruction(LLVMGetOperand(value, i));
        if (operand && value_set_find(liftable, operand) < 0 &&
            !is_run_by_all(skeleton, flow_node_of(&skeleton->flow, operand)))
            return false;
    }
    return true;
}

static bool is_worth_lifting(const struct skeleton *skeleton, const struct value_set *lifted, LLVMValueRef value) {
    int anchor = skeleton->nodes[flow_node_of(&skeleton->flow, value)].anchor;
    FOR_EACH_USE(use, value) {
        const struct skeleton_node *place = &skeleton->nodes[flow_node_of(&skeleton->flow, LLVMGetUser(use))];
        if (value_set_find(lifted, LLVMGetUser(use)) >= 0 || (place->anchor != anchor && !place->reports)) return true;
    }
    return false;
}

void lift_pure_values(const struct skeleton *skeleton) {
    struct value_set liftable = {0}, lifted = {0};
    for (int node = 0; node < (int)skeleton->flow.count; node++) {
        if (skeleton->nodes[node].is_tail || is_run_by_all(skeleton, node)) continue;
        FOR_EACH_IN_BLOCK(value, skeleton->flow.nodes[node].block)
        if (can_lift(skeleton, &liftable, value)) value_set_add(&liftable, value);
    }
    for (size_t i = liftable.count; i--;)
        if (is_worth_lifting(skeleton, &lifted, liftable.items[i])) value_set_add(&lifted, liftable.items[i]);
    int *homes = find_homes(skeleton);
    for (size_t i = lifted.count; i--;)
        move_to_end(lifted.items[i], skeleton->flow.nodes[homes[flow_node_of(&skeleton->flow, lifted.items[i])]].block);
    free(homes);
    value_set_free(&liftable);
    value_set_free(&lifted);
}
