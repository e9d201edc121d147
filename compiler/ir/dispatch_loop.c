#include "compiler/ir/dispatch_loop.h"

#include "common/device_symbols.h"
#include "compiler/ir/flow.h"

#include <stdlib.h>

#define YIELD BUILTIN_PREFIX "yield"

enum { START };

/// Copying more than this many instructions is not worth a trip through the dispatch loop in each turn.
enum { MAX_COPIED_INSTRUCTIONS = 300 };

/// How a turn of a loop can get to a node.
enum { WITHOUT_CALL = 1, AFTER_CALL = 2, BOTH_WAYS = 3 };

struct turn {
    unsigned *ways; ///< For each node. One with a call of its own has none.
    bool goes_round_without_call, has_inner_call, has_join;
};

/// Edges within a loop lead to higher numbers, or to a header, so one pass in order finds all that the header reaches.
static struct turn follow_turn(const struct flow *flow, const bool *has_call, int header) {
    struct turn turn = {.ways = allocate(flow->count, sizeof *turn.ways)};
    turn.ways[header] = WITHOUT_CALL;
    for (int node = header; node < (int)flow->count; node++) {
        bool is_inside = flow_in_loop(flow, node, header);
        if (!is_inside || has_call[node]) turn.ways[node] = 0;
        if (!is_inside) continue;
        turn.has_inner_call |= has_call[node] && flow->nodes[node].loop != header;
        turn.has_join |= turn.ways[node] == BOTH_WAYS;
        const struct list *successors = &flow->nodes[node].successors;
        for (size_t i = 0; i < successors->count; i++) {
            int successor = successors->items[i];
            if (successor > node) turn.ways[successor] |= has_call[node] ? AFTER_CALL : turn.ways[node];
            turn.goes_round_without_call |= successor == header && turn.ways[node] & WITHOUT_CALL;
        }
    }
    return turn;
}

static bool *find_calls(const struct flow *flow, const struct value_set *calls) {
    bool *has_call = allocate(flow->count, sizeof *has_call);
    for (size_t i = 0; i < calls->count; i++)
        if (flow_node_of(flow, calls->items[i]) != NONE) has_call[flow_node_of(flow, calls->items[i])] = true;
    return has_call;
}

static bool can_copy_joins(const struct flow *flow, const struct turn *turn, bool (*is_convergent)(LLVMValueRef)) {
    size_t size = 0;
    for (size_t node = 0; node < flow->count; node++) {
        if (turn->ways[node] != BOTH_WAYS) continue;
        FOR_EACH_IN_BLOCK(instruction, flow->nodes[node].block)
        if (is_convergent(instruction) || ++size > MAX_COPIED_INSTRUCTIONS) return false;
    }
    return turn->goes_round_without_call && turn->has_join && !turn->has_inner_call;
}

static void copy_joins(const struct flow *flow, const bool *has_call, int header) {
    struct turn turn = follow_turn(flow, has_call, header);
    LLVMBasicBlockRef *copies = (LLVMBasicBlockRef *)allocate(flow->count, sizeof(LLVMBasicBlockRef));
    for (size_t node = 0; node < flow->count; node++)
        if (turn.ways[node] == BOTH_WAYS) copies[node] = copy_block(flow->nodes[node].block);
    for (int node = header; node < (int)flow->count; node++) {
        if (!(turn.ways[node] & AFTER_CALL) && !(has_call[node] && flow->nodes[node].loop == header)) continue;
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(copies[node] ? copies[node] : flow->nodes[node].block);
        const struct list *successors = &flow->nodes[node].successors;
        for (unsigned i = 0; i < successors->count; i++)
            if (copies[successors->items[i]]) LLVMSetSuccessor(jump, i, copies[successors->items[i]]);
    }
    free((void *)copies);
    free(turn.ways);
}

void separate_resumed_turns(LLVMValueRef function, const struct value_set *calls, bool (*is_convergent)(LLVMValueRef)) {
    if (!calls->count) return;
    struct flow flow = flow_of(function);
    bool *has_call = find_calls(&flow, calls);
    struct list headers = {0};
    for (int node = 0; node < (int)flow.count; node++) {
        if (flow.nodes[node].loop != node) continue;
        struct turn turn = follow_turn(&flow, has_call, node);
        if (can_copy_joins(&flow, &turn, is_convergent)) list_add(&headers, node);
        free(turn.ways);
    }
    if (headers.count) move_values_to_variables(function);
    for (size_t i = 0; i < headers.count; i++) copy_joins(&flow, has_call, headers.items[i]);
    if (headers.count) ir_run_function_passes(function, "mem2reg");
    free(headers.items);
    free(has_call);
    flow_free(&flow);
}

