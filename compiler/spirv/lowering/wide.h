// Arithmetic on integers of any width, as rows of words. Each result is a new array.
#pragma once

#include "compiler/ir/words.h"

struct wide {
    LLVMValueRef *words; ///< The bits above the width are zero.
    uint64_t bits;
};

/// Returns NULL for a division.
LLVMValueRef *wide_compute(LLVMOpcode opcode, struct wide a, struct wide b);
LLVMValueRef *wide_resize(struct wide a, uint64_t bits, bool is_signed);
LLVMValueRef wide_compare(LLVMIntPredicate predicate, struct wide a, struct wide b);
