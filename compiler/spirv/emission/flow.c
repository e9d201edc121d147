// Writes a function's statements. Phis, and values that outlive the arm or loop that computes them, go through
// variables, which every driver turns back into registers.
#include "compiler/spirv/emission/emit.h"
#include "compiler/spirv/emission/nvk.h"
#include "compiler/spirv/emission/structure.h"
#include "compiler/spirv/emission/webs.h"
#include "compiler/spirv/lowering/memory.h"

#include <stdlib.h>

/// An `if` or a loop that has been started.
struct construct {
    uint32_t merge;
    uint32_t other;  ///< The label of the `else`, or of the loop's continue target.
    uint32_t header; ///< Zero for an `if`.
    int loop;        ///< The node of that header.
};

struct walk {
    struct emitter *emitter;
    struct structure structure;
    struct webs webs;
    uint32_t *web_variables; ///< For each web's root, once it is declared.
    uint32_t next;           ///< The variable that holds a label.
    /// For each loop, those that hold nothing of use as a turn starts. A driver cannot tell that a tested path always
    /// sets what it reads, and would keep the last turn's value for it.
    struct variables *dead_at_start;
    struct loop_results results;
    uint32_t undefined[ID_WORDS4 + 1];
    struct construct *open;
    size_t open_count;
};

static uint32_t undefined(struct walk *walk, uint32_t type) {
    if (!walk->undefined[type]) walk->undefined[type] = declare_words(walk->emitter, SpvOpUndef, type, NULL, 0);
    return walk->undefined[type];
}

static int last_use_of(const struct structure *structure, LLVMValueRef value) {
    int last = 0;
    struct list nodes = flow_using_nodes(&structure->flow, value);
    for (size_t i = 0; i < nodes.count; i++)
        if (nodes.items[i] != NONE && structure->placements[nodes.items[i]].position > last)
            last = structure->placements[nodes.items[i]].position;
    free(nodes.items);
    return last;
}

static uint32_t variable_of_web(struct walk *walk, int web, uint32_t type) {
    if (!walk->web_variables[web]) walk->web_variables[web] = local_variable(walk->emitter, type);
    return walk->web_variables[web];
}

static void add_variable_for(struct walk *walk, LLVMValueRef value, int node) {
    const struct structure *structure = &walk->structure;
    const struct flow_node *nodes = structure->flow.nodes;
    struct emitted_value entry = {.scope_end = structure->placements[node].scope_end};
    uint32_t type = type_id(walk->emitter, value);
    int web = web_of(&walk->webs, value), last_use = last_use_of(structure, value);
    if (web != NONE) {
        entry.variable = variable_of_web(walk, web, type);
        int loop = nodes[node].loop == node ? nodes[node].outer_loop : nodes[node].loop;
        if (loop != NONE && structure->placements[node].is_tested && !is_web_live_at(&walk->webs, web, loop))
            include_variable(&walk->dead_at_start[loop], (struct variable){entry.variable, type});
    }
    if (last_use > entry.scope_end) {
        if (web == NONE) entry.variable = local_variable(walk->emitter, type);
        for (int loop = nodes[node].loop; loop != NONE; loop = nodes[loop].outer_loop) {
            if (web == NONE || !is_web_live_at(&walk->webs, web, loop))
                include_variable(&walk->dead_at_start[loop], (struct variable){entry.variable, type});
            if (last_use < structure->placements[loop].scope_end) break;
            if (web == NONE) include_variable(&walk->results.of_loop[loop], (struct variable){entry.variable, type});
        }
    }
    *entry_for(walk->emitter, value) = entry;
}

/// Adds to a loop's results what its edges set: the label, and the webs that are live where it ends.
static void note_edge_results(struct walk *walk, int loop) {
    const struct structure *structure = &walk->structure;
    const struct flow_node *nodes = structure->flow.nodes;
    struct variables *results = &walk->results.of_loop[loop];
    struct list exits = {0};
    struct value_set phis = {0};
    for (int at = structure->placements[loop].position; at < structure->placements[loop].scope_end; at++) {
        struct statement edge = structure->statements[at];
        if (edge.kind != TAKE_EDGE) continue;
        if (!flow_in_loop(&structure->flow, edge.target, loop)) list_add(&exits, edge.target);
        FOR_EACH_PHI(phi, nodes[edge.target].block) {
            int web = web_of(&walk->webs, phi);
            if (web_of(&walk->webs, incoming_from(phi, nodes[edge.node].block)) != web)
                value_set_add(&phis, walk->webs.phis.items[web]);
        }
    }
    for (size_t i = 0; i < exits.count; i++) {
        if (structure->placements[exits.items[i]].is_tested)
            include_variable(results, (struct variable){walk->next, ID_WORD});
        for (size_t j = 0; j < phis.count; j++) {
            int web = web_of(&walk->webs, phis.items[j]);
            if (is_web_live_at(&walk->webs, web, exits.items[i]))
                include_variable(results,
                                 (struct variable){walk->web_variables[web], type_id(walk->emitter, phis.items[j])});
        }
    }
    value_set_free(&phis);
    free(exits.items);
}

