// Whether threads are sure to come to a function's barriers and warp calls together.
#pragma once

#include "compiler/ir/ir.h"

struct divergence {
    bool at_barriers;   ///< Some threads of a block may end, or still be on their way, while others are at a barrier.
    bool at_warp_calls; ///< The lanes of a warp may reach one call in different turns of a loop, or in copies of it.
};

/// Needs what simplify_loops leaves.
struct divergence find_divergence(LLVMValueRef function);
