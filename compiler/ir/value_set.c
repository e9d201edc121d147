// Sets of values, and what a function can reach.
#include "compiler/ir/ir.h"

#include <stdint.h>
#include <stdlib.h>

/// The slot that holds the value, or the empty one where it would go. A slot holds a place in `items`, plus one.
static uint32_t *slot_for(const struct value_set *set, LLVMValueRef value) {
    size_t slot = (size_t)((uintptr_t)value * 0x9e3779b97f4a7c15u >> 32);
    for (;; slot++) {
        uint32_t *entry = &set->slots[slot & (set->slot_count - 1)];
        if (!*entry || set->items[*entry - 1] == value) return entry;
    }
}

ptrdiff_t value_set_find(const struct value_set *set, LLVMValueRef value) {
    return set->count ? (ptrdiff_t)*slot_for(set, value) - 1 : -1;
}

bool value_set_add(struct value_set *set, LLVMValueRef value) {
    if (value_set_find(set, value) >= 0) return false;
    if (2 * (set->count + 1) > set->slot_count) {
        free(set->slots);
        set->slot_count = set->slot_count ? 4 * set->slot_count : 16;
        set->slots = allocate(set->slot_count, sizeof *set->slots);
        for (size_t i = 0; i < set->count; i++) *slot_for(set, set->items[i]) = (uint32_t)i + 1;
    }
    uint32_t *slot = slot_for(set, value);
    APPEND(set->items, set->count) = value;
    *slot = (uint32_t)set->count;
    return true;
}

void value_set_free(struct value_set *set) {
    free((void *)set->items);
    free(set->slots);
    *set = (struct value_set){0};
}

bool ir_is_address_taken(LLVMValueRef function) {
    FOR_EACH_USE(use, function) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsACallInst(user) || LLVMGetOperandUse(user, (unsigned)LLVMGetNumOperands(user) - 1) != use)
            return true;
    }
    return false;
}

void ir_replace_address(LLVMValueRef function, LLVMValueRef replacement) {
    struct value_set calls = {0};
    FOR_EACH_USE(use, function)
        if (ir_callee(LLVMGetUser(use)) == function) value_set_add(&calls, LLVMGetUser(use));
    LLVMReplaceAllUsesWith(function, replacement);
    for (size_t i = 0; i < calls.count; i++)
        LLVMSetOperand(calls.items[i], (unsigned)LLVMGetNumOperands(calls.items[i]) - 1, function);
    value_set_free(&calls);
}

bool ir_is_indirect_call(LLVMValueRef instruction) {
    return LLVMIsACallInst(instruction) && !ir_callee(instruction) &&
           !LLVMIsAInlineAsm(LLVMGetCalledValue(instruction));
}

static void add_globals_in(struct value_set *set, LLVMValueRef value) {
    if (LLVMIsAGlobalValue(value)) {
        value_set_add(set, value);
    } else if (LLVMIsAConstant(value) && !LLVMIsABlockAddress(value)) {
        for (int i = 0, count = LLVMGetNumOperands(value); i < count; i++)
            add_globals_in(set, LLVMGetOperand(value, i));
    }
}

struct value_set ir_reachable(LLVMValueRef root) {
    struct value_set reached = {0};
    bool calls_through_pointer = false;
    value_set_add(&reached, root);
    for (size_t next = 0; next < reached.count; next++) {
        LLVMValueRef value = reached.items[next];
        if (LLVMIsAGlobalVariable(value) && LLVMGetInitializer(value))
            add_globals_in(&reached, LLVMGetInitializer(value));
        if (!LLVMIsAFunction(value)) continue;
        FOR_EACH_INSTRUCTION(instruction, value) {
            for (int i = 0, count = LLVMGetNumOperands(instruction); i < count; i++)
                add_globals_in(&reached, LLVMGetOperand(instruction, i));
            if (calls_through_pointer || !ir_is_indirect_call(instruction)) continue;
            calls_through_pointer = true;
            FOR_EACH_FUNCTION(function, LLVMGetGlobalParent(root))
                if (ir_is_address_taken(function)) value_set_add(&reached, function);
        }
    }
    return reached;
}
