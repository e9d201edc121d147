#include "compiler/ir/dispatch_loop.h"

#include "compiler/ir/flow.h"
#include "compiler/spirv/builtins.h"

#include <stdlib.h>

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
        value_set_add(calls, build_builtin(BUILTIN_YIELD, ir_void_type(), NULL, 0));
        has_call[node] = true;
    }
    free(has_call);
    flow_free(&flow);
}

struct hub open_hub(LLVMValueRef function, unsigned slot_count) {
    struct hub hub = {.place = add_variable(function, word_type()),
                      .place_count = START + 1,
                      .slots = add_slot_variables(function, slot_count),
                      .slot_count = slot_count};
    LLVMValueRef first = ir_first_instruction(function);
    while (LLVMIsAAllocaInst(first)) first = LLVMGetNextInstruction(first);
    split_block_before(first);
    hub.header = new_block();
    write_variable(hub.place, ir_i32(START));
    clear_slots(&hub, 0, slot_count);
    LLVMValueRef entrance = LLVMBuildBr(builder(), hub.header);
    insert_at_end(hub.header);
    hub.dispatch = LLVMBuildSwitch(builder(), read_variable(hub.place), LLVMGetInstructionParent(first), 0);
    insert_before(entrance);
    return hub;
}

LLVMValueRef add_place(struct hub *hub, LLVMBasicBlockRef block) {
    LLVMValueRef place = ir_i32(hub->place_count++);
    LLVMAddCase(hub->dispatch, place, block);
    return place;
}

void go_to_place(const struct hub *hub, LLVMValueRef place, LLVMBasicBlockRef way) {
    write_variable(hub->place, place);
    LLVMBuildBr(builder(), way);
}

void go_round(struct hub *hub, const struct crossing *crossing, unsigned first_slot, LLVMBasicBlockRef way) {
    carry_in_variables(crossing, hub->slots + first_slot, hub->slot_count - first_slot);
    split_block_before(crossing->call);
    go_to_place(hub, add_place(hub, LLVMGetInstructionParent(crossing->call)), way);
    insert_before(crossing->call);
}

void clear_slots(const struct hub *hub, unsigned first, unsigned end) {
    for (unsigned i = first; i < end; i++) write_variable(hub->slots[i], LLVMGetUndef(word_type()));
}
