// Loops, postdominators and structuring, on random graphs and against their definitions.
#include "compiler/passes/lowering.h"
#include "compiler/spirv/emission/structure.h"
#include "test/compiler/stages/stages.h"

#include <stdlib.h>

enum { BLOCKS = 10, MANY_BLOCKS = 150, SEEDS = 100 };

/// The last block returns. Each other one leads to a later block, and most also to any block but the first.
static LLVMValueRef random_function(unsigned seed, long count) {
    struct text text = {0};
    srandom(seed + 1);
    text_printf(&text, "declare i1 @choose()\ndefine void @f() {\n");
    for (long i = 0; i < count - 1; i++) {
        long later = i + 1 + random() % (count - 1 - i < 3 ? count - 1 - i : 3), any = 1 + random() % (count - 1);
        text_printf(&text, "b%ld: %%c%ld = call i1 @choose()\n", i, i);
        if (later == any)
            text_printf(&text, "br label %%b%ld\n", later);
        else
            text_printf(&text, "br i1 %%c%ld, label %%b%ld, label %%b%ld\n", i, later, any);
    }
    text_printf(&text, "b%ld: ret void }", count - 1);
    return parse_function(text.data);
}

static bool search(const struct flow *flow, int from, int to, bool *closed) {
    if (closed[from]) return false;
    if (from == to) return true;
    closed[from] = true;
    const struct list *successors = &flow->nodes[from].successors;
    for (size_t i = 0; i < successors->count; i++)
        if (search(flow, successors->items[i], to, closed)) return true;
    return false;
}

static bool reaches_without(const struct flow *flow, int from, int to, int avoided) {
    bool *closed = allocate(flow->count, sizeof *closed);
    closed[avoided] = true;
    bool found = search(flow, from, to, closed);
    free(closed);
    return found;
}

static bool returns(const struct flow *flow, int node) { return !flow->nodes[node].successors.count; }

START_TEST(a_postdominator_is_the_nearest_block_on_every_way_out) {
    struct flow flow = flow_of(random_function(_i, BLOCKS));
    const int *found = find_postdominators(&flow);
    int last = 0;
    while (!returns(&flow, last)) last++;
    ck_assert_int_eq(found[last], NONE);
    for (int node = 0; node < (int)flow.count; node++) {
        if (node == last) continue;
        ck_assert(found[node] != node && !reaches_without(&flow, node, last, found[node]));
        for (int other = 0; other < (int)flow.count; other++)
            if (other != node && !reaches_without(&flow, node, last, other))
                ck_assert(!reaches_without(&flow, found[node], last, other));
    }
}

/// Each edge that leads back must lead to a block that is on every way to it.
static bool is_reducible(const struct flow *flow) {
    for (int node = 0; node < (int)flow->count; node++) {
        const struct list *successors = &flow->nodes[node].successors;
        for (size_t i = 0; i < successors->count; i++)
            if (successors->items[i] <= node && reaches_without(flow, 0, node, successors->items[i])) return false;
    }
    return true;
}

START_TEST(a_second_entry_to_a_loop_is_found_and_removed) {
    LLVMValueRef function = random_function(_i, BLOCKS);
    struct flow before = flow_of(function);
    ck_assert_int_eq(before.is_reducible, is_reducible(&before));
    make_reducible(LLVMGetGlobalParent(function));
    struct flow after = flow_of(function);
    ck_assert(after.is_reducible && is_reducible(&after));
}

/// One thread that runs the statements, with a random choice at each branch.
struct walk {
    const struct structure *structure;
    int choices[20 * MANY_BLOCKS];
    int expected; ///< The block that the graph leads to next, or NONE after the return.
    int label;
};

/// The statement that ends the arm or the loop which `position` is in.
static size_t end_of_scope(const struct structure *structure, size_t position, bool of_loop) {
    for (int depth = 0;;) {
        enum statement_kind kind = structure->statements[++position].kind;
        bool opens = of_loop ? kind == LOOP : kind == IF_BRANCH || kind == IF_NEXT || kind == IF_OUTSIDE;
        bool closes = kind == (of_loop ? END_LOOP : END_IF);
        if (!depth && (closes || (!of_loop && kind == ELSE))) return position;
        depth += opens - closes;
    }
}

