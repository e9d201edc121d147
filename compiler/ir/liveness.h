// Saves the values that are live across suspend points: calls at which a thread leaves its function's code for a while.
//
//     a = load(p); b = i * 4;                a = load(p); slot0 = a; slot1 = i;
//     suspend();                     ->      suspend();
//     use(a, b, i);                          use(slot0, slot1 * 4, slot1);
//
// If each point's values stayed in registers of their own, a driver would see all of them live at once in the code that
// the points share. So they travel in numbered slots of one word, which all of a function's points use in turn.
#pragma once

#include "compiler/ir/builder.h"

struct suspend_point {
    LLVMValueRef call;
    struct carried {
        LLVMValueRef variable; ///< The alloca that now holds the value.
        unsigned slot;         ///< Its first.
    } *values;
    size_t count;
};

struct suspend_points {
    struct suspend_point *items; ///< One for each call, in their order.
    size_t count;
    unsigned slot_count;
};

/// For each call, how many words are live across it. The caller frees.
unsigned *count_live_words(LLVMValueRef function, const struct value_set *calls);

/// Computes again at each use what is cheaper to compute than to carry across the calls. `carried` starts with the
/// values that cost nothing to carry, and gains the rest of those that are live.
void recompute_cheap_values(LLVMValueRef function, const struct value_set *calls, struct value_set *carried);

/// Finds the values that are live across some calls of one function, and moves them into variables for mem2reg.
struct suspend_points plan_suspend_points(LLVMValueRef function, const struct value_set *calls);
void suspend_points_free(struct suspend_points *points);

/// Builds what each slot must hold during the call, in a new array. A slot that is not needed is NULL.
LLVMValueRef *pack_slots(const struct suspend_point *point, unsigned slot_count);
/// Builds the stores that give the values back.
void unpack_slots(const struct suspend_point *point, const LLVMValueRef *slots);

/// Does both through `count` variables of one word: stores before the call, and loads after it. Leaves the insertion
/// point before the call.
void carry_in_variables(const struct suspend_point *point, const LLVMValueRef *variables, unsigned count);
/// New variables for that, in a new array.
LLVMValueRef *add_slot_variables(LLVMValueRef function, unsigned count);

/// Leaves no phi, and no value that another block uses: each goes through a variable. Unlike reg2mem, it adds no block.
void move_values_to_variables(LLVMValueRef function);
