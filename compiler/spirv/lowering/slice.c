// Threads that have left must take the skeleton's branches as the others do. They compute what is pure themselves.
// What is not, such as a load, the others send them through a mailbox in shared memory:
//
//     if (id >= n) return;             if (is_there) mailbox = counts[block];
//     count = counts[block];     ->    barrier(); count = mailbox;
//     if (count / 2 > 3) ...           if (count / 2 > 3) ...
//
// They could not make the load: it may be out of bounds once all have left, or race with a thread that is on its own.
#include "compiler/ir/words.h"
#include "compiler/spirv/lowering/convergence.h"
#include "compiler/spirv/lowering/skeleton.h"

#include <stdlib.h>

/// There are two mailboxes, used by turns, so that one is never written while a slow thread reads it.
enum { MAILBOX_WORDS = 2, MAILBOXES = 2 };

struct slice {
    struct unit *unit;
    struct skeleton *skeleton;
    struct checks *checks;
    LLVMValueRef mailboxes; ///< The index of their first word.
    /// The instructions as they were, each after those that dominate it, and the phis of the anchors among them.
    struct value_set order, anchored_phis;
    /// The values that every thread has, each with the place in `order` after which it is computed.
    struct value_set known;
    struct list ranks;
    struct value_set phis; ///< Those that are known, whose incoming values must be too.
    struct value_set sent_phis;
};

static int add_known(struct slice *slice, LLVMValueRef value, int rank) {
    value_set_add(&slice->known, value);
    list_add(&slice->ranks, rank);
    return rank;
}

static LLVMValueRef mailbox_word(const struct slice *slice, bool is_before_check, unsigned word) {
    LLVMValueRef offset = build_with(LLVMMul, parity_of_check(&slice->checks->tally, is_before_check), MAILBOX_WORDS);
    LLVMValueRef index = build_with(LLVMAdd, build(LLVMAdd, offset, slice->mailboxes), word);
    return LLVMBuildIntToPtr(builder(), index, ir_pointer_type(SPACE_SHARED), "");
}

/// Returns what takes the value's place.
static LLVMValueRef broadcast(struct slice *slice, LLVMValueRef value) {
    insert_after(value);
    LLVMValueRef barrier = build_builtin(BUILTIN_SHARED_BARRIER, ir_void_type(), NULL, 0),
                 next = LLVMGetNextInstruction(barrier);
    add_check(slice->unit, slice->checks, barrier);
    if (!slice->mailboxes) {
        slice->mailboxes = ir_i32(slice->unit->shared_size / WORD_BYTES);
        slice->unit->shared_size += MAILBOXES * MAILBOX_WORDS * WORD_BYTES;
    }
    unsigned count = words_in(LLVMTypeOf(value));
    LLVMValueRef *words = zero_words(count);
    insert_before(next);
    for (unsigned i = 0; i < count; i++)
        words[i] = LLVMBuildLoad2(builder(), word_type(), mailbox_word(slice, false, i), "");
    LLVMValueRef received = value_in(words, 0, LLVMTypeOf(value));
    LLVMReplaceAllUsesWith(value, received);
    insert_before(barrier);
    words = words_of(value);
    for (unsigned i = 0; i < count; i++)
        LLVMSetOrdering(LLVMBuildStore(builder(), words[i], mailbox_word(slice, true, i)), LLVMAtomicOrderingMonotonic);
    add_anchor(slice->skeleton, barrier, LLVMGetPreviousInstruction(next));
    return received;
}

/// A phi is sent just after the last of its block, and so before those that were sent already.
static int rank_of_sending(struct slice *slice, LLVMValueRef phi) {
    int last = NONE, sent = 0;
    FOR_EACH_PHI(other, LLVMGetInstructionParent(phi)) {
        last = (int)value_set_find(&slice->order, other);
        sent += value_set_find(&slice->sent_phis, other) >= 0;
    }
    value_set_add(&slice->sent_phis, phi);
    return last - sent;
}

static bool can_be_hoisted(LLVMValueRef value) {
    return !LLVMIsAPHINode(value) && !LLVMIsAExtractElementInst(value) && is_speculatable(value);
}

/// Sees to it that every thread has the value, which may be replaced for that. Returns its rank.
static int provide(struct slice *slice, LLVMValueRef value) {
    if (!LLVMIsAInstruction(value)) return NONE;
    ptrdiff_t index = value_set_find(&slice->known, value);
    if (index >= 0) return slice->ranks.items[index];
    int own_rank = (int)value_set_find(&slice->order, value);
    if (value_set_find(&slice->anchored_phis, value) >= 0) {
        value_set_add(&slice->phis, value);
        return add_known(slice, value, own_rank);
    }
    if (LLVMIsAPHINode(value)) own_rank = rank_of_sending(slice, value);
    if (!can_be_hoisted(value)) return add_known(slice, broadcast(slice, value), own_rank);

    // It goes to the block of its latest operand, which every thread runs.
    LLVMBasicBlockRef block = LLVMGetEntryBasicBlock(slice->unit->function);
    int latest = NONE;
    for (int i = 0; i < LLVMGetNumOperands(value); i++) {
        int rank = provide(slice, LLVMGetOperand(value, i));
        if (rank <= latest) continue;
        latest = rank;
        block = LLVMGetInstructionParent(LLVMGetOperand(value, i));
    }
    move_to_end(value, block);
    return add_known(slice, value, latest);
}

/// A phi with one source stays only at the exit of a loop without barriers, for which it then stands.
static void remove_single_phis(const struct skeleton *skeleton) {
    for (int node = 0; node < (int)skeleton->flow.count; node++) {
        const struct list *sources = &skeleton->flow.nodes[node].predecessors;
        if (sources->count != 1 || (!skeleton->nodes[node].is_tail && is_in_plain_loop(skeleton, sources->items[0])))
            continue;
        FOR_EACH_IN_BLOCK(instruction, skeleton->flow.nodes[node].block)
        if (LLVMIsAPHINode(instruction)) ir_replace(instruction, LLVMGetIncomingValue(instruction, 0));
    }
}

void slice_skeleton(struct unit *unit, struct skeleton *skeleton, struct checks *checks) {
    struct slice slice = {.unit = unit, .skeleton = skeleton, .checks = checks};
    struct value_set branches = {0};
    remove_single_phis(skeleton);
    for (int node = 0; node < (int)skeleton->flow.count; node++) {
        FOR_EACH_IN_BLOCK(instruction, skeleton->flow.nodes[node].block) {
            value_set_add(&slice.order, instruction);
            if (!skeleton->nodes[node].follows_departure) add_known(&slice, instruction, (int)slice.order.count - 1);
            if (!is_anchor(skeleton, node)) continue;
            if (LLVMIsAPHINode(instruction)) value_set_add(&slice.anchored_phis, instruction);
            if (LLVMIsABranchInst(instruction) && LLVMIsConditional(instruction)) value_set_add(&branches, instruction);
        }
    }
    for (size_t i = 0; i < branches.count; i++) provide(&slice, LLVMGetCondition(branches.items[i]));
    for (size_t i = 0; i < slice.phis.count; i++)
        for (unsigned j = 0; j < LLVMCountIncoming(slice.phis.items[i]); j++)
            provide(&slice, LLVMGetIncomingValue(slice.phis.items[i], j));
    value_set_free(&branches);
    value_set_free(&slice.order);
    value_set_free(&slice.anchored_phis);
    value_set_free(&slice.known);
    value_set_free(&slice.phis);
    value_set_free(&slice.sent_phis);
    free(slice.ranks.items);
    update_skeleton(skeleton);
}
