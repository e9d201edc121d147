// In the predicated form a block could go round a loop for ever, once its last thread had left. So each loop checks for
// that, in one of two ways:
//
//     where threads return from within it        where they can only have left before it, or fail
//
//     barrier();                                 if (++turns % 64 == 0 && !vote(is_there)) break;
//     if (tally says all have left) break;
//
// The first ends the loop at once, and the second costs less. Every thread takes part in both, since NVIDIA's driver
// makes a barrier several times slower in a loop whose exit seems to depend on the thread.
#include "compiler/spirv/lowering/convergence.h"
#include "compiler/spirv/lowering/skeleton.h"

#include <stdlib.h>

enum { TURNS_BETWEEN_VOTES = 64 };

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
static void choose_barriers(const struct skeleton *skeleton, int header, bool *is_check) {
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

static bool has_return(const struct skeleton *skeleton, int header) {
    for (int node = header; node < (int)skeleton->flow.count; node++) {
        int tail = flow_in_loop(&skeleton->flow, node, header) ? departure_at(skeleton, node) : NONE;
        if (tail != NONE && !(skeleton->nodes[tail].is_quiet && skeleton->nodes[tail].reports)) return true;
    }
    return false;
}

static LLVMValueRef latch_of(const struct flow *flow, int header) {
    const struct list *sources = &flow->nodes[header].predecessors;
    return LLVMGetBasicBlockTerminator(flow->nodes[sources->items[sources->count - 1]].block);
}

void add_loop_checks(struct unit *unit, struct skeleton *skeleton, struct checks *checks) {
    bool *is_check = allocate(skeleton->flow.count, sizeof *is_check);
    for (int node = (int)skeleton->flow.count; node--;) {
        if (skeleton->flow.nodes[node].loop != node || !is_anchor(skeleton, node) ||
            !skeleton->nodes[node].follows_departure)
            continue;
        if (has_return(skeleton, node))
            choose_barriers(skeleton, node, is_check);
        else
            value_set_add(&checks->latches, latch_of(&skeleton->flow, node));
    }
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

static void store_and_wait(LLVMValueRef word, uint32_t value, LLVMValueRef condition) {
    LLVMBasicBlockRef after = condition ? start_if(condition) : NULL;
    LLVMSetOrdering(LLVMBuildStore(builder(), ir_i32(value), word), LLVMAtomicOrderingMonotonic);
    if (after) end_if(after);
    build_builtin(BUILTIN_SHARED_BARRIER, ir_void_type(), NULL, 0);
}

/// Whether no thread of the block votes true.
static LLVMValueRef build_vote(LLVMValueRef word, LLVMValueRef vote) {
    store_and_wait(word, false, NULL);
    store_and_wait(word, true, vote);
    LLVMValueRef seen = LLVMBuildLoad2(builder(), word_type(), word, "");
    build_builtin(BUILTIN_SHARED_BARRIER, ir_void_type(), NULL, 0);
    return build_compare_with(LLVMIntEQ, seen, 0);
}

void build_checks(struct unit *unit, const struct checks *checks, LLVMValueRef is_there, LLVMBasicBlockRef finish) {
    for (size_t i = 0; i < checks->barriers.count; i++) {
        LLVMValueRef next = LLVMGetNextInstruction(checks->barriers.items[i]);
        split_block_before(next);
        LLVMValueRef is_empty = have_all_ended(&checks->tally, pass_check(&checks->tally));
        LLVMBuildCondBr(builder(), is_empty, finish, LLVMGetInstructionParent(next));
    }
    if (!checks->latches.count) return;
    LLVMValueRef word = add_shared_word(unit), turns = add_variable(unit->function, word_type());
    insert_at_entry(unit->function);
    write_variable(turns, ir_i32(0));
    for (size_t i = 0; i < checks->latches.count; i++) {
        LLVMBasicBlockRef latch = LLVMGetInstructionParent(checks->latches.items[i]);
        split_block_before(checks->latches.items[i]);
        LLVMValueRef count = build_with(LLVMAdd, read_variable(turns), 1);
        write_variable(turns, count);
        LLVMBasicBlockRef vote = new_block();
        LLVMBuildCondBr(builder(),
                        build_compare_with(LLVMIntEQ, build_with(LLVMAnd, count, TURNS_BETWEEN_VOTES - 1), 0), vote,
                        latch);
        insert_at_end(vote);
        LLVMValueRef is_empty = build_vote(word, read_variable(is_there));
        LLVMBuildCondBr(builder(), is_empty, finish, latch);
    }
}
