// Orders a function's blocks as nested ifs and loops, with no block copied and no jump but a `break` from one loop.
//
// Where the nesting alone does not say which block a thread runs next, a variable does: an edge sets it to its
// target's label, and the target is put under an `if` that tests it.
//
//     A: if (p) goto C;                A; if (p) next = C;
//     B: if (q) goto D;       ->       else { B; next = q ? D : C; }
//     C: ...                           if (next == C) C;
//     D: ...                           D;
#pragma once

#include "compiler/ir/flow.h"

enum statement_kind {
    RUN_BLOCK,  ///< The instructions of `node`, without a branch that ends them.
    TAKE_EDGE,  ///< From `node` to `target`: sets the target's phis, and the variable if `is_tested`.
    IF_BRANCH,  ///< On the condition that ends `node` leading to its successor number `target`.
    IF_NEXT,    ///< On the variable being the label of `node`.
    IF_OUTSIDE, ///< On the variable being the label of no block in the loop `node`.
    ELSE,
    END_IF,
    LOOP, ///< Repeats until a BREAK. `node` is its header.
    END_LOOP,
    BREAK,
};

struct statement {
    enum statement_kind kind;
    int node, target;
    bool has_else;
};

/// Positions are places in the list of statements.
struct placement {
    int position, scope_end; ///< Of the block's RUN_BLOCK, and of the end of the arm or loop body that holds it.
    int label, loop_size;    ///< A loop's blocks have `loop_size` labels in a row, from its header's.
    bool is_tested;
};

struct structure {
    struct flow flow;
    struct placement *placements; ///< One for each node.
    struct statement *statements;
    size_t count;
};

/// Needs what simplify_loops leaves.
struct structure structure_of(LLVMValueRef function);
void structure_free(struct structure *structure);
