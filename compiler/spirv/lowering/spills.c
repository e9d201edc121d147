// Keeps in a function's frame the values that outlive its calls. Slots would carry them all around the dispatch loop,
// where a driver's work grows with their number times that of the calls.
//
//     a = load(p); use(a);                   a = load(p); frame[0] = a; use(a);
//     call();                     ->         call();
//     while (...) use(a);                    b = frame[0]; while (...) use(b);
#include "compiler/ir/call_graph.h"
#include "compiler/ir/dispatch_loop.h"
#include "compiler/ir/flow.h"
#include "compiler/ir/words.h"
#include "compiler/spirv/lowering/stages.h"

#include <stdlib.h>

/// What is known of a node. A call is the first instruction of its block, so a value is lost only where a block starts.
struct stretch {
    bool has_call, loop_has_call;
    /// The last value that was live here, and the last that had to be in a register by the end.
    LLVMValueRef live, wanted;
    LLVMValueRef holder; ///< The register that has `live`, or NULL.
    struct list places;  ///< Those of the frame that are taken here.
};

struct spiller {
    LLVMValueRef function;
    struct flow flow;
    struct stretch *stretches;
    struct value_set places; ///< Allocas.
};

struct use {
    LLVMValueRef user;
    unsigned operand;
    int node;
};

static void find_calls(struct spiller *spiller, const struct value_set *calls) {
    for (size_t i = 0; i < calls->count; i++) {
        int node = flow_node_of(&spiller->flow, calls->items[i]);
        spiller->stretches[node].has_call = true;
        for (int loop = spiller->flow.nodes[node].loop; loop != NONE; loop = spiller->flow.nodes[loop].outer_loop)
            spiller->stretches[loop].loop_has_call = true;
    }
}

/// A phi's operand is needed at the end of the block that it comes from, and so is a call's.
static int node_of_use(const struct spiller *spiller, LLVMValueRef user, unsigned operand) {
    if (LLVMIsAPHINode(user)) return flow_index(&spiller->flow, LLVMGetIncomingBlock(user, operand));
    int node = flow_node_of(&spiller->flow, user);
    bool is_call = spiller->stretches[node].has_call && !LLVMGetPreviousInstruction(user);
    return is_call ? spiller->flow.nodes[node].predecessors.items[0] : node;
}

static size_t find_uses(const struct spiller *spiller, LLVMValueRef value, struct use **uses) {
    size_t count = 0;
    FOR_EACH_USE(use, value) {
        unsigned operand = ir_operand_index(use);
        APPEND(*uses, count) = (struct use){LLVMGetUser(use), operand, node_of_use(spiller, LLVMGetUser(use), operand)};
    }
    return count;
}

static int compare_nodes(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

/// Returns the nodes from the value's own to its uses, in order.
static struct list find_live_nodes(struct spiller *spiller, LLVMValueRef value, int home, const struct use *uses,
                                   size_t use_count) {
    struct list live = {0}, pending = {0};
    list_add(&pending, home);
    for (size_t i = 0; i < use_count; i++) list_add(&pending, uses[i].node);
    while (pending.count) {
        int node = pending.items[--pending.count];
        if (spiller->stretches[node].live == value) continue;
        spiller->stretches[node].live = value;
        list_add(&live, node);
        const struct list *sources = &spiller->flow.nodes[node].predecessors;
        for (size_t i = 0; node != home && i < sources->count; i++) list_add(&pending, sources->items[i]);
    }
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): the list has the value's own node.
    qsort(live.items, live.count, sizeof *live.items, compare_nodes);
    free(pending.items);
    return live;
}

/// A loop that makes no call has its values loaded before it.
static void want_in_register(struct spiller *spiller, LLVMValueRef value, int home, int node) {
    const struct flow_node *nodes = spiller->flow.nodes;
    spiller->stretches[node].wanted = value;
    for (int loop = nodes[node].loop; loop > home && !spiller->stretches[loop].loop_has_call;
         loop = nodes[loop].outer_loop)
        for (size_t i = 0; i < nodes[loop].predecessors.count; i++)
            if (nodes[loop].predecessors.items[i] < loop)
                spiller->stretches[nodes[loop].predecessors.items[i]].wanted = value;
}

/// The register that has the value on every way into the node, or NULL.
static LLVMValueRef holder_at_start(const struct spiller *spiller, int node) {
    if (spiller->stretches[node].has_call || spiller->stretches[node].loop_has_call) return NULL;
    const struct list *sources = &spiller->flow.nodes[node].predecessors;
    LLVMValueRef holder = spiller->stretches[sources->items[0]].holder;
    for (size_t i = 1; i < sources->count && sources->items[i] < node; i++)
        if (spiller->stretches[sources->items[i]].holder != holder) return NULL;
    return holder;
}

/// Whole words, since a store of less may have to read the rest.
static LLVMTypeRef stored_type(LLVMTypeRef type) {
    return is_aggregate(type) || words_in(type) > 2 ? type : ir_integer_type(WORD_BITS * words_in(type));
}

