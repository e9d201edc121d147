#include "compiler/ir/liveness.h"

#include "common/device_symbols.h"
#include "compiler/ir/flow.h"
#include "compiler/ir/words.h"

#include <stdlib.h>
#include <string.h>

/// A search from one value's uses back to its definition.
struct search {
    struct flow flow;
    struct value_set values;  ///< The parameters and instructions. Each comes after those that it uses, phis aside.
    struct list *block_calls; ///< For each block, its suspend points.
    struct suspend_points points;
    struct list *taken; ///< For each suspend point, a flag for each slot.

    int value, home;
    int *live_out_for, *last_live; ///< For each block and each suspend point, one more than the last value seen there.
    struct list live_at, pending;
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
        int point = search->block_calls[block].items[i];
        int call = position_of(search, search->points.items[point].call);
        if (call >= position || (block == search->home && call <= search->value)) continue;
        if (search->last_live[point] != search->value + 1) list_add(&search->live_at, point);
        search->last_live[point] = search->value + 1;
    }
    const struct list *sources = &search->flow.nodes[block].predecessors;
    for (size_t i = 0; block != search->home && i < sources->count; i++) mark_live_out(search, sources->items[i]);
}

/// Returns the suspend points where the value is live.
static struct list find_live_points(struct search *search, int position) {
    LLVMValueRef value = search->values.items[position];
    search->value = position;
    search->home = LLVMIsAArgument(value) ? 0 : flow_node_of(&search->flow, value);
    search->live_at = (struct list){0};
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
    return search->live_at;
}

static bool slots_are_free(const struct search *search, const struct list *live_at, unsigned first, unsigned count) {
    for (size_t i = 0; i < live_at->count; i++) {
        const struct list *taken = &search->taken[live_at->items[i]];
        for (size_t slot = first; slot < first + count && slot < taken->count; slot++)
            if (taken->items[slot]) return false;
    }
    return true;
}

/// A value has the same slots at every call, so that it need not move between them.
static void assign_slots(struct search *search, const struct list *live_at, LLVMValueRef variable) {
    unsigned first = 0, count = words_in(LLVMGetAllocatedType(variable));
    while (!slots_are_free(search, live_at, first, count)) first++;
    if (first + count > search->points.slot_count) search->points.slot_count = first + count;
    for (size_t i = 0; i < live_at->count; i++) {
        struct list *taken = &search->taken[live_at->items[i]];
        while (taken->count < first + count) list_add(taken, false);
        for (unsigned slot = first; slot < first + count; slot++) taken->items[slot] = true;
        struct suspend_point *point = &search->points.items[live_at->items[i]];
        APPEND(point->values, point->count) = (struct carried){variable, first};
    }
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
    search->last_live = allocate(calls->count, sizeof *search->last_live);
    for (size_t i = 0; i < calls->count; i++) {
        APPEND(search->points.items, search->points.count) = (struct suspend_point){.call = calls->items[i]};
        int block = flow_node_of(&search->flow, calls->items[i]);
        if (block >= 0) list_add(&search->block_calls[block], (int)i);
    }
}

static void end_search(struct search *search) {
    lists_free(search->block_calls, search->flow.count);
    lists_free(search->taken, search->points.count);
    free(search->live_out_for);
    free(search->last_live);
    free(search->pending.items);
    value_set_free(&search->values);
    flow_free(&search->flow);
}

// The optimizer lifts addresses and the like out of loops. Computing them again is cheaper than carrying them.

static bool is_pure_builtin(LLVMValueRef call) {
    LLVMValueRef callee = ir_callee(call);
    return callee && starts_with(ir_name(callee), BUILTIN_PREFIX) && ir_has_attribute(callee, "speculatable");
}

