// Gives every loop one entry. LLVM's fix-irreducible mends one cycle at a time, behind a chain of tests with a phi for
// each entry, so a state machine of gotos grows with the cube of its states. Such a tangle gets one dispatcher instead:
//
//     a: ...; goto c;                   dispatch: switch (state) {
//     b: ...; goto a;          ->       case A: ...; state = C; goto dispatch;
//     c: ...; if (p) goto b;            case B: ...; state = A; goto dispatch;
#include "compiler/ir/builder.h"
#include "compiler/ir/flow.h"

#include <stdlib.h>

/// Up to these, LLVM's pass is quick, and sends fewer edges through its tests.
enum { FEW_ENTRIES = 8, FEW_BLOCKS = 2000 };

/// A tangle is a cycle with several entries, together with each such cycle that is directly inside it or them.
struct tangles {
    const struct flow *flow;
    struct list *entries; ///< For each tangle, its cycles' headers and their other entries.
    size_t count;
    struct member {
        int header; ///< Of the innermost cycle found so far, plus one.
        int tangle; ///< That cycle's, plus one; or zero if it has one entry.
        bool is_tangled, is_entry;
    } *members;
};

/// The nodes that reach the header through later ones alone. `side_entries` gets those that an earlier node leads to.
static struct list find_cycle(struct tangles *tangles, int header, struct list *side_entries) {
    struct list cycle = {0};
    list_add(&cycle, header);
    for (size_t i = 0; i < cycle.count; i++) {
        const struct list *sources = &tangles->flow->nodes[cycle.items[i]].predecessors;
        for (size_t j = 0; j < sources->count; j++) {
            int source = sources->items[j];
            if (source < header && i > 0) list_add(side_entries, cycle.items[i]);
            if (source <= header || tangles->members[source].header == header + 1) continue;
            tangles->members[source].header = header + 1;
            list_add(&cycle, source);
        }
    }
    return cycle;
}

static void add_cycle(struct tangles *tangles, int header) {
    struct list entries = {0}, cycle = find_cycle(tangles, header, &entries);
    int tangle = entries.count ? tangles->members[header].tangle : 0;
    if (entries.count && !tangle) {
        APPEND(tangles->entries, tangles->count) = (struct list){0};
        tangle = (int)tangles->count;
    }
    for (size_t i = 0; i < cycle.count; i++) {
        tangles->members[cycle.items[i]].tangle = tangle;
        tangles->members[cycle.items[i]].is_tangled |= tangle != 0;
    }
    if (entries.count) list_add(&entries, header);
    for (size_t i = 0; i < entries.count; i++) {
        struct member *entry = &tangles->members[entries.items[i]];
        if (!entry->is_entry) list_add(&tangles->entries[tangle - 1], entries.items[i]);
        entry->is_entry = true;
    }
    free(entries.items);
    free(cycle.items);
}

/// In reverse postorder, a cycle's header comes before those of the cycles inside it.
static struct tangles find_tangles(const struct flow *flow) {
    struct tangles tangles = {.flow = flow, .members = allocate(flow->count, sizeof *tangles.members)};
    for (int node = 0; node < (int)flow->count; node++) add_cycle(&tangles, node);
    return tangles;
}

static bool is_used_elsewhere(const struct flow *flow, LLVMValueRef value, int home) {
    struct list users = flow_using_nodes(flow, value);
    bool is_used = false;
    for (size_t i = 0; i < users.count; i++) is_used |= users.items[i] != home;
    free(users.items);
    return is_used;
}

/// No block of a tangle may count on another having run, once the dispatcher can lead to it.
static void demote_values(const struct tangles *tangles, LLVMValueRef function) {
    struct value_set values = {0};
    for (int node = 0; node < (int)tangles->flow->count; node++) {
        if (!tangles->members[node].is_tangled) continue;
        FOR_EACH_IN_BLOCK(value, tangles->flow->nodes[node].block) {
            if (is_used_elsewhere(tangles->flow, value, node)) value_set_add(&values, value);
        }
    }
    for (size_t i = 0; i < values.count; i++) move_to_variable(function, values.items[i]);
    value_set_free(&values);
}

/// The entries' phis share the dispatcher's, since one for each would have a value for every other entry's edges too.
struct dispatcher {
    LLVMValueRef state, choice;
    struct slot {
        LLVMValueRef phi;
        LLVMValueRef holder; ///< The phi of the entry in hand that it stands for, or NULL.
    } *slots;
    size_t slot_count;
    bool is_direct;
};

