// The stack of a kernel that recurses, or has arrays of variable length. It follows the fixed frames in private memory,
// and a variable holds its depth.
//
//     g calls itself:      | g's variables | g's slots | g's variables | g's slots | g's variables
//
// All of a function's recursive calls share one block that pushes its slots, and one that pops them. Lanes that are at
// different calls then make those accesses together. The last slots to be pushed stay in registers until the next push,
// so a call that makes no other touches no memory.
#pragma once

#include "compiler/ir/dispatch_loop.h"
#include "compiler/spirv/lowering/stages.h"

struct stack {
    struct unit *unit;
    LLVMValueRef depth;    ///< A variable: the words in use.
    uint32_t largest_save; ///< In bytes.
};

/// Builds at the insertion point, which must come before the dispatch loop.
struct stack open_stack(struct unit *unit);
/// Leaves none of the builtins that stand for the function's frame or for the stack's depth. Returns the frame's size.
int64_t lower_frame(const struct stack *stack, LLVMValueRef function);
/// Takes room that is never given back, for a call that does not return.
void grow_stack(const struct stack *stack);

struct saved_slots {
    LLVMBasicBlockRef push; ///< Goes on to the dispatch loop's header.
    LLVMBasicBlockRef pop;  ///< Leads to the insertion point, where the thread has its slots again.
};
/// `slots` are variables. `setup` is an instruction before the dispatch loop.
struct saved_slots save_slots(struct stack *stack, const struct dispatch_loop *loop, const struct value_set *slots,
                              LLVMValueRef setup);
