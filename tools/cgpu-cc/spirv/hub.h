// A loop around the rest of a function, through which a thread can get from any block to any other:
//
//     for (place = START;;) {
//         switch (place) { ...the function, which runs until it sets `place` and jumps to the latch... }
//         latch
//     }
#pragma once

#include "tools/cgpu-cc/spirv/build.h"

struct hub {
    LLVMValueRef place;    ///< The variable.
    LLVMValueRef dispatch; ///< The switch on it.
    LLVMBasicBlockRef header;
    LLVMBasicBlockRef latch; ///< Empty. The caller ends it with a jump to the header.
    uint32_t place_count;
    LLVMValueRef *slots; ///< Variables of one word, for what threads take along.
    unsigned slot_count;
};

/// Starts the loop after the phis of `block`, and leaves the place before the loop.
struct hub open_hub(LLVMBasicBlockRef block, unsigned slot_count);
/// Returns the value of `place` that leads to the block.
LLVMValueRef add_place(struct hub *hub, LLVMBasicBlockRef block);
/// Ends the current block with a jump to the latch.
void go_to_place(const struct hub *hub, LLVMValueRef place);
/// Says that the slots from `first` to before `end` hold nothing, so that no register is kept for them.
void clear_slots(const struct hub *hub, unsigned first, unsigned end);
