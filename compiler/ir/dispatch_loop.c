#include "compiler/ir/dispatch_loop.h"

#include "common/device_symbols.h"
#include "compiler/ir/flow.h"

#include <stdlib.h>

#define YIELD BUILTIN_PREFIX "yield"

enum { START };

/// Edges within a loop lead to higher numbers, or to a header, so one pass in order finds all that the header reaches.
static bool needs_yield(const struct flow *flow, const bool *has_call, int header) {
    bool *reached = allocate(flow->count, sizeof *reached), holds_call = false, goes_round = false;
    reached[header] = true;
    for (int node = header; node < (int)flow->count; node++) {
        if (!flow_in_loop(flow, node, header)) continue;
        holds_call |= has_call[node];
        const struct list *successors = &flow->nodes[node].successors;
        for (size_t i = 0; reached[node] && !has_call[node] && i < successors->count; i++) {
            reached[successors->items[i]] = true;
            goes_round |= successors->items[i] == header;
        }
    }
    free(reached);
    return holds_call && goes_round;
}

void add_yields(LLVMValueRef function, struct value_set *calls) {
    if (!calls->count) return;
    struct flow flow = flow_of(function);
    bool *has_call = allocate(flow.count, sizeof *has_call);
    for (size_t i = 0; i < calls->count; i++)
        if (flow_node_of(&flow, calls->items[i]) != NONE) has_call[flow_node_of(&flow, calls->items[i])] = true;
    for (int node = (int)flow.count; node--;) {
        if (flow.nodes[node].loop != node || !needs_yield(&flow, has_call, node)) continue;
        LLVMValueRef first = LLVMGetFirstInstruction(flow.nodes[node].block);
        (LLVMIsAPHINode(first) ? insert_after : insert_before)(first);
        value_set_add(calls, build_call(YIELD, ir_void_type(), NULL, 0));
        has_call[node] = true;
    }
    free(has_call);
    flow_free(&flow);
}

bool is_yield(LLVMValueRef instruction) { return ir_calls(instruction, YIELD); }

struct dispatch_loop open_dispatch_loop(LLVMValueRef function, unsigned slot_count) {
    struct dispatch_loop loop = {.state = add_variable(function, word_type()),
                                 .state_count = START + 1,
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
    loop.dispatch = LLVMBuildSwitch(builder(), read_variable(loop.state), LLVMGetInstructionParent(first), 0);
    insert_before(entrance);
    return loop;
}

LLVMBasicBlockRef add_outer_header(const struct dispatch_loop *loop) {
    split_block_before(LLVMGetFirstInstruction(loop->header));
    LLVMBuildBr(builder(), loop->header);
    return LLVMGetInsertBlock(builder());
}

LLVMValueRef add_state(struct dispatch_loop *loop, LLVMBasicBlockRef block) {
    LLVMValueRef state = ir_i32(loop->state_count++);
    LLVMAddCase(loop->dispatch, state, block);
    return state;
}

void go_to_state(const struct dispatch_loop *loop, LLVMValueRef state, LLVMBasicBlockRef target) {
    write_variable(loop->state, state);
    LLVMBuildBr(builder(), target);
}

void suspend_at(struct dispatch_loop *loop, const struct suspend_point *point, unsigned first_slot,
                LLVMBasicBlockRef target) {
    carry_in_variables(point, loop->slots + first_slot, loop->slot_count - first_slot);
    split_block_before(point->call);
    go_to_state(loop, add_state(loop, LLVMGetInstructionParent(point->call)), target);
    insert_before(point->call);
}

void clear_slots(const struct dispatch_loop *loop, unsigned first, unsigned end) {
    for (unsigned i = first; i < end; i++) write_variable(loop->slots[i], LLVMGetUndef(word_type()));
}
