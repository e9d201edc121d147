#include "compiler/ir/call_graph.h"

#include <stdlib.h>

/// The state of Tarjan's search for strongly connected components.
struct search {
    struct call_graph graph;
    struct value_set seen;
    struct call_node *open;
    size_t open_count, cycle_count;
};

/// Returns the earliest function that is still open and that this one reaches.
static size_t visit(struct search *search, LLVMValueRef function) {
    size_t own = search->seen.count, earliest = own, depth = search->open_count;
    value_set_add(&search->seen, function);
    APPEND(search->open, search->open_count) = (struct call_node){.function = function};
    FOR_EACH_INSTRUCTION(instruction, function) {
        LLVMValueRef callee = ir_callee(instruction);
        if (!callee || LLVMIsDeclaration(callee)) continue;
        value_set_add(&search->open[depth].calls, instruction);
        if (value_set_find(&search->graph.functions, callee) >= 0) continue;
        ptrdiff_t seen = value_set_find(&search->seen, callee);
        size_t reached = seen < 0 ? visit(search, callee) : (size_t)seen;
        if (reached <= own) search->open[depth].is_recursive = true;
        if (reached < earliest) earliest = reached;
    }
    if (earliest < own) return earliest;
    for (; search->open_count > depth; search->open_count--) {
        struct call_node node = search->open[search->open_count - 1];
        size_t count = search->graph.functions.count;
        node.cycle = search->cycle_count;
        APPEND(search->graph.nodes, count) = node;
        value_set_add(&search->graph.functions, node.function);
    }
    search->cycle_count++;
    return own;
}

struct call_graph call_graph_of(LLVMValueRef root) {
    struct search search = {0};
    visit(&search, root);
    value_set_free(&search.seen);
    free(search.open);
    return search.graph;
}

void call_graph_free(struct call_graph *graph) {
    for (size_t i = 0; i < graph->functions.count; i++) value_set_free(&graph->nodes[i].calls);
    value_set_free(&graph->functions);
    free(graph->nodes);
}

size_t callee_index(const struct call_graph *graph, LLVMValueRef call) {
    return (size_t)value_set_find(&graph->functions, ir_callee(call));
}

uint64_t stack_up(const struct call_graph *graph, uint64_t *sizes) {
    uint64_t *starts = allocate(graph->functions.count, sizeof *starts), room = 0;
    for (size_t i = graph->functions.count; i--;) {
        const struct call_node *node = &graph->nodes[i];
        uint64_t end = starts[node->cycle] + sizes[i];
        sizes[i] = starts[node->cycle];
        if (end > room) room = end;
        for (size_t j = 0; j < node->calls.count; j++) {
            size_t cycle = graph->nodes[callee_index(graph, node->calls.items[j])].cycle;
            if (cycle != node->cycle && end > starts[cycle]) starts[cycle] = end;
        }
    }
    free(starts);
    return room;
}
