// Coalesces phis into webs, each of which takes one variable.
//
// A driver cannot tell which edge led to a block that is under a test of `next`. With a variable for each phi, it would
// copy every live value at each such block, on the paths that skip the block too. Within a web there is nothing to
// copy.
#pragma once

#include "compiler/ir/flow.h"

struct webs {
    struct value_set phis;
    int *parents;    ///< For each phi, one of its web that is nearer to the root, or itself.
    uint64_t **live; ///< For each root, a bit for each node at whose start one of the web's phis is live.
};

/// Joins each phi with those that it takes its value from, unless both would be live at once.
struct webs find_webs(const struct flow *flow);
void webs_free(struct webs *webs);

/// The index of the root of the value's web, or NONE if the value is no phi.
int web_of(const struct webs *webs, LLVMValueRef value);
bool is_web_live_at(const struct webs *webs, int web, int node);
