// A barrier that orders global memory waits for it, which costs a fifth of a typical kernel's time. It has to only if
// it is the last one between two accesses of which one writes.
//
//     tile[i] = in[i];
//     barrier();              orders shared memory only
//     out[i] = tile[j];       (`in` is const and restrict)
//     barrier();              orders global memory too
//     sum = out[j];
#include "compiler/ir/flow.h"
#include "compiler/spirv/lowering/memory.h"

#include <stdlib.h>

enum { READS = 1, WRITES = 2 };

/// An atomic or volatile load counts as a write, since later loads may rely on what it saw.
static unsigned effect_of(LLVMValueRef instruction) {
    if (routine_writes_memory(routine_of(instruction))) return WRITES;
    LLVMValueRef pointer = pointer_of_access(instruction);
    if (!pointer || LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) != SPACE_GLOBAL || is_invariant(instruction))
        return 0;
    return is_plain_load(instruction) ? READS : WRITES;
}

struct effects {
    unsigned before; ///< Of all that can come before the block.
    unsigned after;  ///< Of what can come after it, up to the next barrier.
};

/// The effects from `instruction` on, up to the next barrier.
static unsigned effects_from(LLVMValueRef instruction, unsigned after_block) {
    unsigned effects = 0;
    for (; instruction; instruction = LLVMGetNextInstruction(instruction)) {
        if (builtin_of(instruction) == BUILTIN_BARRIER) return effects;
        effects |= effect_of(instruction);
    }
    return effects | after_block;
}

static bool include(unsigned *effects, unsigned more) {
    bool is_new = more & ~*effects;
    *effects |= more;
    return is_new;
}

static struct effects *find_effects(const struct flow *flow) {
    struct effects *effects = allocate(flow->count, sizeof *effects);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < flow->count; i++) {
            const struct flow_node *node = &flow->nodes[i], *mirrored = &flow->nodes[flow->count - 1 - i];
            unsigned through = effects[i].before;
            FOR_EACH_IN_BLOCK(instruction, node->block) through |= effect_of(instruction);
            for (size_t j = 0; j < node->successors.count; j++)
                changed |= include(&effects[node->successors.items[j]].before, through);
            unsigned onward =
                effects_from(LLVMGetFirstInstruction(mirrored->block), effects[flow->count - 1 - i].after);
            for (size_t j = 0; j < mirrored->predecessors.count; j++)
                changed |= include(&effects[mirrored->predecessors.items[j]].after, onward);
        }
    }
    return effects;
}

void narrow_barriers(struct unit *unit) {
    if (!find_builtin(unit->module, BUILTIN_BARRIER)) return;
    struct flow flow = flow_of(unit->function);
    struct effects *effects = find_effects(&flow);
    for (size_t i = 0; i < flow.count; i++) {
        unsigned before = effects[i].before;
        FOR_EACH_IN_BLOCK(instruction, flow.nodes[i].block) {
            before |= effect_of(instruction);
            if (builtin_of(instruction) != BUILTIN_BARRIER) continue;
            unsigned after = effects_from(LLVMGetNextInstruction(instruction), effects[i].after);
            if (before && after && (before | after) & WRITES) continue;
            insert_before(instruction);
            ir_replace(instruction, build_builtin(BUILTIN_SHARED_BARRIER, ir_void_type(), NULL, 0));
        }
    }
    free(effects);
    flow_free(&flow);
}