static size_t start_of_loop(const struct structure *structure, size_t end) {
    size_t start = 0;
    while (structure->statements[start].kind != LOOP || end_of_scope(structure, start, true) != end) start++;
    return start;
}

static void run_block(struct walk *walk, int node) {
    ck_assert_int_eq(node, walk->expected);
    const struct list *successors = &walk->structure->flow.nodes[node].successors;
    walk->choices[node] = successors->count ? (int)(random() % successors->count) : 0;
    walk->expected = successors->count ? successors->items[walk->choices[node]] : NONE;
}

/// Returns the position that the next statement follows.
static size_t step(struct walk *walk, size_t position) {
    const struct structure *structure = walk->structure;
    const struct statement *statement = &structure->statements[position];
    const struct placement *placements = structure->placements;
    bool skips = false;
    switch (statement->kind) {
    case RUN_BLOCK: run_block(walk, statement->node); break;
    case TAKE_EDGE:
        ck_assert_int_eq(statement->target, walk->expected);
        if (placements[statement->target].is_tested) walk->label = placements[statement->target].label;
        break;
    case IF_BRANCH: skips = walk->choices[statement->node] != statement->target; break;
    case IF_NEXT: skips = walk->label != placements[statement->node].label; break;
    case IF_OUTSIDE:
        skips = (unsigned)(walk->label - placements[statement->node].label) <
                (unsigned)placements[statement->node].loop_size;
        break;
    case ELSE: skips = true; break;
    case END_LOOP: return start_of_loop(structure, position);
    case BREAK: return end_of_scope(structure, position, true);
    case END_IF:
    case LOOP: break;
    }
    return skips ? end_of_scope(structure, position, false) : position;
}

static void walk_statements(LLVMValueRef function) {
    enum { WALKS = 20 };
    make_reducible(LLVMGetGlobalParent(function));
    struct structure structure = structure_of(function);
    for (int i = 0; i < WALKS; i++) {
        struct walk walk = {.structure = &structure, .label = NONE};
        for (size_t position = 0; position < structure.count; position++) position = step(&walk, position);
        ck_assert_int_eq(walk.expected, NONE);
    }
}

START_TEST(the_statements_run_the_blocks_that_the_graph_would) { walk_statements(random_function(_i, BLOCKS)); }

/// A loop of many blocks, which lead forward. Some leave it, for one of several places, and some have small loops.
static LLVMValueRef random_large_loop(unsigned seed) {
    enum { EXITS = 3 };
    struct text text = {0};
    srandom(seed + 1);
    text_printf(&text, "declare i1 @choose()\ndefine void @f() { br label %%b0\n");
    for (long i = 0; i < MANY_BLOCKS; i++) {
        long kind = random() % 12, other = kind < 2 ? i - kind : i + 2 + random() % 9;
        if (kind == 2) other = MANY_BLOCKS + random() % EXITS;
        if (kind != 2 && (other < 0 || other >= MANY_BLOCKS)) other = 0;
        text_printf(&text, "b%ld: %%c%ld = call i1 @choose() br i1 %%c%ld, label %%b%ld, label %%b%ld\n", i, i, i,
                    i + 1, other);
    }
    for (int i = MANY_BLOCKS; i < MANY_BLOCKS + EXITS; i++) text_printf(&text, "b%d: br label %%b%d\n", i, i + 1);
    text_printf(&text, "b%d: ret void }", MANY_BLOCKS + EXITS);
    return parse_function(text.data);
}

START_TEST(a_large_loop_breaks_only_from_its_outermost_ifs) {
    LLVMValueRef function = random_large_loop(_i);
    walk_statements(function);
    struct structure structure = structure_of(function);
    size_t start = 0, breaks = 0;
    while (structure.statements[start].kind != LOOP) start++;
    ck_assert_int_gt(structure.placements[structure.statements[start].node].loop_size, 100);
    int depth = 0;
    for (size_t at = start + 1; structure.statements[at].kind != END_LOOP; at++) {
        enum statement_kind kind = structure.statements[at].kind;
        if (kind == LOOP) at = end_of_scope(&structure, at, true);
        depth += (kind == IF_BRANCH || kind == IF_NEXT || kind == IF_OUTSIDE) - (kind == END_IF);
        breaks += kind == BREAK;
        if (kind == BREAK) ck_assert_int_eq(depth, 1);
    }
    ck_assert_uint_gt(breaks, 0);
}

