// skipped_exit: NVIDIA's assembler assumes that a warp is together at a block which every way out of a loop passes,
// even if some turns skip that block:
//
//     for (;; i++) {
//         if (is_space(text[i])) continue;
//         if (++count == 6) break;            `count` gets one register for the whole warp
//     }
//
// An exit at the top of the loop, which is never taken, leaves no such block. It joins a real one: after a trap's, the
// assembler would not bring the lanes together again, and would still share registers among them.
#include "compiler/ir/builder.h"
#include "compiler/ir/flow.h"
#include "compiler/nvptx/nvptx.h"

#include <stdlib.h>

/// Where the node leaves the loop for, or NONE. A thread that only ends does not leave, as the assembler sees it.
static int exit_from(const struct flow *flow, int node, int loop) {
    const struct list *successors = &flow->nodes[node].successors;
    for (size_t i = 0; i < successors->count; i++) {
        LLVMValueRef first = LLVMGetFirstInstruction(flow->nodes[successors->items[i]].block);
        bool only_ends = LLVMIsAReturnInst(first) && !LLVMGetNumOperands(first);
        if (!only_ends && !flow_in_loop(flow, successors->items[i], loop)) return successors->items[i];
    }
    return NONE;
}

/// An exit's target, if a turn of the loop can pass no exit; else NONE.
static int skipped_exit(const struct flow *flow, int loop) {
    bool *is_reached = allocate(flow->count, sizeof *is_reached), comes_round = false;
    int found = NONE;
    is_reached[loop] = true;
    for (int node = loop; node < (int)flow->count; node++) {
        if (!is_reached[node] || !flow_in_loop(flow, node, loop)) continue;
        const struct list *successors = &flow->nodes[node].successors;
        int target = exit_from(flow, node, loop);
        if (target > found) found = target;
        for (size_t i = 0; target == NONE && i < successors->count; i++) {
            is_reached[successors->items[i]] = true;
            comes_round |= successors->items[i] == loop;
        }
    }
    free(is_reached);
    return comes_round ? found : NONE;
}

/// No mask of active lanes is empty, and the test of one cannot be moved out of the loop.
static void add_exit(LLVMBasicBlockRef header, LLVMBasicBlockRef target) {
    LLVMValueRef first = LLVMGetFirstInstruction(header);
    while (LLVMIsAPHINode(first)) first = LLVMGetNextInstruction(first);
    split_block_before(first);
    LLVMBasicBlockRef top = LLVMGetInsertBlock(builder());
    LLVMValueRef lanes = build_call("llvm.nvvm.activemask", word_type(), NULL, 0);
    LLVMBuildCondBr(builder(), build_compare_with(LLVMIntEQ, lanes, 0), target, header);
    FOR_EACH_PHI(phi, target) add_incoming(phi, LLVMGetPoison(LLVMTypeOf(phi)), top);
}

/// Adds an exit to each loop that needs one, unless it only `asks`. Returns whether any does.
static bool mend_loops(LLVMValueRef function, bool asks) {
    struct flow flow = flow_of(function);
    bool *is_split = allocate(flow.count, sizeof *is_split), has_any = false;
    for (int node = 0; node < (int)flow.count; node++) {
        int target = flow.nodes[node].loop == node ? skipped_exit(&flow, node) : NONE;
        has_any |= target != NONE;
        if (asks || target == NONE || is_split[target]) continue; // A split header's phis have moved.
        add_exit(flow.nodes[node].block, flow.nodes[target].block);
        is_split[node] = true;
    }
    free(is_split);
    flow_free(&flow);
    return has_any;
}

void nvptx_add_loop_exits(LLVMModuleRef module) {
    make_reducible(module);
    FOR_EACH_FUNCTION(function, module) {
        if (LLVMIsDeclaration(function) || !mend_loops(function, true)) continue;
        ir_run_function_passes(function, "lcssa"); // Every value then leaves its loop through a phi.
        while (mend_loops(function, false)) continue;
    }
}
