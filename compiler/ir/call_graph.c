#include "compiler/ir/call_graph.h"

#include <stdlib.h>

/// The state of Tarjan's search for strongly connected components.
struct search {
    struct call_graph graph;
    struct value_set seen, address_taken;
    struct call_node *open;
    size_t open_count, cycle_count;
};

static size_t visit(struct search *search, LLVMValueRef function);

/// Returns the earliest function that is still open and that the callee reaches, or SIZE_MAX.
static size_t follow(struct search *search, LLVMValueRef callee) {
    if (value_set_find(&search->graph.functions, callee) >= 0) return SIZE_MAX;
    ptrdiff_t seen = value_set_find(&search->seen, callee);
    return seen < 0 ? visit(search, callee) : (size_t)seen;
}

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

static size_t visit(struct search *search, LLVMValueRef function) {
    size_t own = search->seen.count, earliest = SIZE_MAX, depth = search->open_count;
    bool calls_through_pointers = false;
    value_set_add(&search->seen, function);
    APPEND(search->open, search->open_count) = (struct call_node){.function = function};
    FOR_EACH_INSTRUCTION(instruction, function) {
        calls_through_pointers |= ir_is_indirect_call(instruction);
        LLVMValueRef callee = ir_callee(instruction);
        if (!callee || LLVMIsDeclaration(callee)) continue;
        value_set_add(&search->open[depth].calls, instruction);
        earliest = least(earliest, follow(search, callee));
    }
    for (size_t i = 0; calls_through_pointers && i < search->address_taken.count; i++)
        earliest = least(earliest, follow(search, search->address_taken.items[i]));
    search->open[depth].is_recursive = earliest <= own;
    if (earliest < own) return earliest;
    for (; search->open_count > depth; search->open_count--) {
        struct call_node node = search->open[search->open_count - 1];
        size_t count = search->graph.functions.count;
        node.cycle = search->cycle_count;
        APPEND(search->graph.nodes, count) = node;
        value_set_add(&search->graph.functions, node.function);
    }
    search->cycle_count++;
    return SIZE_MAX;
}

static struct call_graph end_search(struct search *search) {
    value_set_free(&search->seen);
    value_set_free(&search->address_taken);
    free(search->open);
    return search->graph;
}

struct call_graph call_graph_of(LLVMValueRef root) {
    struct search search = {0};
    visit(&search, root);
    return end_search(&search);
}

struct call_graph call_graph_of_module(LLVMModuleRef module) {
    struct search search = {0};
    FOR_EACH_FUNCTION(function, module)
        if (ir_is_address_taken(function)) value_set_add(&search.address_taken, function);
    FOR_EACH_FUNCTION(function, module) follow(&search, function);
    return end_search(&search);
}

void call_graph_free(struct call_graph *graph) {
    for (size_t i = 0; i < graph->functions.count; i++) value_set_free(&graph->nodes[i].calls);
    value_set_free(&graph->functions);
    free(graph->nodes);
}

size_t callee_index(const struct call_graph *graph, LLVMValueRef call) {
    return (size_t)value_set_find(&graph->functions, ir_callee(call));
}

struct callers find_callers(struct value_set targets) {
    struct callers callers = {.functions = targets};
    for (size_t i = 0; i < callers.functions.count; i++) {
        LLVMValueRef callee = callers.functions.items[i];
        FOR_EACH_USE(use, callee)
            if (ir_callee(LLVMGetUser(use)) == callee)
                value_set_add(&callers.functions, ir_function_of(LLVMGetUser(use)));
        if (callers.through_pointers || !ir_is_address_taken(callee)) continue;
        callers.through_pointers = true;
        FOR_EACH_IN_MODULE(instruction, LLVMGetGlobalParent(callee))
            if (ir_is_indirect_call(instruction)) value_set_add(&callers.functions, ir_function_of(instruction));
    }
    return callers;
}

bool leads_to(const struct callers *callers, LLVMValueRef instruction) {
    if (ir_is_indirect_call(instruction)) return callers->through_pointers;
    return value_set_find(&callers->functions, ir_callee(instruction)) >= 0;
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
