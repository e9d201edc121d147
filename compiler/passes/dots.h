// Dot products of four bytes, for the targets that have an instruction.
#pragma once

#include "compiler/ir/ir.h"

struct dot {
    LLVMValueRef words[2];
    unsigned signed_count; ///< So many of the words, from the first, hold signed bytes.
};

/// Builds the dot product, plus `addend`.
typedef LLVMValueRef build_dot_function(struct dot dot, LLVMValueRef addend);

/// After the optimizer. Replaces each four products of neighbouring bytes that one sum has.
void form_dot_products(LLVMModuleRef module, build_dot_function *build_dot);
