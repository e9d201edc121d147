#include "compiler/spirv/emission/structure.h"

#include <stdlib.h>

/// Beyond this depth an `if` holds one block, and the rest follow it. Drivers fail on deep nesting, some silently.
enum { MAX_DEPTH = 24 };
/// In blocks. NVK keeps the results of every `if` around a `break` alive through the whole loop, so in a larger one
/// a thread deep within `if`s skips the rest of the turn, and breaks at its end.
enum { MAX_SMALL_LOOP = 100 };

struct progress {
    int edges_left; ///< Of those that lead forward to the node.
    int first_edge; ///< The position of the first.
};

struct planner {
    struct structure result;
    const struct flow_node *nodes;
    struct progress *progress;
};

/// An arm of an `if`, the body of a loop, or the whole function.
struct scope {
    int start, loop, depth;
    int loop_depth;      ///< That of the loop's body.
    struct list pending; ///< The nodes that the threads which get this far are bound for.
    struct list blocks;  ///< Those placed directly in it.
    struct list *exits;  ///< Where the loop's breaks are bound for.
};

static int add(struct planner *planner, enum statement_kind kind, int node, int target) {
    APPEND(planner->result.statements, planner->result.count) =
        (struct statement){.kind = kind, .node = node, .target = target};
    return (int)planner->result.count - 1;
}

static void mark_tested(struct planner *planner, const struct list *nodes) {
    for (size_t i = 0; i < nodes->count; i++) planner->result.placements[nodes->items[i]].is_tested = true;
}

static struct scope open_scope(const struct planner *planner, const struct scope *outer) {
    return (struct scope){.start = (int)planner->result.count,
                          .loop = outer->loop,
                          .depth = outer->depth + 1,
                          .loop_depth = outer->loop_depth,
                          .exits = outer->exits};
}

/// Hands on to `outer` the nodes that are still pending, unless it is NULL.
static void close_scope(struct planner *planner, struct scope *scope, struct scope *outer) {
    for (size_t i = 0; i < scope->blocks.count; i++)
        planner->result.placements[scope->blocks.items[i]].scope_end = (int)planner->result.count;
    for (size_t i = 0; outer && i < scope->pending.count; i++) list_include(&outer->pending, scope->pending.items[i]);
    free(scope->pending.items);
    free(scope->blocks.items);
}

static bool leaves_loop(const struct planner *planner, const struct scope *scope, int target) {
    return !flow_in_loop(&planner->result.flow, target, scope->loop);
}

/// Whether an `if` in this scope may break from the loop.
static bool may_break(const struct planner *planner, const struct scope *scope) {
    return scope->loop == NONE || scope->depth == scope->loop_depth ||
           planner->result.placements[scope->loop].loop_size <= MAX_SMALL_LOOP;
}

static void take_edge(struct planner *planner, struct scope *scope, int node, int target, bool breaks) {
    int position = add(planner, TAKE_EDGE, node, target);
    if (target > node) {
        planner->progress[target].edges_left--;
        if (!planner->progress[target].first_edge) planner->progress[target].first_edge = position;
    }
    list_include(breaks ? scope->exits : &scope->pending, target);
    if (breaks) add(planner, BREAK, NONE, NONE);
}

static void place_block(struct planner *planner, struct scope *scope, int node);
static void place_ready(struct planner *planner, struct scope *scope);

/// Whether the node has no other edge into it, and placing it nests nothing.
static bool is_leaf(const struct planner *planner, int node) {
    return planner->nodes[node].predecessors.count == 1 && planner->nodes[node].successors.count == 1;
}

static void place_arm(struct planner *planner, struct scope *scope, int node, int target) {
    struct scope arm = open_scope(planner, scope);
    bool leaves = leaves_loop(planner, scope, target);
    take_edge(planner, &arm, node, target, leaves && may_break(planner, scope));
    while (!leaves && arm.pending.count && is_leaf(planner, arm.pending.items[0]))
        place_block(planner, &arm, arm.pending.items[--arm.pending.count]);
    if (arm.depth < MAX_DEPTH) place_ready(planner, &arm);
    close_scope(planner, &arm, scope);
}

static void place_block(struct planner *planner, struct scope *scope, int node) {
    planner->result.placements[node].position = add(planner, RUN_BLOCK, node, NONE);
    list_add(&scope->blocks, node);
    const struct list *successors = &planner->nodes[node].successors;
    if (successors->count == 1) take_edge(planner, scope, node, successors->items[0], false);
    if (successors->count < 2) return;

    int first = leaves_loop(planner, scope, successors->items[1]), test = add(planner, IF_BRANCH, node, first);
    place_arm(planner, scope, node, successors->items[first]);
    bool breaks = leaves_loop(planner, scope, successors->items[first]) && may_break(planner, scope);
    if (!breaks) {
        planner->result.statements[test].has_else = true;
        add(planner, ELSE, NONE, NONE);
        place_arm(planner, scope, node, successors->items[!first]);
    }
    add(planner, END_IF, NONE, NONE);
    if (breaks) take_edge(planner, scope, node, successors->items[!first], false);
}

