#include "compiler/ir/liveness.h"

#include "compiler/ir/flow.h"
#include "compiler/ir/words.h"
#include "compiler/spirv/builtins.h"

#include <stdlib.h>
#include <string.h>

/// A search from one value's uses back to its definition.
struct search {
    struct flow flow;
    struct value_set values;  ///< The parameters and instructions. Each comes after those that it uses, phis aside.
    struct list *block_calls; ///< For each block, its crossings.
    struct crossings crossings;
    struct list *taken; ///< For each crossing, a flag for each slot.

    int value, home;
    int *live_out_for, *crossed_by; ///< For each block and each crossing, one more than the last value seen there.
    struct list crossed, pending;
};

static int position_of(const struct search *search, LLVMValueRef value) {
    return (int)value_set_find(&search->values, value);
}

static void mark_live_out(struct search *search, int block) {
    if (block < 0 || search->live_out_for[block] == search->value + 1) return;
    search->live_out_for[block] = search->value + 1;
    list_add(&search->pending, block);
}

static void mark_live_before(struct search *search, int block, int position) {
    for (size_t i = 0; i < search->block_calls[block].count; i++) {
        int crossing = search->block_calls[block].items[i];
        int call = position_of(search, search->crossings.items[crossing].call);
        if (call >= position || (block == search->home && call <= search->value)) continue;
        if (search->crossed_by[crossing] != search->value + 1) list_add(&search->crossed, crossing);
        search->crossed_by[crossing] = search->value + 1;
    }
    const struct list *sources = &search->flow.nodes[block].predecessors;
    for (size_t i = 0; block != search->home && i < sources->count; i++) mark_live_out(search, sources->items[i]);
}

/// Returns the crossings where the value is live.
static struct list find_crossed(struct search *search, int position) {
    LLVMValueRef value = search->values.items[position];
    search->value = position;
    search->home = LLVMIsAArgument(value) ? 0 : flow_node_of(&search->flow, value);
    search->crossed = (struct list){0};
    FOR_EACH_USE(use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAPHINode(user)) {
            for (unsigned i = 0; i < LLVMCountIncoming(user); i++)
                if (LLVMGetIncomingValue(user, i) == value)
                    mark_live_out(search, flow_index(&search->flow, LLVMGetIncomingBlock(user, i)));
        } else if (flow_node_of(&search->flow, user) >= 0) {
            mark_live_before(search, flow_node_of(&search->flow, user), position_of(search, user));
        }
    }
    while (search->pending.count) mark_live_before(search, search->pending.items[--search->pending.count], INT32_MAX);
    return search->crossed;
}

static bool slots_are_free(const struct search *search, const struct list *crossed, unsigned first, unsigned count) {
    for (size_t i = 0; i < crossed->count; i++) {
        const struct list *taken = &search->taken[crossed->items[i]];
        for (size_t slot = first; slot < first + count && slot < taken->count; slot++)
            if (taken->items[slot]) return false;
    }
    return true;
}

/// A value has the same slots at every call, so that it need not move between them.
static void assign_slots(struct search *search, const struct list *crossed, LLVMValueRef variable) {
    unsigned first = 0, count = words_in(LLVMGetAllocatedType(variable));
    while (!slots_are_free(search, crossed, first, count)) first++;
    if (first + count > search->crossings.slot_count) search->crossings.slot_count = first + count;
    for (size_t i = 0; i < crossed->count; i++) {
        struct list *taken = &search->taken[crossed->items[i]];
        while (taken->count < first + count) list_add(taken, false);
        for (unsigned slot = first; slot < first + count; slot++) taken->items[slot] = true;
        struct crossing *crossing = &search->crossings.items[crossed->items[i]];
        APPEND(crossing->values, crossing->count) = (struct carried){variable, first};
    }
}

static LLVMValueRef move_to_variable(LLVMValueRef function, LLVMValueRef value) {
    LLVMValueRef variable = add_variable(function, LLVMTypeOf(value));
    while (insert_at_first_use(value)) replace_first_use(value, read_variable(variable));
    insert_after(value);
    write_variable(variable, value);
    return variable;
}

static void start_search(struct search *search, LLVMValueRef function, const struct value_set *calls) {
    search->flow = flow_of(function);
    for (unsigned i = 0; i < LLVMCountParams(function); i++) value_set_add(&search->values, LLVMGetParam(function, i));
    for (size_t i = 0; i < search->flow.count; i++) {
        FOR_EACH_IN_BLOCK(instruction, search->flow.nodes[i].block) {
            if (!LLVMIsAAllocaInst(instruction)) value_set_add(&search->values, instruction);
        }
    }
    search->block_calls = allocate(search->flow.count, sizeof *search->block_calls);
    search->live_out_for = allocate(search->flow.count, sizeof *search->live_out_for);
    search->taken = allocate(calls->count, sizeof *search->taken);
    search->crossed_by = allocate(calls->count, sizeof *search->crossed_by);
    for (size_t i = 0; i < calls->count; i++) {
        APPEND(search->crossings.items, search->crossings.count) = (struct crossing){.call = calls->items[i]};
        int block = flow_node_of(&search->flow, calls->items[i]);
        if (block >= 0) list_add(&search->block_calls[block], (int)i);
    }
}

