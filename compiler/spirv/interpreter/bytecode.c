// Writes a kernel's operations as bytecode, block after block.
#include "compiler/spirv/interpreter/interpreter.h"

#include <stdlib.h>

struct encoder {
    struct flow flow;
    struct registers registers;
    struct handlers handlers;
    struct list words;
    int used_words; ///< Of the registers, with those that moves put values aside in.
    int *starts;    ///< For each node, its first word.
    /// The words that hold targets. Until all is written each is a word's index, or for a node its complement.
    struct list targets;
};

static void put_number(struct encoder *encoder, LLVMValueRef constant) {
    list_add(&encoder->words, LLVMIsAConstantInt(constant) ? (int)LLVMConstIntGetZExtValue(constant) : 0);
}

/// `source` is the register of the first operand, or NONE for its own.
static void put_operation(struct encoder *encoder, const struct operation *operation, uint32_t result, int source) {
    list_add(&encoder->words, (int)(handler_for(&encoder->handlers, operation) | result << RESULT_SHIFT));
    for (unsigned i = 0; i < operation->operand_count; i++) {
        LLVMValueRef operand = operation->operands[i];
        enum encoding encoding = encoding_of(operand);
        if (encoding == ENCODED_REGISTER) {
            list_add(&encoder->words, source == NONE ? (int)register_of(&encoder->registers, operand) : source);
            continue;
        }
        insert_nowhere();
        LLVMValueRef *words = words_of(operand);
        for (unsigned j = 0; j < (encoding == ENCODED_SMALL ? 1 : register_words(operand)); j++)
            put_number(encoder, words[j]);
    }
}

static void put_target(struct encoder *encoder, int node) {
    list_add(&encoder->targets, (int)encoder->words.count);
    list_add(&encoder->words, ~node);
}

struct move {
    LLVMValueRef phi, value;
    int to, from; ///< `from` is NONE for a constant.
};

static size_t find_moves(const struct encoder *encoder, int source, int target, struct move **moves) {
    size_t count = 0;
    FOR_EACH_PHI(phi, encoder->flow.nodes[target].block) {
        struct move move = {phi, source_of(incoming_from(phi, encoder->flow.nodes[source].block)),
                            (int)register_of(&encoder->registers, phi), NONE};
        if (!LLVMIsAConstant(move.value)) move.from = (int)register_of(&encoder->registers, move.value);
        if (move.from != move.to && !LLVMIsUndef(move.value)) APPEND(*moves, count) = move;
    }
    return count;
}

static void put_move(struct encoder *encoder, struct move move) {
    struct operation copy = {
        .outcome = OUTCOME_RESULT, .result = move.phi, .operands = {move.value}, .operand_count = 1};
    put_operation(encoder, &copy, (uint32_t)move.to, move.from);
}

static bool overwrites(struct move move, struct move other) {
    return other.from != NONE && move.to < other.from + (int)register_words(other.phi) &&
           other.from < move.to + (int)register_words(move.phi);
}

/// The moves are all made at once, so what an earlier one would overwrite is first put aside.
static void put_moves(struct encoder *encoder, struct move *moves, size_t count) {
    int spare = (int)encoder->registers.word_count;
    for (size_t i = 0; i < count; i++) {
        for (struct move *later = moves + i + 1; later < moves + count; later++) {
            if (!overwrites(moves[i], *later)) continue;
            put_move(encoder, (struct move){later->phi, later->value, spare, later->from});
            later->from = spare;
            spare += (int)register_words(later->phi);
        }
        put_move(encoder, moves[i]);
    }
    if (spare > encoder->used_words) encoder->used_words = spare;
}

static const struct operation jump = {.outcome = OUTCOME_JUMP};

static void put_jump(struct encoder *encoder, int node) {
    put_operation(encoder, &jump, 0, NONE);
    put_target(encoder, node);
}

/// Where an edge has moves, its target becomes a detour that makes them.
static void put_detours(struct encoder *encoder, int node, size_t first_target) {
    for (size_t i = first_target, end = encoder->targets.count; i < end; i++) {
        int word = encoder->targets.items[i], target = ~encoder->words.items[word];
        struct move *moves = NULL;
        size_t count = find_moves(encoder, node, target, &moves);
        if (!count) continue;
        encoder->words.items[word] = (int)encoder->words.count;
        put_moves(encoder, moves, count);
        put_jump(encoder, target);
    }
}