static LLVMValueRef take_place(struct spiller *spiller, LLVMTypeRef type, const struct list *live) {
    bool *is_taken = allocate(spiller->places.count + 1, sizeof *is_taken);
    for (size_t i = 0; i < live->count; i++) {
        const struct list *places = &spiller->stretches[live->items[i]].places;
        for (size_t j = 0; j < places->count; j++) is_taken[places->items[j]] = true;
    }
    size_t place = 0;
    while (place < spiller->places.count &&
           (is_taken[place] || LLVMGetAllocatedType(spiller->places.items[place]) != type))
        place++;
    if (place == spiller->places.count) value_set_add(&spiller->places, add_variable(spiller->function, type));
    for (size_t i = 0; i < live->count; i++) list_add(&spiller->stretches[live->items[i]].places, (int)place);
    free(is_taken);
    return spiller->places.items[place];
}

static LLVMValueRef store_in_frame(struct spiller *spiller, LLVMValueRef value, const struct list *live) {
    LLVMTypeRef type = stored_type(LLVMTypeOf(value));
    LLVMValueRef place = take_place(spiller, type, live);
    insert_after(value);
    write_variable(place, type == LLVMTypeOf(value) ? value : build_resize(build_bits(value), bits_in(type)));
    return place;
}

static LLVMValueRef load_from_frame(const struct spiller *spiller, int node, LLVMValueRef place, LLVMTypeRef type) {
    LLVMValueRef first = first_after_phis(spiller->flow.nodes[node].block);
    insert_before(spiller->stretches[node].has_call ? LLVMGetNextInstruction(first) : first);
    LLVMValueRef stored = read_variable(place);
    return LLVMTypeOf(stored) == type ? stored : build_from_bits(stored, type);
}

static void spill(struct spiller *spiller, LLVMValueRef value) {
    int home = LLVMIsAArgument(value) ? 0 : flow_node_of(&spiller->flow, value);
    struct use *uses = NULL;
    size_t use_count = find_uses(spiller, value, &uses);
    struct list live = find_live_nodes(spiller, value, home, uses, use_count);
    for (size_t i = 0; i < use_count; i++) want_in_register(spiller, value, home, uses[i].node);
    LLVMValueRef place = NULL;
    for (size_t i = 0; i < live.count; i++) {
        int node = live.items[i];
        struct stretch *stretch = &spiller->stretches[node];
        stretch->holder = node == home ? value : holder_at_start(spiller, node);
        if (stretch->holder || stretch->wanted != value) continue;
        if (!place) place = store_in_frame(spiller, value, &live);
        stretch->holder = load_from_frame(spiller, node, place, LLVMTypeOf(value));
    }
    for (size_t i = 0; i < use_count; i++)
        LLVMSetOperand(uses[i].user, uses[i].operand, spiller->stretches[uses[i].node].holder);
    free(live.items);
}

static void spill_in_function(const struct unit *unit, LLVMValueRef function, struct value_set *calls) {
    struct value_set variables = {0}, values = {0};
    // With these phis, what a loop computes for later is stored once, as the loop ends.
    ir_run_function_passes(function, "lcssa");
    if (!unit->is_interpreted) add_yields(function, calls);
    gather_allocas(function);
    FOR_EACH_INSTRUCTION(instruction, function)
        if (LLVMIsAAllocaInst(instruction)) value_set_add(&variables, instruction);
    recompute_cheap_values(function, calls, &variables);
    for (size_t i = 0; i < calls->count; i++) start_block_at(calls->items[i]);

    struct spiller spiller = {.function = function, .flow = flow_of(function)};
    spiller.stretches = allocate(spiller.flow.count, sizeof *spiller.stretches);
    find_calls(&spiller, calls);
    for (unsigned i = 0; i < LLVMCountParams(function); i++) value_set_add(&values, LLVMGetParam(function, i));
    FOR_EACH_INSTRUCTION(instruction, function)
        if (!LLVMIsAAllocaInst(instruction) && LLVMGetFirstUse(instruction)) value_set_add(&values, instruction);
    for (size_t i = 0; i < values.count; i++) spill(&spiller, values.items[i]);

    for (size_t i = 0; i < spiller.flow.count; i++) free(spiller.stretches[i].places.items);
    free(spiller.stretches);
    flow_free(&spiller.flow);
    value_set_free(&spiller.places);
    value_set_free(&variables);
    value_set_free(&values);
}

void spill_across_calls(struct unit *unit) {
    if (!unit->spills_across_calls) return;
    struct call_graph graph = call_graph_of(unit->function);
    for (size_t i = 0; i < graph.functions.count; i++) {
        struct call_node *node = &graph.nodes[i];
        // The optimizer must not carry a stored value past a call that it knows to write nothing.
        ir_remove_attribute(node->function, LLVMAttributeFunctionIndex, "memory");
        for (size_t j = 0; j < node->calls.count; j++)
            LLVMRemoveCallSiteEnumAttribute(node->calls.items[j], LLVMAttributeFunctionIndex,
                                            ir_attribute_kind("memory"));
        if (node->calls.count) spill_in_function(unit, node->function, &node->calls);
    }
    call_graph_free(&graph);
}
