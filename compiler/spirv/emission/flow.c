// Writes a function's statements. Phis, and values that outlive the arm or loop that computes them, go through
// variables, which every driver turns back into registers.
#include "compiler/spirv/emission/emit.h"
#include "compiler/spirv/emission/structure.h"
#include "compiler/spirv/emission/webs.h"
#include "compiler/spirv/lowering/memory.h"

#include <stdlib.h>

/// An `if` or a loop that has been started.
struct construct {
    uint32_t merge;
    uint32_t other;  ///< The label of the `else`, or of the loop's continue target.
    uint32_t header; ///< Zero for an `if`.
};

struct walk {
    struct emitter *emitter;
    struct structure structure;
    struct webs webs;
    uint32_t *web_variables; ///< For each web's root, once it is declared.
    uint32_t next;           ///< The variable that holds a label.
    /// For each loop, pairs of a variable and its type: those that hold nothing of use as a turn starts.
    struct list *dead_at_start;
    uint32_t undefined[ID_WORDS4 + 1];
    struct construct *open;
    size_t open_count;
};

static uint32_t undefined(struct walk *walk, uint32_t type) {
    if (!walk->undefined[type]) walk->undefined[type] = declare_words(walk->emitter, SpvOpUndef, type, NULL, 0);
    return walk->undefined[type];
}

/// A driver cannot tell that a tested path always sets what it reads, and would keep the last turn's value for it.
static void forget_at_start(struct walk *walk, int loop, uint32_t variable, uint32_t type) {
    for (size_t i = 0; i < walk->dead_at_start[loop].count; i += 2)
        if (walk->dead_at_start[loop].items[i] == (int)variable) return;
    list_add(&walk->dead_at_start[loop], (int)variable);
    list_add(&walk->dead_at_start[loop], (int)type);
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
            forget_at_start(walk, loop, entry.variable, type);
    }
    if (last_use > entry.scope_end) {
        if (web == NONE) entry.variable = local_variable(walk->emitter, type);
        for (int loop = nodes[node].loop; loop != NONE; loop = nodes[loop].outer_loop) {
            if (web == NONE || !is_web_live_at(&walk->webs, web, loop))
                forget_at_start(walk, loop, entry.variable, type);
            if (last_use < structure->placements[loop].scope_end) break;
        }
    }
    *entry_for(walk->emitter, value) = entry;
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
    const struct list *dead = &walk->dead_at_start[node];
    for (size_t i = 0; i < dead->count; i += 2)
        EMIT(emitter, SpvOpStore, (uint32_t)dead->items[i], undefined(walk, (uint32_t)dead->items[i + 1]));
    walk->open[walk->open_count++] = (struct construct){merge, latch, header};
}

static void close_construct(struct walk *walk) {
    struct construct construct = walk->open[--walk->open_count];
    if (construct.header) continue_at(walk->emitter, construct.other, construct.other);
    continue_at(walk->emitter, construct.header ? construct.header : construct.merge, construct.merge);
}

static void break_from_loop(struct walk *walk) {
    size_t depth = walk->open_count - 1;
    while (!walk->open[depth].header) depth--;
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
    walk.webs = find_webs(flow);
    walk.web_variables = allocate(walk.webs.phis.count, sizeof *walk.web_variables);
    walk.open = allocate(walk.structure.count, sizeof *walk.open);
    for (int node = 0; node < (int)flow->count; node++)
        FOR_EACH_IN_BLOCK(instruction, flow->nodes[node].block) add_variable_for(&walk, instruction, node);
    for (emitter->position = 0; emitter->position < (int)walk.structure.count; emitter->position++)
        emit_statement(&walk, walk.structure.statements[emitter->position]);
    if (emitter->is_open) emit_words(emitter, SpvOpUnreachable, NULL, 0);
    lists_free(walk.dead_at_start, flow->count);
    free(walk.open);
    free(walk.web_variables);
    webs_free(&walk.webs);
    structure_free(&walk.structure);
}
