// Each function in a cycle of the call graph checks its stack before it does anything else.
#include "compiler/ir/builder.h"
#include "compiler/ir/call_graph.h"
#include "compiler/passes/passes.h"

void guard_recursion(LLVMModuleRef module) {
    struct call_graph graph = call_graph_of_module(module);
    FOR_EACH_FUNCTION(function, module) {
        if (!graph.nodes[value_set_find(&graph.functions, function)].is_recursive) continue;
        const char *site = LLVMGetDebugLocLine(function) ? ir_site(function) : "";
        insert_at_entry(function);
        BUILD_CALL(SYMBOL_CHECK_STACK, ir_void_type(), ir_make_string(module, site));
    }
    call_graph_free(&graph);
}