/// Each block mixes one of its variables, and spends one of `b` steps. The blocks mostly lead to their neighbours,
/// which makes tangles inside loops and loops inside tangles.
static LLVMValueRef random_state_machine(unsigned seed, long states) {
    enum { VARIABLES = 4 };
    struct text text = {0};
    srandom(seed + 1);
    text_printf(&text, "define i64 @f(i64 %%a, i64 %%b) {\n%%left = alloca i64 store i64 %%b, ptr %%left\n");
    for (int i = 0; i < VARIABLES; i++) text_printf(&text, "%%v%d = alloca i64 store i64 %%a, ptr %%v%d\n", i, i);
    text_printf(&text, "br label %%s0\n");
    for (long i = 0, reach = 3 + seed % 20; i < states; i++) {
        long to = random() % VARIABLES, other = labs(i - reach + random() % (2 * reach)) % states;
        text_printf(&text, "s%ld: %%x%ld = load i64, ptr %%v%ld %%y%ld = load i64, ptr %%v%ld\n", i, i, to, i,
                    random() % VARIABLES);
        text_printf(&text,
                    "%%m%ld = mul i64 %%x%ld, %ld %%z%ld = add i64 %%m%ld, %%y%ld store i64 %%z%ld, ptr %%v%ld\n", i, i,
                    random(), i, i, i, i, to);
        text_printf(&text, "%%l%ld = load i64, ptr %%left %%n%ld = sub i64 %%l%ld, 1 store i64 %%n%ld, ptr %%left\n", i,
                    i, i, i);
        text_printf(&text, "%%h%ld = lshr i64 %%z%ld, 63 %%e%ld = ashr i64 %%n%ld, 63 %%c%ld = or i64 %%h%ld, %%e%ld\n",
                    i, i, i, i, i, i, i);
        text_printf(&text, "switch i64 %%c%ld, label %%s%ld [i64 1, label %%s%ld]\n", i, i + 1, other);
    }
    text_printf(&text, "s%ld: %%r = load i64, ptr %%v0 ret i64 %%r }", states);
    LLVMValueRef function = parse_function(text.data);
    ir_run_function_passes(function, "mem2reg");
    return function;
}

static void assert_same_as_machine(LLVMValueRef function, unsigned seed, long states) {
    ck_assert(flow_of(function).is_reducible);
    binary_function *after = compile_natively(function), *before = compile_natively(random_state_machine(seed, states));
    for (uint64_t a = 1; a < 50; a++) ck_assert_uint_eq(after(a << 58 | a, 20 * a), before(a << 58 | a, 20 * a));
}

START_TEST(a_tangle_of_gotos_keeps_its_values) {
    enum { STATES = 80 };
    LLVMValueRef function = random_state_machine(_i, STATES);
    make_function_reducible(function);
    assert_same_as_machine(function, _i, STATES);
}

START_TEST(a_function_in_pieces_keeps_its_values) {
    enum { STATES = 400, MAX_BLOCKS = 500 };
    LLVMValueRef function = random_state_machine(_i, STATES);
    make_function_reducible(function);
    unsigned before = LLVMCountBasicBlocks(function);
    outline_regions(LLVMGetGlobalParent(function), ".", MAX_BLOCKS);
    FOR_EACH_FUNCTION(piece, LLVMGetGlobalParent(function)) ck_assert_uint_le(LLVMCountBasicBlocks(piece), before / 2);
    assert_same_as_machine(function, _i, STATES);
}

void add_flow_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_tangle_of_gotos_keeps_its_values, 0, 20);
    tcase_add_loop_test(tests, a_function_in_pieces_keeps_its_values, 0, 10);
    tcase_add_loop_test(tests, a_large_loop_breaks_only_from_its_outermost_ifs, 0, 20);
    tcase_add_loop_test(tests, a_postdominator_is_the_nearest_block_on_every_way_out, 0, SEEDS);
    tcase_add_loop_test(tests, a_second_entry_to_a_loop_is_found_and_removed, 0, SEEDS);
    tcase_add_loop_test(tests, the_statements_run_the_blocks_that_the_graph_would, 0, SEEDS);
}
