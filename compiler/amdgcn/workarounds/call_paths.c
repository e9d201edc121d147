// The code generator writes a function's registers and stack as expressions of its callees', and evaluates them along
// every path of calls, of which a large program has billions. It does not follow a call through a pointer, for which it
// assumes the most registers of any function. So enough calls are hidden that way. test/compiler/code_size.c shows it.
#include "compiler/amdgcn/amdgcn.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/call_graph.h"

#include <stdlib.h>

/// A module is left alone unless a function starts the first number of paths. Then no callee starts over the second.
enum { MANY_PATHS = 20000, FEW_PATHS = 200 };

struct search {
    struct call_graph graph;
    bool hides;
    struct value_set unchecked; ///< The hidden calls whose callees do not check the stack.
    struct visit {
        bool is_entered;
        uint64_t paths; ///< Zero until it is finished, and at most MANY_PATHS.
    } *visits;
};

static void hide_callee(LLVMValueRef call) {
    LLVMValueRef callee = ir_callee(call);
    insert_before(call);
    LLVMSetOperand(call, LLVMGetNumArgOperands(call), build_assembly(LLVMTypeOf(callee), "", "=s,0", &callee, 1));
    LLVMSetTailCallKind(call, LLVMTailCallKindNone);
}

static void count_paths(struct search *search, size_t index) {
    struct visit *own = &search->visits[index];
    if (own->is_entered) return;
    own->is_entered = true;
    const struct value_set *calls = &search->graph.nodes[index].calls;
    struct value_set callees = {0};
    uint64_t paths = 1;
    for (size_t i = 0; i < calls->count; i++) {
        size_t next = callee_index(&search->graph, calls->items[i]);
        count_paths(search, next);
        const struct visit *callee = &search->visits[next];
        bool closes_cycle = !callee->paths && next != index;
        bool is_hidden = search->hides && (closes_cycle || callee->paths > FEW_PATHS);
        if (is_hidden && !search->graph.nodes[next].is_recursive) value_set_add(&search->unchecked, calls->items[i]);
        if (is_hidden)
            hide_callee(calls->items[i]);
        else if (value_set_add(&callees, ir_callee(calls->items[i])))
            paths += callee->paths;
    }
    own->paths = paths < MANY_PATHS ? paths : MANY_PATHS;
    value_set_free(&callees);
}

/// Returns the most paths that a function starts.
static uint64_t search_graph(struct search *search) {
    search->visits = allocate(search->graph.functions.count, sizeof *search->visits);
    uint64_t most = 0;
    for (size_t i = 0; i < search->graph.functions.count; i++) {
        count_paths(search, i);
        if (search->visits[i].paths > most) most = search->visits[i].paths;
    }
    free(search->visits);
    return most;
}

struct value_set amdgcn_cut_call_paths(LLVMModuleRef module) {
    struct search search = {.graph = call_graph_of_module(module)};
    search.hides = search_graph(&search) == MANY_PATHS;
    if (search.hides) search_graph(&search);
    call_graph_free(&search.graph);
    return search.unchecked;
}

LLVMValueRef amdgcn_hidden_callee(LLVMValueRef call) { return LLVMGetOperand(LLVMGetCalledValue(call), 0); }
