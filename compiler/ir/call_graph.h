// The graph of a module's calls, and its cycles.
#pragma once

#include "compiler/ir/ir.h"

struct call_node {
    LLVMValueRef function;
    struct value_set calls; ///< The direct calls that it makes of the module's other functions, or of itself.
    size_t cycle;           ///< Functions that can reach each other share this number. Callees have lower ones.
    bool is_recursive;
};

/// Callees come before their callers, recursion aside.
struct call_graph {
    struct value_set functions;
    struct call_node *nodes;
};

/// The functions that the root reaches by direct calls. The root is the last.
struct call_graph call_graph_of(LLVMValueRef root);
/// Every function. A call through a pointer counts as a call of each function whose address is taken.
struct call_graph call_graph_of_module(LLVMModuleRef module);
void call_graph_free(struct call_graph *graph);
size_t callee_index(const struct call_graph *graph, LLVMValueRef call);

/// Some functions, and all that can call one of them.
struct callers {
    struct value_set functions;
    bool through_pointers; ///< Whether a call through a pointer can reach one.
};
/// Takes over `targets`.
struct callers find_callers(struct value_set targets);
/// Whether the instruction is a call that can lead to one of the targets.
bool leads_to(const struct callers *callers, LLVMValueRef instruction);

/// Gives each function an offset past the `sizes` of all that can be waiting for it, leaving out its own cycle.
/// Turns `sizes` into those offsets, and returns the room that they need.
uint64_t stack_up(const struct call_graph *graph, uint64_t *sizes);
