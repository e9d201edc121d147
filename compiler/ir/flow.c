#include "compiler/ir/flow.h"

#include <stdlib.h>

void list_add(struct list *list, int item) { APPEND(list->items, list->count) = item; }

void list_include(struct list *list, int item) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == item) return;
    list_add(list, item);
}

void lists_free(struct list *lists, size_t count) {
    for (size_t i = 0; i < count; i++) free(lists[i].items);
    free(lists);
}

int flow_index(const struct flow *flow, LLVMBasicBlockRef block) {
    return (int)value_set_find(&flow->blocks, LLVMBasicBlockAsValue(block));
}

int flow_node_of(const struct flow *flow, LLVMValueRef instruction) {
    return flow_index(flow, LLVMGetInstructionParent(instruction));
}

struct list flow_using_nodes(const struct flow *flow, LLVMValueRef value) {
    struct list nodes = {0};
    FOR_EACH_USE(use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        list_add(&nodes, LLVMIsAPHINode(user) ? flow_index(flow, LLVMGetIncomingBlock(user, ir_operand_index(use)))
                                              : flow_node_of(flow, user));
    }
    return nodes;
}

bool flow_in_loop(const struct flow *flow, int node, int loop) {
    int around = flow->nodes[node].loop;
    while (around > loop) around = flow->nodes[around].outer_loop;
    return around == loop;
}

static struct value_set postorder(LLVMValueRef function) {
    struct value_set seen = {0}, finished = {0};
    struct list path = {0}, edges_left = {0};
    LLVMBasicBlockRef next = LLVMGetEntryBasicBlock(function);
    do {
        if (next && value_set_add(&seen, LLVMBasicBlockAsValue(next))) {
            list_add(&path, (int)seen.count - 1);
            list_add(&edges_left, (int)LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(next)));
        }
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the entry block starts the path.
        int current = path.items[path.count - 1];
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(LLVMValueAsBasicBlock(seen.items[current]));
        next = edges_left.items[current] ? LLVMGetSuccessor(jump, --edges_left.items[current]) : NULL;
        if (next) continue;
        value_set_add(&finished, seen.items[current]);
        path.count--;
    } while (path.count);
    value_set_free(&seen);
    free(path.items);
    free(edges_left.items);
    return finished;
}

/// Walks back from the header's latches. Loops inside this one have been found, and are passed as a whole.
static void find_loop(struct flow *flow, int header) {
    struct list pending = {0};
    const struct list *sources = &flow->nodes[header].predecessors;
    for (size_t i = 0; i < sources->count; i++)
        if (sources->items[i] >= header) list_add(&pending, sources->items[i]);
    if (pending.count) flow->nodes[header].loop = header;
    while (pending.count && flow->is_reducible) {
        int index = pending.items[--pending.count];
        if (index < header) flow->is_reducible = false;
        if (flow->nodes[index].loop != NONE) index = flow->nodes[index].loop;
        while (flow->nodes[index].outer_loop != NONE) index = flow->nodes[index].outer_loop;
        if (index == header) continue;
        struct flow_node *node = &flow->nodes[index];
        *(node->loop == NONE ? &node->loop : &node->outer_loop) = header;
        for (size_t i = 0; i < node->predecessors.count; i++) list_add(&pending, node->predecessors.items[i]);
    }
    free(pending.items);
}

struct flow flow_of(LLVMValueRef function) {
    struct value_set order = postorder(function);
    struct flow flow = {.nodes = allocate(order.count, sizeof *flow.nodes), .count = order.count, .is_reducible = true};
    for (size_t i = order.count; i--;) value_set_add(&flow.blocks, order.items[i]);
    value_set_free(&order);
    for (int i = 0; i < (int)flow.count; i++) {
        struct flow_node *node = &flow.nodes[i];
        node->block = LLVMValueAsBasicBlock(flow.blocks.items[i]);
        node->loop = node->outer_loop = NONE;
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(node->block);
        for (unsigned j = 0, count = LLVMGetNumSuccessors(jump); j < count; j++) {
            int successor = flow_index(&flow, LLVMGetSuccessor(jump, j));
            list_add(&node->successors, successor);
            list_add(&flow.nodes[successor].predecessors, i);
        }
    }
    for (int i = (int)flow.count; i--;) find_loop(&flow, i);
    return flow;
}

void flow_free(struct flow *flow) {
    for (size_t i = 0; i < flow->count; i++) {
        free(flow->nodes[i].successors.items);
        free(flow->nodes[i].predecessors.items);
    }
    free(flow->nodes);
    value_set_free(&flow->blocks);
}