static void end_search(struct search *search) {
    lists_free(search->block_calls, search->flow.count);
    lists_free(search->taken, search->crossings.count);
    free(search->live_out_for);
    free(search->crossed_by);
    free(search->pending.items);
    value_set_free(&search->values);
    flow_free(&search->flow);
}

// The optimizer lifts addresses and the like out of loops. Computing them again is cheaper than carrying them.

static bool is_cheap(LLVMValueRef value) {
    if (LLVMIsACallInst(value)) return is_pure_builtin(value);
    if (!LLVMIsAInstruction(value)) return false;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    bool divides = opcode >= LLVMUDiv && opcode <= LLVMFRem;
    return LLVMIsAGetElementPtrInst(value) || LLVMIsACastInst(value) || LLVMIsAICmpInst(value) ||
           (LLVMIsABinaryOperator(value) && !divides);
}

/// Whether a few cheap instructions, which it takes from `budget`, give the value from what is `carried` anyway.
static bool can_recompute(LLVMValueRef value, const struct value_set *carried, int *budget) {
    if (!is_cheap(value) || --*budget < 0) return false;
    for (int i = 0; i < LLVMGetNumOperands(value); i++) {
        LLVMValueRef operand = LLVMGetOperand(value, i);
        if (!LLVMIsAConstant(operand) && value_set_find(carried, operand) < 0 &&
            !can_recompute(operand, carried, budget))
            return false;
    }
    return true;
}

static LLVMValueRef recompute(LLVMValueRef value, const struct value_set *carried) {
    if (LLVMIsAConstant(value) || value_set_find(carried, value) >= 0) return value;
    LLVMValueRef copy = LLVMInstructionClone(value);
    for (int i = 0; i < LLVMGetNumOperands(copy); i++)
        LLVMSetOperand(copy, i, recompute(LLVMGetOperand(copy, i), carried));
    LLVMInsertIntoBuilder(builder(), copy);
    return copy;
}

static void recompute_cheap_values(LLVMValueRef function, const struct value_set *calls) {
    enum { MAX_INSTRUCTIONS = 10 };
    struct search search = {0};
    struct value_set carried = {0}, recomputed = {0};
    start_search(&search, function, calls);
    for (size_t i = 0; i < search.values.count; i++) {
        struct list crossed = find_crossed(&search, (int)i);
        int budget = MAX_INSTRUCTIONS;
        LLVMValueRef value = search.values.items[i];
        if (crossed.count) value_set_add(can_recompute(value, &carried, &budget) ? &recomputed : &carried, value);
        free(crossed.items);
    }
    // Later values come first, so that what is left of them does not count as uses of the earlier ones.
    for (size_t i = recomputed.count; i--;) {
        LLVMValueRef value = recomputed.items[i];
        while (insert_at_first_use(value)) replace_first_use(value, recompute(value, &carried));
        LLVMInstructionEraseFromParent(value);
    }
    value_set_free(&carried);
    value_set_free(&recomputed);
    crossings_free(&search.crossings);
    end_search(&search);
}

struct crossings plan_crossings(LLVMValueRef function, const struct value_set *calls) {
    struct search search = {0};
    if (!calls->count) return search.crossings;
    recompute_cheap_values(function, calls);
    start_search(&search, function, calls);
    for (size_t i = 0; i < search.values.count; i++) {
        struct list crossed = find_crossed(&search, (int)i);
        if (crossed.count) assign_slots(&search, &crossed, move_to_variable(function, search.values.items[i]));
        free(crossed.items);
    }
    end_search(&search);
    return search.crossings;
}

void crossings_free(struct crossings *crossings) {
    for (size_t i = 0; i < crossings->count; i++) free(crossings->items[i].values);
    free(crossings->items);
}

LLVMValueRef *pack_slots(const struct crossing *crossing, unsigned slot_count) {
    LLVMValueRef *slots = new_values(slot_count);
    for (size_t i = 0; i < crossing->count; i++) {
        LLVMValueRef value = read_variable(crossing->values[i].variable), *words = words_of(value);
        for (unsigned j = 0; j < words_in(LLVMTypeOf(value)); j++) slots[crossing->values[i].slot + j] = words[j];
    }
    return slots;
}

void unpack_slots(const struct crossing *crossing, const LLVMValueRef *slots) {
    for (size_t i = 0; i < crossing->count; i++) {
        LLVMValueRef variable = crossing->values[i].variable;
        write_variable(variable, value_in(slots + crossing->values[i].slot, 0, LLVMGetAllocatedType(variable)));
    }
}

void carry_in_variables(const struct crossing *crossing, const LLVMValueRef *variables, unsigned count) {
    insert_before(crossing->call);
    LLVMValueRef *slots = pack_slots(crossing, count);
    for (unsigned i = 0; i < count; i++) write_variable(variables[i], slots[i] ? slots[i] : LLVMGetUndef(word_type()));
    insert_after(crossing->call);
    for (unsigned i = 0; i < count; i++)
        if (slots[i]) slots[i] = read_variable(variables[i]);
    unpack_slots(crossing, slots);
    insert_before(crossing->call);
}

LLVMValueRef *add_slot_variables(LLVMValueRef function, unsigned count) {
    LLVMValueRef *variables = new_values(count);
    for (unsigned i = 0; i < count; i++) variables[i] = add_variable(function, word_type());
    return variables;
}
