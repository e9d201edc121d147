// The part of a kernel's control flow that decides which barrier comes next, if threads that leave are ignored.
//
//     if (id >= n) return;                  a departure: some threads leave for a tail, where no barrier is left
//     for (i = 0; i < n; i++) {             anchors: the loop's header and its two sources, and its uniform test
//         if (id & i) tile[id]++;           a segment, which has one next anchor whichever way a thread takes
//         barrier();                        an anchor
//     }
//     out[id] = tile[id];                   a tail
//
// The anchors are closed under weak control dependence, as Danicic and others define it: from any other block that can
// reach a barrier, every path that does so meets the same anchor first. If each branch among them is uniform, the
// threads that are still there pass the same anchors in the same order.
#pragma once

#include "compiler/ir/flow.h"
#include "compiler/spirv/lowering/stages.h"

struct skeleton_node {
    bool is_tail; ///< Whether no barrier can follow.
    bool has_barrier;
    bool follows_departure;
    int anchor; ///< The first one from here on, which may be this node. NONE in a tail.
    // In a tail:
    bool is_quiet; ///< Whether no other thread can tell when the rest of it runs.
    bool reports;  ///< Whether it can reach BUILTIN_REPORT.
};

struct skeleton {
    LLVMValueRef function;
    struct value_set anchors; ///< Their terminators, which stay the same when blocks are split.
    struct flow flow;
    struct skeleton_node *nodes;
};

/// Returns NULL if the skeleton is uniform and its tails can be copied, or else the instruction that is in the way.
/// Either way it splits blocks. No edge is then critical, and an anchor holds only phis, a barrier or its branch.
LLVMValueRef find_skeleton(LLVMValueRef function, struct skeleton *skeleton);
/// Numbers the blocks again, after some were split.
void update_skeleton(struct skeleton *skeleton);
void skeleton_free(struct skeleton *skeleton);

/// Makes an anchor of the instructions from `first` to `last`, which all the threads that have not left must reach.
void add_anchor(struct skeleton *skeleton, LLVMValueRef first, LLVMValueRef last);

static inline bool is_anchor(const struct skeleton *skeleton, int node) { return skeleton->nodes[node].anchor == node; }
/// Whether the node's innermost loop is one without a barrier.
bool is_in_plain_loop(const struct skeleton *skeleton, int node);
/// The tail for which some threads leave at the end of this node while others go on, or NONE.
int departure_at(const struct skeleton *skeleton, int node);
/// The blocks that are not quiet, of the tails that start at departures before this anchor. The caller frees.
struct list tails_before(const struct skeleton *skeleton, int anchor);
/// Whether an instruction that is no phi or terminator may run anywhere, on any operands.
bool is_speculatable(LLVMValueRef instruction);