static uint32_t emit_instruction(struct emitter *emitter, LLVMValueRef instruction) {
    if (LLVMIsAPHINode(instruction))
        return COMPUTE(emitter, SpvOpLoad, type_id(emitter, instruction), entry_for(emitter, instruction)->variable);
    if (pointer_of_access(instruction) || LLVMIsAFenceInst(instruction)) return emit_access(emitter, instruction);
    if (LLVMIsACallInst(instruction)) return emit_call(emitter, instruction);
    if (!LLVMIsATerminatorInst(instruction)) return emit_arithmetic(emitter, instruction);
    if (LLVMIsAReturnInst(instruction) && LLVMGetNumOperands(instruction))
        EMIT(emitter, SpvOpReturnValue, operand_id(emitter, instruction, 0));
    else if (!LLVMIsABranchInst(instruction))
        emit_words(emitter, LLVMIsAReturnInst(instruction) ? SpvOpReturn : SpvOpUnreachable, NULL, 0);
    return 0;
}

static void run_block(struct emitter *emitter, LLVMBasicBlockRef block) {
    FOR_EACH_IN_BLOCK(instruction, block) {
        uint32_t id = emit_instruction(emitter, instruction);
        struct emitted_value *entry = entry_for(emitter, instruction);
        entry->id = id;
        if (entry->variable && !LLVMIsAPHINode(instruction)) EMIT(emitter, SpvOpStore, entry->variable, id);
    }
}

/// Reads all the values before it sets a phi, whose variable may hold one of them.
static void set_phis(struct walk *walk, LLVMBasicBlockRef from, LLVMBasicBlockRef to) {
    struct emitter *emitter = walk->emitter;
    struct list copies = {0};
    FOR_EACH_PHI(phi, to) {
        LLVMValueRef value = incoming_from(phi, from);
        if (web_of(&walk->webs, value) == web_of(&walk->webs, phi)) continue;
        list_add(&copies, (int)entry_for(emitter, phi)->variable);
        list_add(&copies,
                 (int)(LLVMIsUndef(value) ? undefined(walk, type_id(emitter, phi)) : value_id(emitter, value)));
    }
    for (size_t i = 0; i < copies.count; i += 2)
        EMIT(emitter, SpvOpStore, (uint32_t)copies.items[i], (uint32_t)copies.items[i + 1]);
    free(copies.items);
}

static void take_edge(struct walk *walk, int from, int to) {
    struct emitter *emitter = walk->emitter;
    set_phis(walk, walk->structure.flow.nodes[from].block, walk->structure.flow.nodes[to].block);
    const struct placement *target = &walk->structure.placements[to];
    if (target->is_tested) EMIT(emitter, SpvOpStore, walk->next, number(emitter, ID_WORD, (uint64_t)target->label));
}

static uint32_t condition_of(struct walk *walk, struct statement statement) {
    struct emitter *emitter = walk->emitter;
    if (statement.kind == IF_BRANCH)
        return value_id(
            emitter, LLVMGetCondition(LLVMGetBasicBlockTerminator(walk->structure.flow.nodes[statement.node].block)));
    const struct placement *placement = &walk->structure.placements[statement.node];
    uint32_t next = COMPUTE(emitter, SpvOpLoad, ID_WORD, walk->next),
             label = number(emitter, ID_WORD, (uint64_t)placement->label);
    if (statement.kind == IF_NEXT) return COMPUTE(emitter, SpvOpIEqual, ID_BOOL, next, label);
    uint32_t distance = COMPUTE(emitter, SpvOpISub, ID_WORD, next, label);
    return COMPUTE(emitter, SpvOpUGreaterThanEqual, ID_BOOL, distance,
                   number(emitter, ID_WORD, (uint64_t)placement->loop_size));
}

/// Leaves the current block for `target`, unless it has been left already, and starts the block `label`.
static void continue_at(struct emitter *emitter, uint32_t target, uint32_t label) {
    if (emitter->is_open) EMIT(emitter, SpvOpBranch, target);
    EMIT(emitter, SpvOpLabel, label);
}

