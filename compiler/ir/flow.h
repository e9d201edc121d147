// A function's blocks as a graph of numbers.
#pragma once

#include "compiler/ir/ir.h"

enum { NONE = -1 };

struct list {
    int *items;
    size_t count;
};
void list_add(struct list *list, int item);
/// Adds the item, unless it is there.
void list_include(struct list *list, int item);
/// Frees an array of lists.
void lists_free(struct list *lists, size_t count);

struct flow_node {
    LLVMBasicBlockRef block;
    struct list successors, predecessors; ///< With one item for each edge. Successors are in the terminator's order.
    int loop;                             ///< The header of the innermost loop, which may be this node, or NONE.
    int outer_loop;                       ///< For a header, the loop around its own.
};

/// Holds the blocks that can be reached, in reverse postorder: only an edge that closes a loop leads to a lower number.
struct flow {
    struct flow_node *nodes;
    size_t count;
    struct value_set blocks;
    bool is_reducible; ///< Whether every loop has one entry. If not, the nodes' loops mean nothing.
};

struct flow flow_of(LLVMValueRef function);
void flow_free(struct flow *flow);
/// These give NONE for a block that cannot be reached.
int flow_index(const struct flow *flow, LLVMBasicBlockRef block);
int flow_node_of(const struct flow *flow, LLVMValueRef instruction);
/// The nodes that use a value, with repeats, and NONE for one that cannot be reached. A phi's use is in the node that
/// its edge comes from. The caller frees.
struct list flow_using_nodes(const struct flow *flow, LLVMValueRef value);
/// Every node is in the loop NONE.
bool flow_in_loop(const struct flow *flow, int node, int loop);

/// For each node, the next one that is on every path from it to the function's one return, or NONE. The caller frees.
int *find_postdominators(const struct flow *flow);

/// Leaves at most one return and one unreachable, as the pass mergereturn did before LLVM 23.
void unify_exits(LLVMValueRef function);

/// Gives every loop one entry.
void make_reducible(LLVMModuleRef module);
void make_function_reducible(LLVMValueRef function);

/// Sends every edge into those nodes through one new switch, where their phis share slots. No other value may cross
/// those edges, unless it is computed before all of them. If no block has two such edges, they may be direct, with no
/// block on them.
void add_dispatcher(const struct flow *flow, const struct list *entries, bool is_direct);

#define FOR_EACH_IN_BLOCK(instruction, block) \
    FOR_EACH_(instruction, LLVMGetFirstInstruction(block), LLVMGetNextInstruction)
#define FOR_EACH_PHI(phi, block) \
    for (LLVMValueRef phi = LLVMGetFirstInstruction(block); LLVMIsAPHINode(phi); phi = LLVMGetNextInstruction(phi))