static bool is_cheap(LLVMValueRef value) {
    if (LLVMIsACallInst(value)) return is_pure_builtin(value);
    if (LLVMIsAFreezeInst(value)) return is_pure_builtin(LLVMGetOperand(value, 0)); // Which is never poison.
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

void recompute_cheap_values(LLVMValueRef function, const struct value_set *calls, struct value_set *carried) {
    enum { MAX_INSTRUCTIONS = 10 };
    struct search search = {0};
    struct value_set recomputed = {0};
    start_search(&search, function, calls);
    for (size_t i = 0; i < search.values.count; i++) {
        struct list live_at = find_live_points(&search, (int)i);
        int budget = MAX_INSTRUCTIONS;
        LLVMValueRef value = search.values.items[i];
        if (live_at.count) value_set_add(can_recompute(value, carried, &budget) ? &recomputed : carried, value);
        free(live_at.items);
    }
    // Later values come first, so that what is left of them does not count as uses of the earlier ones.
    for (size_t i = recomputed.count; i--;) {
        LLVMValueRef value = recomputed.items[i];
        while (insert_at_first_use(value)) replace_first_use(value, recompute(value, carried));
        LLVMInstructionEraseFromParent(value);
    }
    value_set_free(&recomputed);
    suspend_points_free(&search.points);
    end_search(&search);
}

struct suspend_points plan_suspend_points(LLVMValueRef function, const struct value_set *calls) {
    struct search search = {0};
    if (!calls->count) return search.points;
    struct value_set carried = {0};
    recompute_cheap_values(function, calls, &carried);
    value_set_free(&carried);
    start_search(&search, function, calls);
    for (size_t i = 0; i < search.values.count; i++) {
        struct list live_at = find_live_points(&search, (int)i);
        if (live_at.count) assign_slots(&search, &live_at, move_to_variable(function, search.values.items[i]));
        free(live_at.items);
    }
    end_search(&search);
    return search.points;
}

unsigned *count_live_words(LLVMValueRef function, const struct value_set *calls) {
    unsigned *counts = allocate(calls->count, sizeof *counts);
    if (!calls->count) return counts;
    struct search search = {0};
    start_search(&search, function, calls);
    for (size_t i = 0; i < search.values.count; i++) {
        struct list live_at = find_live_points(&search, (int)i);
        for (size_t j = 0; j < live_at.count; j++)
            counts[live_at.items[j]] += words_in(LLVMTypeOf(search.values.items[i]));
        free(live_at.items);
    }
    suspend_points_free(&search.points);
    end_search(&search);
    return counts;
}

void suspend_points_free(struct suspend_points *points) {
    for (size_t i = 0; i < points->count; i++) free(points->items[i].values);
    free(points->items);
}

LLVMValueRef *pack_slots(const struct suspend_point *point, unsigned slot_count) {
    LLVMValueRef *slots = new_values(slot_count);
    for (size_t i = 0; i < point->count; i++) {
        LLVMValueRef value = read_variable(point->values[i].variable), *words = words_of(value);
        for (unsigned j = 0; j < words_in(LLVMTypeOf(value)); j++) slots[point->values[i].slot + j] = words[j];
    }
    return slots;
}

void unpack_slots(const struct suspend_point *point, const LLVMValueRef *slots) {
    for (size_t i = 0; i < point->count; i++) {
        LLVMValueRef variable = point->values[i].variable;
        write_variable(variable, value_in(slots + point->values[i].slot, 0, LLVMGetAllocatedType(variable)));
    }
}

void carry_in_variables(const struct suspend_point *point, const LLVMValueRef *variables, unsigned count) {
    insert_before(point->call);
    LLVMValueRef *slots = pack_slots(point, count);
    for (unsigned i = 0; i < count; i++) write_variable(variables[i], slots[i] ? slots[i] : LLVMGetUndef(word_type()));
    insert_after(point->call);
    for (unsigned i = 0; i < count; i++)
        if (slots[i]) slots[i] = read_variable(variables[i]);
    unpack_slots(point, slots);
    insert_before(point->call);
}

LLVMValueRef *add_slot_variables(LLVMValueRef function, unsigned count) {
    LLVMValueRef *variables = new_values(count);
    for (unsigned i = 0; i < count; i++) variables[i] = add_variable(function, word_type());
    return variables;
}

static bool is_used_in_other_blocks(LLVMValueRef value) {
    FOR_EACH_USE(use, value)
        if (LLVMGetInstructionParent(LLVMGetUser(use)) != LLVMGetInstructionParent(value)) return true;
    return false;
}

void move_values_to_variables(LLVMValueRef function) {
    FOR_EACH_INSTRUCTION(phi, function)
        if (LLVMIsAPHINode(phi)) move_phi_to_variable(function, phi);
    FOR_EACH_INSTRUCTION(value, function)
        if (!LLVMIsAAllocaInst(value) && is_used_in_other_blocks(value)) move_to_variable(function, value);
}
