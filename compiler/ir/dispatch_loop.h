// A loop around the rest of a function, through which a thread can get from any block to any other:
//
//     for (state = START;;)
//         switch (state) { ...the function, which runs until it sets `state` and continues... }
#pragma once

#include "compiler/ir/liveness.h"

/// A switch on the state, and the number of its next case.
struct states {
    LLVMValueRef choice;
    uint32_t next;
};

struct dispatch_loop {
    LLVMValueRef state; ///< The variable.
    struct states states;
    LLVMBasicBlockRef header;
    LLVMValueRef *slots; ///< Variables of one word, for the values that are live across suspend points.
    unsigned slot_count;
};

/// Resuming in the middle of a loop would give that loop a second entry, and mending that costs a phi for each live
/// value and each such loop. So this breaks up the loops around `calls`: one that could still go round without passing
/// a call gets a yield, which is a call that only suspends, and which joins `calls`. Needs reducible flow.
void add_yields(LLVMValueRef function, struct value_set *calls);
bool is_yield(LLVMValueRef instruction);
/// Spares a loop its yield by copying the rest of the turn after its calls, where that is short. A thread that resumes
/// then enters the loop by its header:
///
///     do { if (p) call(); i++; } while (i < n);      ->      do { if (p) { call(); i++; } else i++; } while (i < n);
void separate_resumed_turns(LLVMValueRef function, const struct value_set *calls, bool (*is_convergent)(LLVMValueRef));

/// Leaves the insertion point before the loop.
struct dispatch_loop open_dispatch_loop(LLVMValueRef function, unsigned slot_count);
/// Puts a new, empty header before the dispatch loop's, and returns it. It takes over the edges that there are so far.
LLVMBasicBlockRef add_outer_header(const struct dispatch_loop *loop);
/// Returns the state that leads to the block.
LLVMValueRef add_state(struct states *states, LLVMBasicBlockRef block);
/// Before any state is added. Makes the loop's switch choose among `count` others, which take `size` states each.
struct states *group_states(struct dispatch_loop *loop, size_t count, size_t size);
/// These say that there are no more states, so that a switch needs fewer tests.
void close_states(const struct states *states);
void close_dispatch_loop(const struct dispatch_loop *loop);
/// Ends the current block with a jump to `target`, which is the header or leads there.
void go_to_state(const struct dispatch_loop *loop, LLVMValueRef state, LLVMBasicBlockRef target);
/// Sends the thread from a call to `target`, and resumes it at the call, with its live values in the slots from
/// `first_slot`. Leaves the insertion point before the call, which is still there.
void suspend_at(const struct dispatch_loop *loop, struct states *states, const struct suspend_point *point,
                unsigned first_slot, LLVMBasicBlockRef target);
/// Says that the slots from `first` to before `end` hold nothing, so that no register is kept for them.
void clear_slots(const struct dispatch_loop *loop, unsigned first, unsigned end);
