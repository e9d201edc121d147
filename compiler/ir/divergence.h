// Whether threads are sure to come to a function's barriers and warp calls together.
//
//     if (n == 0) return;            barrier();      uniform: every thread of the block has the same n
//     if (thread >= n) return;       barrier();      divergent at a barrier
//     for (...) if (keep(lane, i))   ballot();       divergent at a warp call: lanes get there in different turns
#pragma once

#include "compiler/ir/flow.h"

/// Among which threads a value is sure to be the same. Each promises less than the one before.
enum uniformity { UNIFORM_IN_BLOCK, UNIFORM_IN_WARP, DIVERGENT };

/// What only the target knows about an instruction.
struct divergence_rules {
    bool (*is_barrier)(LLVMValueRef instruction); ///< NULL where a barrier needs no more than a warp call does.
    bool (*is_warp_call)(LLVMValueRef instruction);
    /// Of a parameter, or of an instruction's result if its operands are uniform. Where this is UNIFORM_IN_WARP, as for
    /// a ballot or a shuffle, the first operand has no say.
    enum uniformity (*own_uniformity)(LLVMValueRef value);
};

struct divergence {
    bool at_barriers;   ///< Some threads of a block may end, or still be on their way, while others are at a barrier.
    bool at_warp_calls; ///< The lanes of a warp may reach one call in different turns of a loop, or in copies of it.
    LLVMValueRef warp_branch; ///< Where they part.
};

/// The function must have one return at most, no switch, and loops of one entry. This gives
/// those loops LLVM's simplified form.
struct divergence find_divergence(LLVMValueRef function, const struct divergence_rules *rules);

/// For each node, among which threads its terminator's condition is the same. The edges of `flow` may differ from the
/// function's, whose loops must be in simplified and closed form. The caller frees.
enum uniformity *find_branch_uniformities(const struct flow *flow, const int *postdominators,
                                          const struct divergence_rules *rules);