void add_yields(LLVMValueRef function, struct value_set *calls) {
    if (!calls->count) return;
    struct flow flow = flow_of(function);
    bool *has_call = find_calls(&flow, calls);
    for (int node = (int)flow.count; node--;) {
        if (flow.nodes[node].loop != node) continue;
        struct turn turn = follow_turn(&flow, has_call, node);
        free(turn.ways);
        if (!turn.goes_round_without_call || !(turn.has_join || turn.has_inner_call)) continue;
        insert_before(first_after_phis(flow.nodes[node].block));
        value_set_add(calls, build_call(YIELD, ir_void_type(), NULL, 0));
        has_call[node] = true;
    }
    free(has_call);
    flow_free(&flow);
}

bool is_yield(LLVMValueRef instruction) { return ir_calls(instruction, YIELD); }

struct dispatch_loop open_dispatch_loop(LLVMValueRef function, unsigned slot_count) {
    struct dispatch_loop loop = {.state = add_variable(function, word_type()),
                                 .states.next = START + 1,
                                 .slots = add_slot_variables(function, slot_count),
                                 .slot_count = slot_count};
    LLVMValueRef first = ir_first_instruction(function);
    while (LLVMIsAAllocaInst(first)) first = LLVMGetNextInstruction(first);
    insert_before(first);
    FOR_EACH_(later, first, LLVMGetNextInstruction) {
        if (!LLVMIsAAllocaInst(later)) continue;
        LLVMInstructionRemoveFromParent(later);
        LLVMInsertIntoBuilder(builder(), later);
    }
    split_block_before(first);
    loop.header = new_block();
    write_variable(loop.state, ir_i32(START));
    clear_slots(&loop, 0, slot_count);
    LLVMValueRef entrance = LLVMBuildBr(builder(), loop.header);
    insert_at_end(loop.header);
    loop.states.choice = LLVMBuildSwitch(builder(), read_variable(loop.state), LLVMGetInstructionParent(first), 0);
    insert_before(entrance);
    return loop;
}

LLVMBasicBlockRef add_outer_header(const struct dispatch_loop *loop) {
    split_block_before(LLVMGetFirstInstruction(loop->header));
    LLVMBuildBr(builder(), loop->header);
    return LLVMGetInsertBlock(builder());
}

LLVMValueRef add_state(struct states *states, LLVMBasicBlockRef block) {
    LLVMValueRef state = ir_i32(states->next++);
    LLVMAddCase(states->choice, state, block);
    return state;
}

struct states *group_states(struct dispatch_loop *loop, size_t count, size_t size) {
    int shift = 64 - __builtin_clzll(size);
    if ((count + 1) << shift > INT32_MAX) fatal("a kernel for vulkan has too many functions and calls");
    LLVMValueRef choice = loop->states.choice, state = LLVMGetOperand(choice, 0);
    insert_before(choice);
    LLVMSetOperand(choice, 0, build_with(LLVMLShr, state, shift));
    struct states *groups = allocate(count, sizeof *groups);
    for (size_t i = 0; i < count; i++) {
        LLVMBasicBlockRef block = new_block();
        groups[i].next = loop->states.next << shift;
        add_state(&loop->states, block);
        insert_at_end(block);
        groups[i].choice = LLVMBuildSwitch(builder(), state, block, 0);
    }
    return groups;
}

void close_states(const struct states *states) {
    insert_at_end(ir_add_block(ir_function_of(states->choice)));
    LLVMSetSuccessor(states->choice, 0, LLVMGetInstructionParent(LLVMBuildUnreachable(builder())));
}

void close_dispatch_loop(const struct dispatch_loop *loop) {
    LLVMAddCase(loop->states.choice, ir_i32(START), LLVMGetSwitchDefaultDest(loop->states.choice));
    close_states(&loop->states);
}

void go_to_state(const struct dispatch_loop *loop, LLVMValueRef state, LLVMBasicBlockRef target) {
    write_variable(loop->state, state);
    LLVMBuildBr(builder(), target);
}

void suspend_at(const struct dispatch_loop *loop, struct states *states, const struct suspend_point *point,
                unsigned first_slot, LLVMBasicBlockRef target) {
    carry_in_variables(point, loop->slots + first_slot, loop->slot_count - first_slot);
    split_block_before(point->call);
    go_to_state(loop, add_state(states, LLVMGetInstructionParent(point->call)), target);
    insert_before(point->call);
}

void clear_slots(const struct dispatch_loop *loop, unsigned first, unsigned end) {
    for (unsigned i = first; i < end; i++) write_variable(loop->slots[i], LLVMGetUndef(word_type()));
}
