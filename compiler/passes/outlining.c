// Moves regions of a very large function into functions of their own, for a code generator whose time grows with the
// square of a function's blocks. A region has one entry, and holds a loop either whole or not at all. So the lanes of a
// warp part and meet in it as they did before.
#include "common/device_symbols.h"
#include "compiler/ir/flow.h"
#include "compiler/passes/lowering.h"

#include <stdlib.h>

#define PIECE "cgpu_piece"

/// In blocks. A smaller region is not worth a call.
enum { LARGEST_REGION = 200, SMALLEST_REGION = 24 };

struct node {
    int dominator;
    int dominated;  ///< The blocks below it in the tree of dominators, and itself.
    int weight;     ///< The same, without those below a child that is large enough for a region.
    int loop_size;  ///< For a header.
    bool is_pinned; ///< Whether it must stay. A header must if its loop is large, or any block of that must.
    int root;       ///< The entry of its region, or NONE.
    int region_weight;
    struct list region; ///< For a root.
};

/// What takes stack for the whole function would lose it at a piece's return.
static bool must_stay(LLVMBasicBlockRef block) {
    FOR_EACH_IN_BLOCK(instruction, block) {
        if (LLVMIsAAllocaInst(instruction) || LLVMIsAReturnInst(instruction) ||
            ir_calls(instruction, BUILTIN_STACK_SAVE) || ir_calls(instruction, BUILTIN_STACK_RESTORE) ||
            ir_calls(instruction, BUILTIN_STACK_ALLOCATE))
            return true;
    }
    return false;
}

/// Where every loop has one entry, the edges that lead forward decide.
static void find_dominators(const struct flow *flow, struct node *nodes) {
    for (int node = 1; node < (int)flow->count; node++) {
        int common = NONE;
        const struct list *sources = &flow->nodes[node].predecessors;
        for (size_t i = 0; i < sources->count; i++) {
            int other = sources->items[i];
            if (other >= node) continue;
            while (common != NONE && common != other) {
                int *later = common > other ? &common : &other;
                *later = nodes[*later].dominator;
            }
            common = other;
        }
        nodes[node].dominator = common;
    }
}

static int loop_around(const struct flow *flow, int node) {
    return flow->nodes[node].loop == node ? flow->nodes[node].outer_loop : flow->nodes[node].loop;
}

static void weigh_nodes(const struct flow *flow, struct node *nodes) {
    nodes[0].is_pinned = true;
    for (int node = (int)flow->count; --node;) {
        struct node *own = &nodes[node];
        own->dominated++;
        own->weight++;
        own->loop_size++;
        own->is_pinned |= own->loop_size > LARGEST_REGION || must_stay(flow->nodes[node].block);
        nodes[own->dominator].dominated += own->dominated;
        if (own->dominated < SMALLEST_REGION) nodes[own->dominator].weight += own->dominated;
        int loop = loop_around(flow, node);
        if (loop == NONE) continue;
        nodes[loop].loop_size += own->loop_size;
        nodes[loop].is_pinned |= own->is_pinned;
    }
}

/// The region that all the edges which lead forward to the node come from, or NONE.
static int region_before(const struct flow *flow, const struct node *nodes, int node) {
    int root = nodes[nodes[node].dominator].root;
    const struct list *sources = &flow->nodes[node].predecessors;
    for (size_t i = 0; i < sources->count; i++)
        if (sources->items[i] < node && nodes[sources->items[i]].root != root) return NONE;
    return root;
}

/// A branch of the tree that fits in a region stays whole. The trunk above such branches is cut by weight.
static int choose_root(const struct flow *flow, const struct node *nodes, int node) {
    const struct node *own = &nodes[node];
    int loop = loop_around(flow, node);
    if (own->is_pinned) return NONE;
    if (loop != NONE && !nodes[loop].is_pinned) return nodes[loop].root;
    int root = region_before(flow, nodes, node);
    if (root == NONE) return node;
    if (own->dominated < SMALLEST_REGION || nodes[own->dominator].dominated <= LARGEST_REGION) return root;
    return own->dominated > LARGEST_REGION && nodes[root].region_weight < LARGEST_REGION ? root : node;
}

/// Adds a line for each region, as LLVM's pass reads them: "function entry;block;block".
static void list_regions(LLVMValueRef function, struct text *lines) {
    static unsigned named;
    struct flow flow = flow_of(function);
    struct node *nodes = allocate(flow.count, sizeof *nodes);
    find_dominators(&flow, nodes);
    weigh_nodes(&flow, nodes);
    for (int node = 0; node < (int)flow.count; node++) {
        int root = nodes[node].root = choose_root(&flow, nodes, node);
        if (root == NONE) continue;
        list_add(&nodes[root].region, node);
        if (nodes[node].dominated >= SMALLEST_REGION) nodes[root].region_weight += nodes[node].weight;
    }
    for (const struct node *root = nodes; root < nodes + flow.count; root++) {
        for (size_t i = 0; root->region.count >= SMALLEST_REGION && i < root->region.count; i++) {
            LLVMValueRef block = flow.blocks.items[root->region.items[i]];
            ir_rename(block, format_text(PIECE "%u", named++));
            if (i == 0) text_printf(lines, "%s ", ir_name(function));
            text_printf(lines, "%s%c", ir_name(block), i + 1 < root->region.count ? ';' : '\n');
        }
        free(root->region.items);
    }
    free(nodes);
    flow_free(&flow);
}

static bool is_product(LLVMValueRef call) {
    LLVMValueRef assembly = LLVMIsAInlineAsm(LLVMGetCalledValue(call));
    if (!assembly) return is_intrinsic(call, "amdgcn.mfma") || is_intrinsic(call, "amdgcn.wmma");
    size_t length;
    const char *text = LLVMGetInlineAsmAsmString(assembly, &length);
    return memmem(text, length, "mma.", strlen("mma."));
}

bool multiplies_tiles(LLVMValueRef function) {
    FOR_EACH_INSTRUCTION(instruction, function)
        if (LLVMIsACallInst(instruction) && is_product(instruction)) return true;
    return false;
}

bool is_outlined(LLVMValueRef function) { return strstr(ir_name(function), "." PIECE); }

/// Each case of a switch takes a block for its test.
static unsigned count_blocks(LLVMValueRef function) {
    unsigned count = 0;
    FOR_EACH_BLOCK(block, function) {
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(block);
        count += LLVMIsASwitchInst(jump) ? LLVMGetNumSuccessors(jump) : 1;
    }
    return count;
}

void outline_regions(LLVMModuleRef module, const char *folder, unsigned max_blocks) {
    for (int round = 0; round < OUTLINING_ROUNDS; round++) {
        struct text lines = {0};
        FOR_EACH_FUNCTION(function, module) {
            if (is_outlined(function) || count_blocks(function) <= max_blocks || multiplies_tiles(function)) continue;
            // A wide switch would be one region's entry, with an exit for nearly every case.
            ir_run_function_passes(function, "lower-switch,unreachableblockelim");
            list_regions(function, &lines);
        }
        if (lines.failed) fatal("out of memory");
        if (!lines.length) break;
        const char *path = format_text("%s/regions.txt", folder);
        write_file(path, lines.data, lines.length);
        text_free(&lines);
        ir_set_llvm_option(format_text("-extract-blocks-file=%s", path));
        ir_run_passes(module, "extract-blocks", NULL, false);
    }
    FOR_EACH_FUNCTION(function, module)
        if (is_outlined(function)) ir_remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
}
