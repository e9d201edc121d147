// A gang runs a loop until its last lane leaves. If some lanes spin on a lock that one of the others holds, that is
// never. So a loop that can see another thread's progress lets the rest of the block run every so often:
//
//     while (cas(&lock, 0, 1));      ->      for (turns = 1; cas(&lock, 0, 1); turns++) if (turns % 64 == 0) yield();
#include "compiler/cpu/gangs/gangs.h"

#include <stdlib.h>

/// Lanes that part at a yield stay apart, so it should be rare in a loop that only retries.
enum { TURNS_BETWEEN_YIELDS = 64 };

bool sees_other_threads(LLVMValueRef instruction) {
    if (LLVMIsALoadInst(instruction)) return !is_plain_load(instruction);
    return LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction);
}

static bool may_poll(LLVMValueRef instruction, const struct strings *readers) {
    if (ir_callee(instruction)) return strings_contain(readers, ir_name(ir_callee(instruction)));
    return LLVMIsAFenceInst(instruction) || (sees_other_threads(instruction) && LLVMGetFirstUse(instruction));
}

static void add_yield(const struct flow *flow, int header, LLVMValueRef first) {
    LLVMValueRef function = ir_function_of(first);
    LLVMValueRef counter = build_phi_before(first, word_type());
    insert_before(first);
    LLVMValueRef turns = build_with(LLVMAdd, counter, 1);
    LLVMValueRef is_due = build_compare_with(LLVMIntEQ, build_with(LLVMAnd, turns, TURNS_BETWEEN_YIELDS - 1), 0);
    const struct list *sources = &flow->nodes[header].predecessors;
    for (size_t i = 0; i < sources->count; i++)
        add_incoming(counter, sources->items[i] >= header ? turns : ir_i32(0), flow->nodes[sources->items[i]].block);
    split_block_before(first);
    LLVMBasicBlockRef after = start_if(is_due);
    BUILD_CALL(CPU_SUSPEND, ir_void_type(), ir_i32(TWIN_YIELD), ir_make_string(LLVMGetGlobalParent(function), ""));
    end_if(after);
    jump_to(first);
}

void add_polling_yields(struct gang_kernel *kernel, const struct strings *readers) {
    struct flow flow = flow_of(kernel->function);
    bool *polls = allocate(flow.count, sizeof *polls);
    for (size_t node = 0; node < flow.count; node++) {
        FOR_EACH_IN_BLOCK(instruction, flow.nodes[node].block) {
            if (!may_poll(instruction, readers)) continue;
            for (int loop = flow.nodes[node].loop; loop != NONE; loop = flow.nodes[loop].outer_loop) polls[loop] = true;
        }
    }
    for (int header = 0; header < (int)flow.count; header++) {
        if (polls[header]) add_yield(&flow, header, first_after_phis(flow.nodes[header].block));
        kernel->polls |= polls[header];
    }
    free(polls);
    flow_free(&flow);
}
