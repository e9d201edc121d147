// All the breaks of a SPIR-V loop meet in one block. If each leaves a value of its own, a driver sees them all live
// there, and its time grows with their square. Only one exit is taken, so they can share:
//
//     if (p) goto a; if (q) goto b; ...          if (p) { slot = x; exit = A; break; }
//     a: use(x);                         ->      if (q) { slot = y; exit = B; break; } ...
//     b: use(y);                                 switch (exit) { case A: use(slot); case B: use(slot);
#include "compiler/ir/flow.h"
#include "compiler/spirv/lowering/stages.h"

enum { FEW_EXITS = 32 };

/// For each header, the blocks that only an exit of its loop leads to. Returns NULL if no loop has many.
static struct list *find_exits(const struct flow *flow, bool needs_phi) {
    struct list *exits = allocate(flow->count, sizeof *exits);
    bool has_many = false;
    for (int node = 0; node < (int)flow->count; node++) {
        const struct flow_node *own = &flow->nodes[node];
        if (own->predecessors.count != 1) continue;
        int loop = flow->nodes[own->predecessors.items[0]].loop;
        if (flow_in_loop(flow, node, loop)) continue;
        if (needs_phi && !LLVMIsAPHINode(LLVMGetFirstInstruction(own->block))) continue;
        list_add(&exits[loop], node);
        has_many |= exits[loop].count > FEW_EXITS;
    }
    if (!has_many) lists_free(exits, flow->count);
    return has_many ? exits : NULL;
}

void share_exit_values(struct unit *unit) {
    struct flow flow = flow_of(unit->function);
    struct list *exits = find_exits(&flow, false);
    if (exits) {
        lists_free(exits, flow.count);
        ir_run_function_passes(unit->function, "lcssa"); // It adds only phis, so the flow stays true.
        exits = find_exits(&flow, true);
    }
    if (exits) {
        for (size_t loop = 0; loop < flow.count; loop++)
            if (exits[loop].count > FEW_EXITS) add_dispatcher(&flow, &exits[loop], true);
        lists_free(exits, flow.count);
        ir_run_function_passes(unit->function, "lower-switch");
    }
    flow_free(&flow);
}
