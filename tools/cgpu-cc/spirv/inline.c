// Decides which calls stay real. A real call is a few jumps, and makes the loops around it harder on the driver.
#include "tools/cgpu-cc/spirv/calls.h"
#include "tools/cgpu-cc/spirv/stages.h"

#include <stdlib.h>

// In LLVM instructions.
enum {
    SMALL_FUNCTION = 100,   ///< Always inlined, unless marked `noinline`.
    GROWTH = 1000,          ///< What the copies of one larger function may add.
    RELUCTANT_GROWTH = 100, ///< The same for one marked `noinline`.
};

static uint64_t own_size(LLVMValueRef function) {
    uint64_t size = 0;
    FOR_EACH_INSTRUCTION(instruction, function) size++;
    return size;
}

static bool is_worth_inlining(const struct call_node *node, uint64_t size) {
    uint64_t growth = 0;
    FOR_EACH_USE(use, node->function) growth += use_next ? size : 0;
    if (node->is_recursive) return false;
    if (ir_attribute(node->function, LLVMAttributeFunctionIndex, "noinline")) return growth <= RELUCTANT_GROWTH;
    return size <= SMALL_FUNCTION || growth <= GROWTH;
}

static void choose_calls(LLVMValueRef root) {
    struct call_graph graph = call_graph_of(root);
    uint64_t *inlined_sizes = allocate(graph.functions.count, sizeof *inlined_sizes);
    for (size_t i = 0; i + 1 < graph.functions.count; i++) {
        const struct call_node *node = &graph.nodes[i];
        uint64_t size = own_size(node->function);
        for (size_t j = 0; j < node->calls.count; j++)
            size += inlined_sizes[callee_index(&graph, node->calls.items[j])];
        bool inlines = is_worth_inlining(node, size);
        ir_remove_attribute(node->function, LLVMAttributeFunctionIndex, inlines ? "noinline" : "alwaysinline");
        if (!inlines) continue;
        ir_add_attribute(node->function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
        inlined_sizes[i] = size;
    }
    free(inlined_sizes);
    call_graph_free(&graph);
}

void inline_calls(struct unit *unit) {
    choose_calls(unit->function);
    run_passes(unit->module,
               "always-inline,globaldce,function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
               "infer-alignment,lower-constant-intrinsics)");
    // A target machine would keep the reductions that it has instructions for.
    ir_run_passes(unit->module,
                  "function(expand-reductions,scalarizer,adce,lower-switch,unreachableblockelim),globaldce", NULL,
                  false);
}
