// Finds the cycles of the call graph with Tarjan's algorithm.
#include "compiler/ir/builder.h"
#include "compiler/passes/passes.h"

#include <stdlib.h>

struct node {
    uint32_t order, lowest; ///< `order` is 0 until the node is visited.
    bool on_stack, in_cycle;
};

/// Node i is function i. One more node stands for a call through a pointer, and calls every address-taken function.
struct search {
    struct value_set functions;
    struct node *nodes;
    size_t *stack, depth;
    uint32_t visited;
};

static void visit(struct search *search, size_t index);

static void follow(struct search *search, size_t from, size_t to) {
    struct node *caller = &search->nodes[from], *callee = &search->nodes[to];
    if (!callee->order) visit(search, to);
    if (callee->on_stack && callee->lowest < caller->lowest) caller->lowest = callee->lowest;
    if (from == to) caller->in_cycle = true;
}

static void follow_calls(struct search *search, size_t index) {
    const struct value_set *functions = &search->functions;
    if (index == functions->count) {
        for (size_t i = 0; i < functions->count; i++)
            if (ir_is_address_taken(functions->items[i])) follow(search, index, i);
        return;
    }
    FOR_EACH_INSTRUCTION(instruction, functions->items[index]) {
        if (ir_callee(instruction)) follow(search, index, (size_t)value_set_find(functions, ir_callee(instruction)));
        if (ir_is_indirect_call(instruction)) follow(search, index, functions->count);
    }
}

static void visit(struct search *search, size_t index) {
    struct node *node = &search->nodes[index];
    size_t start = search->depth;
    node->order = node->lowest = ++search->visited;
    node->on_stack = true;
    search->stack[search->depth++] = index;
    follow_calls(search, index);
    if (node->lowest != node->order) return;
    for (size_t i = start; i < search->depth; i++) {
        search->nodes[search->stack[i]].on_stack = false;
        search->nodes[search->stack[i]].in_cycle |= search->depth - start > 1;
    }
    search->depth = start;
}

static const char *site_of(LLVMValueRef function) {
    if (LLVMGetDebugLocLine(function)) return ir_site(function);
    return "";
}

void guard_recursion(struct job *job) {
    struct search search = {0};
    FOR_EACH_FUNCTION(function, job->module) value_set_add(&search.functions, function);
    size_t count = search.functions.count;
    search.nodes = allocate(count + 1, sizeof *search.nodes);
    search.stack = allocate(count + 1, sizeof *search.stack);
    for (size_t i = 0; i < count; i++)
        if (!search.nodes[i].order) visit(&search, i);
    for (size_t i = 0; i < count; i++) {
        LLVMValueRef function = search.functions.items[i];
        if (!search.nodes[i].in_cycle) continue;
        insert_at_entry(function);
        BUILD_CALL("__cgpu_check_stack", ir_void_type(), ir_make_string(job->module, site_of(function)));
    }
    free(search.nodes);
    free(search.stack);
    value_set_free(&search.functions);
}
