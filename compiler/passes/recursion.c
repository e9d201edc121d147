// Each function in a cycle of the call graph checks its stack before it does anything else.
#include "compiler/ir/builder.h"
#include "compiler/ir/call_graph.h"
#include "compiler/passes/passes.h"

void guard_recursion(LLVMModuleRef module) {
    struct call_graph graph = call_graph_of_module(module);
    // The twin stops a thread through a pointer, so the check's own callees may seem to recurse. It must not call
    // itself.
    struct call_graph check = call_graph_of(LLVMGetNamedFunction(module, SYMBOL_CHECK_STACK));
    FOR_EACH_FUNCTION(function, module) {
        if (value_set_find(&check.functions, function) >= 0) continue;
        if (!graph.nodes[value_set_find(&graph.functions, function)].is_recursive) continue;
        const char *site = LLVMGetDebugLocLine(function) ? ir_site(function) : "";
        insert_at_entry(function);
        BUILD_CALL(SYMBOL_CHECK_STACK, ir_void_type(), ir_make_string(module, site));
    }
    call_graph_free(&check);
    call_graph_free(&graph);
}