/// The only switches that are left choose among states, which are dense.
static void put_table(struct encoder *encoder, const struct flow_node *node) {
    LLVMValueRef choice = LLVMGetBasicBlockTerminator(node->block);
    int least = INT32_MAX, end = 0;
    for (unsigned i = 1; i < node->successors.count; i++) {
        int state = (int)LLVMConstIntGetZExtValue(LLVMGetSwitchCaseValue(choice, i));
        if (state < least) least = state;
        if (state >= end) end = state + 1;
    }
    int count = end > least ? end - least : 0;
    list_add(&encoder->words, least);
    list_add(&encoder->words, count);
    int table = (int)encoder->words.count;
    for (int i = 0; i <= count; i++) put_target(encoder, node->successors.items[0]);
    for (unsigned i = 1; i < node->successors.count; i++)
        encoder->words.items[table + (int)LLVMConstIntGetZExtValue(LLVMGetSwitchCaseValue(choice, i)) - least] =
            ~node->successors.items[i];
}

static void put_block(struct encoder *encoder, const struct operations *operations, int node) {
    const struct list *successors = &encoder->flow.nodes[node].successors;
    encoder->starts[node] = (int)encoder->words.count;
    for (const struct operation *item = operations->items; item < operations->items + operations->count; item++)
        if (item->outcome != OUTCOME_JUMP)
            put_operation(encoder, item, item->result ? register_of(&encoder->registers, item->result) : 0, NONE);
    size_t first_target = encoder->targets.count;
    enum outcome outcome = operations->items[operations->count - 1].outcome;
    if (outcome == OUTCOME_JUMP) {
        struct move *moves = NULL;
        size_t count = find_moves(encoder, node, successors->items[0], &moves);
        put_moves(encoder, moves, count);
        if (successors->items[0] != node + 1) put_jump(encoder, successors->items[0]);
        return;
    }
    if (outcome == OUTCOME_TABLE) put_table(encoder, &encoder->flow.nodes[node]);
    for (size_t i = 0; outcome == OUTCOME_BRANCH && i < successors->count; i++)
        put_target(encoder, successors->items[i]);
    put_detours(encoder, node, first_target);
}

/// A target that is itself a jump is passed over.
static void resolve_targets(struct encoder *encoder) {
    enum { MAX_JUMPS = 8 };
    int jump_word = (int)handler_for(&encoder->handlers, &jump), *words = encoder->words.items;
    const struct list *targets = &encoder->targets;
    for (size_t i = 0; i < targets->count; i++)
        if (words[targets->items[i]] < 0) words[targets->items[i]] = encoder->starts[~words[targets->items[i]]];
    for (size_t i = 0; i < targets->count; i++) {
        int *target = &words[targets->items[i]];
        for (int jumps = 0; jumps < MAX_JUMPS && words[*target] == jump_word; jumps++) *target = words[*target + 1];
    }
    for (size_t i = 0; i < targets->count; i++) words[targets->items[i]] *= WORD_BYTES;
}

/// The interpreter has one handler for the reports and for all else, so a barrier must order them too.
static void drop_markers(LLVMValueRef function) {
    FOR_EACH_INSTRUCTION(instruction, function)
        if (builtin_of(instruction) == BUILTIN_REPORT || builtin_of(instruction) == BUILTIN_KEEP_VARIABLE)
            LLVMInstructionEraseFromParent(instruction);
}

void interpret_kernel(struct unit *unit) {
    if (!unit->is_interpreted) return;
    drop_markers(unit->function);
    use_private_buffer(unit);
    struct encoder encoder = {.flow = flow_of(unit->function)};
    struct operations *operations = find_operations(&encoder.flow);
    encoder.registers = allocate_registers(&encoder.flow, operations);
    encoder.used_words = (int)encoder.registers.word_count;
    encoder.starts = allocate(encoder.flow.count, sizeof *encoder.starts);
    for (int node = 0; node < (int)encoder.flow.count; node++) put_block(&encoder, &operations[node], node);
    for (int i = 1; i < FETCHED_WORDS; i++) list_add(&encoder.words, 0);
    resolve_targets(&encoder);
    text_append(&unit->bytecode, encoder.words.items, encoder.words.count * WORD_BYTES);

    LLVMValueRef interpreter = build_interpreter(unit, &encoder.handlers);
    LLVMDeleteFunction(unit->function);
    unit->function = interpreter;
    unit->register_bytes = (uint32_t)encoder.used_words * WORD_BYTES + WORD_BYTES;
    unit->has_dispatch_loop = true;
    free(encoder.words.items);
    free(encoder.targets.items);
    free(encoder.starts);
    free(encoder.registers.first_words);
    free(operations);
    value_set_free(&encoder.registers.values);
    value_set_free(&encoder.handlers.shapes);
    flow_free(&encoder.flow);
}
