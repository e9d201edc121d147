// skipped_exit: NVIDIA's assembler assumes that a warp is together at a block which every way out of a loop passes,
// even if some turns skip that block:
//
//     for (;; i++) {
//         if (is_space(text[i])) continue;
//         if (++count == 6) break;            `count` gets one register for the whole warp
//     }
//
// An exit at the top of the loop, which is never taken, leaves no such block.
#include "compiler/ir/builder.h"
#include "compiler/ir/flow.h"
#include "compiler/nvptx/nvptx.h"

#include <stdlib.h>

/// A thread that only ends does not leave the loop, as the assembler sees it.
static bool leaves_loop(const struct flow *flow, int node, int loop) {
    const struct list *successors = &flow->nodes[node].successors;
    for (size_t i = 0; i < successors->count; i++) {
        LLVMValueRef first = LLVMGetFirstInstruction(flow->nodes[successors->items[i]].block);
        bool only_ends = LLVMIsAReturnInst(first) && !LLVMGetNumOperands(first);
        if (!only_ends && !flow_in_loop(flow, successors->items[i], loop)) return true;
    }
    return false;
}

static bool can_skip_exits(const struct flow *flow, int loop) {
    bool *is_reached = allocate(flow->count, sizeof *is_reached), has_exit = false, comes_round = false;
    is_reached[loop] = true;
    for (int node = loop; node < (int)flow->count; node++) {
        if (!is_reached[node] || !flow_in_loop(flow, node, loop)) continue;
        const struct list *successors = &flow->nodes[node].successors;
        bool leaves = leaves_loop(flow, node, loop);
        has_exit |= leaves;
        for (size_t i = 0; !leaves && i < successors->count; i++) {
            is_reached[successors->items[i]] = true;
            comes_round |= successors->items[i] == loop;
        }
    }
    free(is_reached);
    return has_exit && comes_round;
}

static bool is_header(const struct flow *flow, int node) {
    const struct list *predecessors = &flow->nodes[node].predecessors;
    for (size_t i = 0; i < predecessors->count; i++)
        if (predecessors->items[i] >= node) return true;
    return false;
}

static void add_exit(LLVMBasicBlockRef header) {
    LLVMValueRef first = LLVMGetFirstInstruction(header);
    while (LLVMIsAPHINode(first)) first = LLVMGetNextInstruction(first);
    insert_before(first);
    build_assembly(ir_void_type(),
                   "{ .reg .b32 %t; .reg .pred %u; mov.u32 %t, %nctaid.x; setp.eq.u32 %u, %t, 0; @%u trap; }",
                   "~{memory}", NULL, 0);
}

void nvptx_add_loop_exits(LLVMModuleRef module) {
    FOR_EACH_FUNCTION(function, module) {
        if (LLVMIsDeclaration(function)) continue;
        struct flow flow = flow_of(function);
        for (int node = 0; node < (int)flow.count; node++)
            if (is_header(&flow, node) && (!flow.is_reducible || can_skip_exits(&flow, node)))
                add_exit(flow.nodes[node].block);
        flow_free(&flow);
    }
}
