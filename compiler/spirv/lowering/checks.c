// In the predicated form a block could go round a loop for ever, once its last thread had left. So it checks the tally
// in each turn of a loop that threads leave from, and once before any other loop:
//
//     barrier();
//     if (all have left) goto finish;
//
// Every thread makes the test, since NVIDIA's driver makes a barrier several times slower in a loop whose exit seems
// to depend on the thread.
#include "compiler/spirv/lowering/convergence.h"
#include "compiler/spirv/lowering/skeleton.h"

#include <stdlib.h>

void add_check(struct unit *unit, struct checks *checks, LLVMValueRef barrier) {
    if (!checks->barriers.count) {
        insert_at_entry(unit->function);
        checks->tally = start_tally(unit);
    }
    value_set_add(&checks->barriers, barrier);
}

/// For each of a loop's nodes, whether a barrier can follow in the same turn.
static bool *find_ways_to_barriers(const struct skeleton *skeleton, int header) {
    bool *leads_to_barrier = allocate(skeleton->flow.count, sizeof *leads_to_barrier);
    for (int node = (int)skeleton->flow.count; node-- > header;) {
        if (!flow_in_loop(&skeleton->flow, node, header)) continue;
        leads_to_barrier[node] = skeleton->nodes[node].has_barrier;
        const struct list *successors = &skeleton->flow.nodes[node].successors;
        for (size_t i = 0; i < successors->count; i++)
            leads_to_barrier[node] |= successors->items[i] > node && leads_to_barrier[successors->items[i]];
    }
    return leads_to_barrier;
}

/// The first barrier of each turn is a check. A turn that has none gets one, at the start of a node that `is_check`.
static void check_each_turn(const struct skeleton *skeleton, int header, bool *is_check) {
    bool *leads_to_barrier = find_ways_to_barriers(skeleton, header);
    bool *is_reached = allocate(skeleton->flow.count, sizeof *is_reached);
    is_reached[header] = true;
    for (int node = header; node < (int)skeleton->flow.count; node++) {
        if (!is_reached[node]) continue;
        is_check[node] |= skeleton->nodes[node].has_barrier;
        const struct list *successors = &skeleton->flow.nodes[node].successors;
        for (size_t i = 0; i < successors->count && !is_check[node]; i++) {
            int successor = successors->items[i];
            if (!flow_in_loop(&skeleton->flow, successor, header) || is_check[successor]) continue;
            int anchor = skeleton->nodes[successor].anchor;
            if (leads_to_barrier[anchor])
                is_reached[anchor] = true;
            else
                is_check[successor] = true;
        }
    }
    free(is_reached);
    free(leads_to_barrier);
}

static bool has_departure(const struct skeleton *skeleton, int header) {
    for (int node = header; node < (int)skeleton->flow.count; node++)
        if (flow_in_loop(&skeleton->flow, node, header) && departure_at(skeleton, node) != NONE) return true;
    return false;
}

/// Whether a thread can leave on the way to a node, since the last check. With `barriers`, any barrier will do for a
/// check, and those that are the last are listed there.
static bool may_have_left(const struct skeleton *skeleton, int node, const bool *is_check, struct list *barriers) {
    bool *is_seen = allocate(skeleton->flow.count, sizeof *is_seen), found = false;
    struct list pending = {0};
    list_add(&pending, node);
    while (pending.count && !found) {
        node = pending.items[--pending.count];
        if (is_seen[node]) continue;
        is_seen[node] = true;
        found = departure_at(skeleton, node) != NONE;
        if (is_check[node] || !skeleton->nodes[node].follows_departure) continue;
        const struct list *sources = &skeleton->flow.nodes[node].predecessors;
        if (barriers && skeleton->nodes[node].has_barrier)
            list_add(barriers, node);
        else
            for (size_t i = 0; i < sources->count; i++) list_add(&pending, sources->items[i]);
    }
    free(pending.items);
    free(is_seen);
    return found;
}

/// Takes the barriers before the loop if they will do, and are in no other loop. Otherwise its preheader gets one.
static void check_before(const struct skeleton *skeleton, int header, bool *is_check) {
    int preheader = skeleton->flow.nodes[header].predecessors.items[0];
    if (!may_have_left(skeleton, preheader, is_check, NULL)) return;
    struct list barriers = {0};
    bool needs_one = may_have_left(skeleton, preheader, is_check, &barriers);
    for (size_t i = 0; i < barriers.count; i++)
        needs_one |= !flow_in_loop(&skeleton->flow, preheader, skeleton->flow.nodes[barriers.items[i]].loop);
    for (size_t i = 0; i < barriers.count && !needs_one; i++) is_check[barriers.items[i]] = true;
    is_check[preheader] = needs_one;
    free(barriers.items);
}

static bool *choose_checks(const struct skeleton *skeleton, const struct checks *checks) {
    bool *is_check = allocate(skeleton->flow.count, sizeof *is_check);
    for (size_t i = 0; i < checks->barriers.count; i++)
        is_check[flow_node_of(&skeleton->flow, checks->barriers.items[i])] = true;
    for (int node = (int)skeleton->flow.count; node--;)
        if (skeleton->flow.nodes[node].loop == node && is_anchor(skeleton, node) && has_departure(skeleton, node))
            check_each_turn(skeleton, node, is_check);
    for (int node = 0; node < (int)skeleton->flow.count; node++)
        if (skeleton->flow.nodes[node].loop == node && is_anchor(skeleton, node) && !has_departure(skeleton, node))
            check_before(skeleton, node, is_check);
    return is_check;
}

void add_loop_checks(struct unit *unit, struct skeleton *skeleton, struct checks *checks) {
    bool *is_check = choose_checks(skeleton, checks);
    for (int node = 0; node < (int)skeleton->flow.count; node++) {
        if (!is_check[node]) continue;
        LLVMValueRef barrier = first_after_phis(skeleton->flow.nodes[node].block);
        if (!skeleton->nodes[node].has_barrier) {
            insert_before(barrier);
            barrier = build_builtin(BUILTIN_SHARED_BARRIER, ir_void_type(), NULL, 0);
            add_anchor(skeleton, barrier, barrier);
        }
        add_check(unit, checks, barrier);
    }
    free(is_check);
    update_skeleton(skeleton);
}

void build_checks(const struct checks *checks, LLVMBasicBlockRef finish) {
    for (size_t i = 0; i < checks->barriers.count; i++) {
        LLVMValueRef next = LLVMGetNextInstruction(checks->barriers.items[i]);
        split_block_before(next);
        LLVMValueRef is_empty = have_all_ended(&checks->tally, pass_check(&checks->tally));
        LLVMBuildCondBr(builder(), is_empty, finish, LLVMGetInstructionParent(next));
    }
}