/// Ends the turn of the threads that are bound for one of `targets` outside the scope's loop.
static void break_if_outside(struct planner *planner, struct scope *scope, const struct list *targets) {
    bool has_outside = false;
    for (size_t i = 0; i < targets->count; i++) {
        if (!leaves_loop(planner, scope, targets->items[i])) continue;
        list_include(scope->exits, targets->items[i]);
        has_outside = true;
    }
    if (!has_outside) return;
    mark_tested(planner, targets);
    add(planner, IF_OUTSIDE, scope->loop, NONE);
    add(planner, BREAK, NONE, NONE);
    add(planner, END_IF, NONE, NONE);
}

static void place_loop(struct planner *planner, struct scope *scope, int header) {
    add(planner, LOOP, header, NONE);
    struct list exits = {0};
    struct scope body = open_scope(planner, scope);
    body.loop = header;
    body.loop_depth = body.depth;
    body.exits = &exits;
    place_block(planner, &body, header);
    place_ready(planner, &body);
    break_if_outside(planner, &body, &body.pending);
    close_scope(planner, &body, NULL);
    add(planner, END_LOOP, header, NONE);

    bool breaks = may_break(planner, scope);
    for (size_t i = 0; i < exits.count; i++)
        if (!breaks || !leaves_loop(planner, scope, exits.items[i])) list_include(&scope->pending, exits.items[i]);
    if (breaks) break_if_outside(planner, scope, &exits);
    free(exits.items);
}

static void place_node(struct planner *planner, struct scope *scope, int node) {
    (planner->nodes[node].loop == node ? place_loop : place_block)(planner, scope, node);
}

/// Removes and returns the first pending node that all edges to which are in the scope, or NONE.
static int take_ready(const struct planner *planner, struct scope *scope) {
    int *best = NULL;
    for (size_t i = 0; i < scope->pending.count; i++) {
        int *node = &scope->pending.items[i];
        const struct progress *progress = &planner->progress[*node];
        if (*node != scope->loop && !progress->edges_left && progress->first_edge >= scope->start &&
            !leaves_loop(planner, scope, *node) && (!best || *node < *best))
            best = node;
    }
    if (!best) return NONE;
    int node = *best;
    *best = scope->pending.items[--scope->pending.count];
    return node;
}

static void place_ready(struct planner *planner, struct scope *scope) {
    for (int node; (node = take_ready(planner, scope)) != NONE;) {
        if (!scope->pending.count) {
            place_node(planner, scope, node);
            continue;
        }
        mark_tested(planner, &scope->pending);
        planner->result.placements[node].is_tested = true;
        add(planner, IF_NEXT, node, NONE);
        struct scope arm = open_scope(planner, scope);
        place_node(planner, &arm, node);
        // A run of blocks with no choice in it costs no depth.
        while (arm.pending.count == 1 && (node = take_ready(planner, &arm)) != NONE) place_node(planner, &arm, node);
        if (arm.depth < MAX_DEPTH) place_ready(planner, &arm);
        close_scope(planner, &arm, scope);
        add(planner, END_IF, NONE, NONE);
    }
}

static void assign_labels(struct structure *structure) {
    const struct flow_node *nodes = structure->flow.nodes;
    struct placement *placements = structure->placements;
    int count = (int)structure->flow.count, *next_labels = allocate((size_t)count, sizeof *next_labels),
        next_outermost = 0;
    for (int node = 0; node < count; node++)
        for (int loop = nodes[node].loop; loop != NONE; loop = nodes[loop].outer_loop) placements[loop].loop_size++;
    for (int node = 0; node < count; node++) {
        bool is_header = nodes[node].loop == node;
        int around = is_header ? nodes[node].outer_loop : nodes[node].loop;
        int *next = around == NONE ? &next_outermost : &next_labels[around];
        placements[node].label = *next;
        next_labels[node] = *next + 1;
        *next += is_header ? placements[node].loop_size : 1;
    }
    free(next_labels);
}

struct structure structure_of(LLVMValueRef function) {
    struct planner planner = {.result.flow = flow_of(function)};
    size_t count = planner.result.flow.count;
    if (!planner.result.flow.is_reducible) fatal("internal error: a loop still has several entries");
    planner.nodes = planner.result.flow.nodes;
    planner.result.placements = allocate(count, sizeof *planner.result.placements);
    planner.progress = allocate(count, sizeof *planner.progress);
    for (size_t node = 0; node < count; node++)
        for (size_t i = 0; i < planner.nodes[node].predecessors.count; i++)
            planner.progress[node].edges_left += planner.nodes[node].predecessors.items[i] < (int)node;
    assign_labels(&planner.result);

    struct list no_exits = {0};
    struct scope whole = {.loop = NONE, .exits = &no_exits};
    place_block(&planner, &whole, 0);
    place_ready(&planner, &whole);
    close_scope(&planner, &whole, NULL);
    free(no_exits.items);
    free(planner.progress);
    return planner.result;
}

void structure_free(struct structure *structure) {
    flow_free(&structure->flow);
    free(structure->placements);
    free(structure->statements);
}
