// Gives each value some words of the registers. One that leaves its block holds them in all of each block that it
// passes through, and any other from its operation to its last reader.
#include "compiler/spirv/interpreter/interpreter.h"

#include <stdlib.h>
#include <string.h>

/// The moves into phis may need as many again.
enum { MAX_WORDS = SPIRV_SMALL_PRIVATE_BYTES / WORD_BYTES / 2 };

struct allocator {
    struct registers result;
    const struct flow *flow;
    struct reading {
        struct list nodes; ///< With one item for each read.
        bool leaves_block;
    } *readings;       ///< For each value.
    struct list *held; ///< For each node, the values that hold their words through all of it.
    int *last_held;    ///< For each node, one more than the last of those.
    uint32_t reserved; ///< The words that hold variables.
    bool is_taken[MAX_WORDS + MAX_VALUE_WORDS];
};

uint32_t register_of(const struct registers *registers, LLVMValueRef value) {
    return registers->first_words[value_set_find(&registers->values, value)];
}

static int index_of(struct allocator *allocator, LLVMValueRef value) {
    size_t count = allocator->result.values.count;
    if (value_set_add(&allocator->result.values, value))
        APPEND(allocator->readings, count) = (struct reading){.leaves_block = LLVMIsAPHINode(value) != NULL};
    return (int)value_set_find(&allocator->result.values, value);
}

static void note_read(struct allocator *allocator, LLVMValueRef value, int node) {
    if (LLVMIsAConstant(value) || node == NONE) return;
    int index = index_of(allocator, value);
    list_add(&allocator->readings[index].nodes, node);
    allocator->readings[index].leaves_block |= flow_node_of(allocator->flow, value) != node;
}

static void find_reads(struct allocator *allocator, const struct operations *operations, int node) {
    FOR_EACH_PHI(phi, allocator->flow->nodes[node].block) {
        index_of(allocator, phi);
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
            note_read(allocator, source_of(LLVMGetIncomingValue(phi, i)),
                      flow_index(allocator->flow, LLVMGetIncomingBlock(phi, i)));
    }
    for (const struct operation *item = operations->items; item < operations->items + operations->count; item++) {
        if (item->result) index_of(allocator, item->result);
        for (unsigned i = 0; i < item->operand_count; i++) note_read(allocator, item->operands[i], node);
    }
}

static void mark(struct allocator *allocator, int index, bool is_taken) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an index is that of a value.
    unsigned count = register_words(allocator->result.values.items[index]);
    memset(allocator->is_taken + allocator->result.first_words[index], is_taken, count);
}

static void mark_held(struct allocator *allocator, int node) {
    for (size_t i = 0; i < allocator->held[node].count; i++) mark(allocator, allocator->held[node].items[i], true);
}

static void take_words(struct allocator *allocator, int index) {
    LLVMValueRef value = allocator->result.values.items[index];
    uint32_t first = allocator->reserved, count = register_words(value);
    while (memchr(allocator->is_taken + first, true, count)) first++;
    if (first + count > MAX_WORDS)
        ir_fatal(value, "over %d bytes of values are live here, which is too many to interpret: use --interpret=never",
                 MAX_WORDS * WORD_BYTES);
    if (first + count > allocator->result.word_count) allocator->result.word_count = first + count;
    allocator->result.first_words[index] = first;
    mark(allocator, index, true);
}

static void allocate_across_blocks(struct allocator *allocator, int index) {
    int home = flow_node_of(allocator->flow, allocator->result.values.items[index]);
    struct list *pending = &allocator->readings[index].nodes;
    memset(allocator->is_taken, false, allocator->result.word_count);
    for (list_add(pending, home); pending->count;) {
        int node = pending->items[--pending->count];
        if (allocator->last_held[node] == index + 1) continue;
        allocator->last_held[node] = index + 1;
        mark_held(allocator, node);
        list_add(&allocator->held[node], index);
        const struct list *sources = &allocator->flow->nodes[node].predecessors;
        for (size_t i = 0; node != home && i < sources->count; i++) list_add(pending, sources->items[i]);
    }
    take_words(allocator, index);
}

static bool stays_in_block(const struct allocator *allocator, int index) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an empty set finds nothing.
    return index >= 0 && !allocator->readings[index].leaves_block &&
           !LLVMIsAAllocaInst(allocator->result.values.items[index]);
}

/// A handler reads its operands before it writes, so a result may take an operand's words.
static void allocate_in_block(struct allocator *allocator, const struct operations *operations, int node) {
    memset(allocator->is_taken, false, allocator->result.word_count);
    mark_held(allocator, node);
    for (const struct operation *item = operations->items; item < operations->items + operations->count; item++) {
        for (unsigned i = 0; i < item->operand_count; i++) {
            int index = (int)value_set_find(&allocator->result.values, item->operands[i]);
            if (stays_in_block(allocator, index) && !--allocator->readings[index].nodes.count)
                mark(allocator, index, false);
        }
        if (item->result && stays_in_block(allocator, index_of(allocator, item->result)))
            take_words(allocator, index_of(allocator, item->result));
    }
}

struct registers allocate_registers(const struct flow *flow, const struct operations *operations) {
    struct allocator allocator = {
        .flow = flow,
        .held = allocate(flow->count, sizeof *allocator.held),
        .last_held = allocate(flow->count, sizeof *allocator.last_held),

    };
    for (int node = 0; node < (int)flow->count; node++) find_reads(&allocator, &operations[node], node);
    const struct value_set *values = &allocator.result.values;
    allocator.result.first_words = allocate(values->count, sizeof *allocator.result.first_words);
    for (int i = 0; i < (int)values->count; i++)
        if (LLVMIsAAllocaInst(values->items[i])) take_words(&allocator, i);
    allocator.reserved = allocator.result.word_count;
    for (int i = 0; i < (int)values->count; i++)
        if (allocator.readings[i].leaves_block && !LLVMIsAAllocaInst(values->items[i]))
            allocate_across_blocks(&allocator, i);
    for (int node = 0; node < (int)flow->count; node++) allocate_in_block(&allocator, &operations[node], node);
    for (size_t i = 0; i < values->count; i++) free(allocator.readings[i].nodes.items);
    lists_free(allocator.held, flow->count);
    free(allocator.last_held);
    return allocator.result;
}