static void open_if(struct walk *walk, struct statement statement) {
    struct emitter *emitter = walk->emitter;
    uint32_t condition = condition_of(walk, statement), arm = new_id(emitter), merge = new_id(emitter);
    uint32_t other = statement.has_else ? new_id(emitter) : merge;
    bool is_inverted = statement.kind == IF_BRANCH && statement.target;
    EMIT(emitter, SpvOpSelectionMerge, merge, SpvSelectionControlMaskNone);
    EMIT(emitter, SpvOpBranchConditional, condition, is_inverted ? other : arm, is_inverted ? arm : other);
    EMIT(emitter, SpvOpLabel, arm);
    walk->open[walk->open_count++] = (struct construct){.merge = merge, .other = other};
}

static void open_loop(struct walk *walk, int node) {
    struct emitter *emitter = walk->emitter;
    uint32_t header = new_id(emitter), body = new_id(emitter), latch = new_id(emitter), merge = new_id(emitter);
    EMIT(emitter, SpvOpBranch, header);
    EMIT(emitter, SpvOpLabel, header);
    EMIT(emitter, SpvOpLoopMerge, merge, latch,
         emitter->unit->kernel ? SpvLoopControlMaskNone
                               : SpvLoopControlDontUnrollMask); // A routine's loops seldom run.
    continue_at(emitter, body, body);
    const struct variables *dead = &walk->dead_at_start[node];
    for (size_t i = 0; i < dead->count; i++)
        EMIT(emitter, SpvOpStore, dead->items[i].id, undefined(walk, dead->items[i].type));
    walk->open[walk->open_count++] = (struct construct){merge, latch, header, node};
}

static void close_construct(struct walk *walk) {
    struct construct construct = walk->open[--walk->open_count];
    if (construct.header) continue_at(walk->emitter, construct.other, construct.other);
    continue_at(walk->emitter, construct.header ? construct.header : construct.merge, construct.merge);
    if (construct.header) load_loop_results(walk->emitter, &walk->results, construct.loop);
}

static void break_from_loop(struct walk *walk) {
    size_t depth = walk->open_count - 1;
    while (!walk->open[depth].header) depth--;
    store_loop_results(walk->emitter, &walk->results, walk->open[depth].loop);
    EMIT(walk->emitter, SpvOpBranch, walk->open[depth].merge);
}

static void emit_statement(struct walk *walk, struct statement statement) {
    switch (statement.kind) {
    case RUN_BLOCK: run_block(walk->emitter, walk->structure.flow.nodes[statement.node].block); break;
    case TAKE_EDGE: take_edge(walk, statement.node, statement.target); break;
    case IF_BRANCH:
    case IF_NEXT:
    case IF_OUTSIDE: open_if(walk, statement); break;
    case ELSE:
        continue_at(walk->emitter, walk->open[walk->open_count - 1].merge, walk->open[walk->open_count - 1].other);
        break;
    case LOOP: open_loop(walk, statement.node); break;
    case END_IF:
    case END_LOOP: close_construct(walk); break;
    case BREAK: break_from_loop(walk); break;
    }
}

void emit_body(struct emitter *emitter) {
    struct walk walk = {.emitter = emitter,
                        .structure = structure_of(emitter->unit->function),
                        .next = local_variable(emitter, ID_WORD)};
    const struct flow *flow = &walk.structure.flow;
    walk.dead_at_start = allocate(flow->count, sizeof *walk.dead_at_start);
    walk.results.of_loop = allocate(flow->count, sizeof *walk.results.of_loop);
    walk.results.node_count = flow->count;
    walk.webs = find_webs(flow);
    walk.web_variables = allocate(walk.webs.phis.count, sizeof *walk.web_variables);
    walk.open = allocate(walk.structure.count, sizeof *walk.open);
    for (int node = 0; node < (int)flow->count; node++)
        FOR_EACH_IN_BLOCK(instruction, flow->nodes[node].block) add_variable_for(&walk, instruction, node);
    for (int node = 0; node < (int)flow->count; node++)
        if (flow->nodes[node].loop == node) note_edge_results(&walk, node);
    reserve_loop_results(emitter, &walk.results);
    for (emitter->position = 0; emitter->position < (int)walk.structure.count; emitter->position++)
        emit_statement(&walk, walk.structure.statements[emitter->position]);
    if (emitter->is_open) emit_words(emitter, SpvOpUnreachable, NULL, 0);
    for (size_t node = 0; node < flow->count; node++) free(walk.dead_at_start[node].items);
    free(walk.dead_at_start);
    loop_results_free(&walk.results);
    free(walk.open);
    free(walk.web_variables);
    webs_free(&walk.webs);
    structure_free(&walk.structure);
}