static void assign_slots(struct dispatcher *dispatcher, LLVMBasicBlockRef entry) {
    for (size_t i = 0; i < dispatcher->slot_count; i++) dispatcher->slots[i].holder = NULL;
    FOR_EACH_PHI(phi, entry) {
        size_t i = 0;
        while (i < dispatcher->slot_count &&
               (dispatcher->slots[i].holder || LLVMTypeOf(dispatcher->slots[i].phi) != LLVMTypeOf(phi)))
            i++;
        if (i == dispatcher->slot_count)
            APPEND(dispatcher->slots, dispatcher->slot_count).phi =
                build_phi_before(dispatcher->state, LLVMTypeOf(phi));
        dispatcher->slots[i].holder = phi;
    }
}

/// Returns the block that the edges now come from, or NULL if there are none. A source may lead to several entries, and
/// the dispatcher's phis must tell those apart, so by default they take a detour.
static LLVMBasicBlockRef redirect_edges(LLVMBasicBlockRef source, LLVMBasicBlockRef entry, LLVMBasicBlockRef dispatch,
                                        bool is_direct) {
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(source);
    LLVMBasicBlockRef from = NULL;
    for (unsigned i = 0, count = LLVMGetNumSuccessors(jump); i < count; i++) {
        if (LLVMGetSuccessor(jump, i) != entry) continue;
        if (!from) from = is_direct ? source : ir_add_block(LLVMGetBasicBlockParent(source));
        LLVMSetSuccessor(jump, i, is_direct ? dispatch : from);
    }
    if (!from || is_direct) return from;
    insert_at_end(from);
    LLVMBuildBr(builder(), dispatch);
    return from;
}

static void reroute_edges(const struct dispatcher *dispatcher, LLVMBasicBlockRef source, LLVMBasicBlockRef entry,
                          LLVMValueRef state) {
    LLVMBasicBlockRef from =
        redirect_edges(source, entry, LLVMGetInstructionParent(dispatcher->state), dispatcher->is_direct);
    if (!from) return;
    add_incoming(dispatcher->state, state, from);
    for (const struct slot *slot = dispatcher->slots; slot < dispatcher->slots + dispatcher->slot_count; slot++)
        add_incoming(slot->phi,
                     slot->holder ? incoming_from(slot->holder, source) : LLVMGetUndef(LLVMTypeOf(slot->phi)), from);
}

void add_dispatcher(const struct flow *flow, const struct list *entries, bool is_direct) {
    LLVMBasicBlockRef first = flow->nodes[entries->items[0]].block;
    insert_at_end(ir_add_block(LLVMGetBasicBlockParent(first)));
    struct dispatcher dispatcher = {.state = LLVMBuildPhi(builder(), word_type(), ""), .is_direct = is_direct};
    // States count from one, since LLVM would try each test of the phi itself against each of its edges.
    dispatcher.choice =
        LLVMBuildSwitch(builder(), build_with(LLVMSub, dispatcher.state, 1), first, (unsigned)entries->count);
    // Every slot must exist before the first edge gives each a value.
    for (size_t i = 0; i < entries->count; i++) assign_slots(&dispatcher, flow->nodes[entries->items[i]].block);
    for (uint32_t i = 0; i < entries->count; i++) {
        const struct flow_node *entry = &flow->nodes[entries->items[i]];
        assign_slots(&dispatcher, entry->block);
        for (size_t j = 0; j < entry->predecessors.count; j++)
            reroute_edges(&dispatcher, flow->nodes[entry->predecessors.items[j]].block, entry->block, ir_i32(i + 1));
        if (i > 0) LLVMAddCase(dispatcher.choice, ir_i32(i), entry->block);
        for (size_t j = 0; j < dispatcher.slot_count; j++)
            if (dispatcher.slots[j].holder) ir_replace(dispatcher.slots[j].holder, dispatcher.slots[j].phi);
    }
    free(dispatcher.slots);
}

static void untangle(LLVMValueRef function, const struct flow *flow) {
    struct tangles tangles = find_tangles(flow);
    bool is_simple = flow->count <= FEW_BLOCKS;
    for (size_t i = 0; i < tangles.count; i++) is_simple &= tangles.entries[i].count <= FEW_ENTRIES;
    if (is_simple) {
        // fix-irreducible reroutes edges without repairing the values that crossed them, so those go through memory.
        ir_run_function_passes(function, "lower-switch,reg2mem,fix-irreducible,mem2reg");
    } else {
        demote_values(&tangles, function);
        for (size_t i = 0; i < tangles.count; i++) add_dispatcher(flow, &tangles.entries[i], false);
        ir_run_function_passes(function, "unreachableblockelim,mem2reg,lower-switch");
    }
    lists_free(tangles.entries, tangles.count);
    free(tangles.members);
}

void make_function_reducible(LLVMValueRef function) {
    struct flow flow = flow_of(function);
    if (!flow.is_reducible) {
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
        untangle(function, &flow);
    }
    flow_free(&flow);
}

void make_reducible(LLVMModuleRef module) {
    FOR_EACH_FUNCTION(function, module)
        if (!LLVMIsDeclaration(function)) make_function_reducible(function);
}
