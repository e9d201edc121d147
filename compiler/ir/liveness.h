// Carrying values across calls, for code that is shared by several callers.
//
// If each caller's values stayed in registers of their own, a driver would see all of them live at once in the shared
// code. So they travel in numbered slots of one word, which all of a function's calls use in turn.
#pragma once

#include "compiler/ir/builder.h"

struct crossing {
    LLVMValueRef call;
    struct carried {
        LLVMValueRef variable; ///< The alloca that now holds the value.
        unsigned slot;         ///< Its first.
    } *values;
    size_t count;
};

struct crossings {
    struct crossing *items; ///< One for each call, in their order.
    size_t count;
    unsigned slot_count;
};

/// Finds the values that are live across some calls of one function, and moves them into variables for mem2reg.
struct crossings plan_crossings(LLVMValueRef function, const struct value_set *calls);
void crossings_free(struct crossings *crossings);

/// Builds what each slot must hold during the call, in a new array. A slot that is not needed is NULL.
LLVMValueRef *pack_slots(const struct crossing *crossing, unsigned slot_count);
/// Builds the way back.
void unpack_slots(const struct crossing *crossing, const LLVMValueRef *slots);

/// Does both through `count` variables of one word: stores before the call, and loads after it. The place is the call.
void carry_in_variables(const struct crossing *crossing, const LLVMValueRef *variables, unsigned count);
/// New variables for that, in a new array.
LLVMValueRef *add_slot_variables(LLVMValueRef function, unsigned count);
