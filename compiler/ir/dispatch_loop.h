// A loop around the rest of a function, through which a thread can get from any block to any other:
//
//     for (place = START;;)
//         switch (place) { ...the function, which runs until it sets `place` and continues... }
#pragma once

#include "compiler/ir/liveness.h"

struct hub {
    LLVMValueRef place;    ///< The variable.
    LLVMValueRef dispatch; ///< The switch on it.
    LLVMBasicBlockRef header;
    uint32_t place_count;
    LLVMValueRef *slots; ///< Variables of one word, for what threads take along.
    unsigned slot_count;
};

/// Coming back from the hub into the middle of a loop would give that loop a second entry, and mending that costs a phi
/// for each live value and each such loop. So this breaks the loops around `calls` up: where one could still go round
/// without passing a call, it gets a BUILTIN_YIELD, which joins `calls`. Needs reducible flow.
void add_yields(LLVMValueRef function, struct value_set *calls);

/// Leaves the place before the loop.
struct hub open_hub(LLVMValueRef function, unsigned slot_count);
/// Returns the value of `place` that leads to the block.
LLVMValueRef add_place(struct hub *hub, LLVMBasicBlockRef block);
/// Ends the current block with a jump to `way`, which is the header or leads there.
void go_to_place(const struct hub *hub, LLVMValueRef place, LLVMBasicBlockRef way);
/// Sends the thread from a call along `way` and back, with its values in the slots from `first_slot`. Leaves the place
/// before the call, which is still there.
void go_round(struct hub *hub, const struct crossing *crossing, unsigned first_slot, LLVMBasicBlockRef way);
/// Says that the slots from `first` to before `end` hold nothing, so that no register is kept for them.
void clear_slots(const struct hub *hub, unsigned first, unsigned end);
