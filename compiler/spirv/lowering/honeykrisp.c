// Honeykrisp, Mesa's driver for Apple's GPUs, peels a loop's first exit for as long as it can fold that exit's test,
// and never removes what is then dead. If it can fold every exit of several, it goes round for good:
//
//     for (i = 0; i != 5; ) {                     for (i = 0; i != 5; ) {
//         to[i] = "hello"[i];            ->           to[i] = "hello"[i];
//         if (++i == 255) break;                      if ((++i == 255) ^ (push.zero != 0)) break;
//     }                                           }
//
// A copy of a literal with a limit comes to that. test/mesa/kernels.c has the cases.
#include "compiler/ir/flow.h"
#include "compiler/spirv/lowering/memory.h"
#include "compiler/spirv/lowering/stages.h"

#include <stdlib.h>

static bool is_unknown_itself(LLVMValueRef instruction) {
    enum builtin builtin = builtin_of(instruction);
    if (builtin != NO_BUILTIN) return builtin != BUILTIN_CONSTANT && builtin != BUILTIN_DYNAMIC_OFFSET;
    return pointer_of_access(instruction) != NULL;
}

/// The instructions that depend on something that no driver knows while it compiles.
static struct value_set find_unknown(LLVMValueRef function) {
    struct value_set unknown = {0};
    FOR_EACH_INSTRUCTION(instruction, function)
        if (is_unknown_itself(instruction)) value_set_add(&unknown, instruction);
    for (size_t i = 0; i < unknown.count; i++)
        FOR_EACH_USE(use, unknown.items[i]) value_set_add(&unknown, LLVMGetUser(use));
    return unknown;
}

static bool leaves_its_loop(const struct flow *flow, const struct flow_node *node) {
    for (size_t i = 0; i < node->successors.count; i++)
        if (!flow_in_loop(flow, node->successors.items[i], node->loop)) return true;
    return false;
}

static void hide_test(LLVMValueRef branch) {
    insert_before(branch);
    LLVMValueRef index = ir_i32(offsetof(struct spirv_push_constants, zero) / WORD_BYTES);
    LLVMValueRef never = build_compare_with(LLVMIntNE, build_builtin(BUILTIN_PUSH_WORD, word_type(), &index, 1), 0);
    LLVMSetCondition(branch, build(LLVMXor, LLVMGetCondition(branch), never));
}

void hide_from_honeykrisp(struct unit *unit) {
    struct flow flow = flow_of(unit->function);
    struct value_set unknown = find_unknown(unit->function);
    struct exits {
        size_t count;
        bool has_unknown;
        LLVMValueRef last;
    } *loops = allocate(flow.count, sizeof *loops);
    for (const struct flow_node *node = flow.nodes; node < flow.nodes + flow.count; node++) {
        if (!leaves_its_loop(&flow, node)) continue;
        struct exits *exits = &loops[node->loop];
        exits->last = LLVMGetBasicBlockTerminator(node->block);
        exits->has_unknown |= value_set_find(&unknown, exits->last) >= 0;
        exits->count++;
    }
    for (size_t i = 0; i < flow.count; i++)
        if (loops[i].count > 1 && !loops[i].has_unknown) hide_test(loops[i].last);
    free(loops);
    value_set_free(&unknown);
    flow_free(&flow);
}
