// Cuts a kernel at its suspend points. A region has a copy of all that a thread can run before its next point.
//
//     a = f();                          region 0:  a = f(); save(0, a); suspend(1);
//     do {                              region 1:  a = restore(0); a = g(a);
//         suspend(); a = g(a);    ->               if (a) { save(0, a); suspend(1); }
//     } while (a);
#include "compiler/cpu/gangs/gangs.h"

#include <stdlib.h>

enum {
    /// Bounds on the time that the compiler takes: for all of a kernel's regions, and for one.
    MAX_INSTRUCTIONS = 30000,
    MAX_BLOCKS = 2000,
    MAX_RECOMPUTED_DEPTH = 6,
};

/// A point's call is alone in its block.
struct cutter {
    struct gang_kernel *kernel;
    struct value_set calls;
    struct value_set resumptions; ///< The block that follows each call.
    struct list *live;            ///< For each call, the slots that are live across it.
    struct value_set carried;     ///< The value of each slot.
};

static LLVMValueRef block_of(LLVMValueRef instruction) {
    return LLVMBasicBlockAsValue(LLVMGetInstructionParent(instruction));
}

static void isolate_calls(struct cutter *cutter) {
    FOR_EACH_INSTRUCTION(instruction, cutter->kernel->function)
        if (ir_calls(instruction, CPU_SUSPEND)) value_set_add(&cutter->calls, instruction);
    for (size_t i = 0; i < cutter->calls.count; i++) {
        start_block_at(cutter->calls.items[i]);
        start_block_at(LLVMGetNextInstruction(cutter->calls.items[i]));
    }
    for (size_t i = 0; i < cutter->calls.count; i++) {
        LLVMValueRef jump = LLVMGetNextInstruction(cutter->calls.items[i]);
        value_set_add(&cutter->resumptions, LLVMBasicBlockAsValue(LLVMGetSuccessor(jump, 0)));
    }
}

// Rematerialization. An address that is computed where it is used takes no slot, and shows memory.c its stride.

static bool is_recomputed(LLVMValueRef value) {
    if (LLVMIsALoadInst(value)) return LLVMIsAArgument(ir_base_of(LLVMGetOperand(value, 0))) && is_plain_load(value);
    return LLVMIsAGetElementPtrInst(value) || LLVMIsAZExtInst(value) || LLVMIsASExtInst(value) || is_query(value);
}

static void recompute_operands(LLVMValueRef user, int depth) {
    for (unsigned i = 0; depth < MAX_RECOMPUTED_DEPTH && i < (unsigned)LLVMGetNumOperands(user); i++) {
        LLVMValueRef operand = LLVMGetOperand(user, i);
        if (!is_recomputed(operand) || block_of(operand) == block_of(user)) continue;
        LLVMValueRef copy = LLVMInstructionClone(operand);
        insert_before(user);
        LLVMInsertIntoBuilder(builder(), copy);
        LLVMSetOperand(user, i, copy);
        recompute_operands(copy, depth + 1);
    }
}

static void recompute_addresses(LLVMValueRef function) {
    FOR_EACH_INSTRUCTION(instruction, function)
        if (!LLVMIsAPHINode(instruction)) recompute_operands(instruction, 0);
    ir_run_function_passes(function, "dce");
}

// Slots

/// Walks back from the uses of a value to its definition. `seen` has the last value that came to each node.
static void trace_liveness(struct cutter *cutter, const struct flow *flow, LLVMValueRef value, LLVMValueRef *seen) {
    struct list pending = flow_using_nodes(flow, value);
    seen[flow_node_of(flow, value)] = value;
    while (pending.count) {
        int node = pending.items[--pending.count];
        if (node == NONE || seen[node] == value) continue;
        seen[node] = value;
        ptrdiff_t call = value_set_find(&cutter->resumptions, flow->blocks.items[node]);
        if (call >= 0) {
            value_set_add(&cutter->carried, value);
            list_add(&cutter->live[call], (int)cutter->carried.count - 1);
        }
        const struct list *sources = &flow->nodes[node].predecessors;
        for (size_t i = 0; i < sources->count; i++) list_add(&pending, sources->items[i]);
    }
    free(pending.items);
}

static void find_slots(struct cutter *cutter) {
    struct flow flow = flow_of(cutter->kernel->function);
    LLVMValueRef *seen = new_values(flow.count);
    for (size_t node = 0; node < flow.count; node++)
        FOR_EACH_IN_BLOCK(instruction, flow.nodes[node].block) trace_liveness(cutter, &flow, instruction, seen);
    free((void *)seen);
    flow_free(&flow);
}

static void carry(LLVMValueRef call, LLVMBasicBlockRef resumption, int slot, LLVMValueRef variable) {
    LLVMTypeRef type = LLVMGetAllocatedType(variable);
    char *type_name = LLVMPrintTypeToString(type);
    insert_before(call);
    BUILD_CALL(format_text(GANG_SAVE "%s", type_name), ir_void_type(), ir_i32(slot), read_variable(variable));
    insert_before(LLVMGetFirstInstruction(resumption));
    LLVMValueRef restored = BUILD_CALL(format_text(GANG_RESTORE "%s", type_name), type, ir_i32(slot));
    write_variable(variable, restored);
    if (!LLVMGetNextUse(LLVMGetFirstUse(ir_callee(restored)))) declare_query(ir_callee(restored));
    LLVMDisposeMessage(type_name);
}

static void carry_live_values(struct cutter *cutter) {
    struct gang_kernel *kernel = cutter->kernel;
    LLVMValueRef *variables = new_values(cutter->carried.count);
    for (size_t i = 0; i < cutter->carried.count; i++) {
        APPEND(kernel->slots, kernel->slot_count) = (struct slot){.type = LLVMTypeOf(cutter->carried.items[i])};
        variables[i] = move_to_variable(cutter->kernel->function, cutter->carried.items[i]);
    }
    for (size_t i = 0; i < cutter->calls.count; i++) {
        const struct list *live = &cutter->live[i];
        for (size_t j = 0; j < live->count; j++)
            carry(cutter->calls.items[i], LLVMValueAsBasicBlock(cutter->resumptions.items[i]), live->items[j],
                  variables[live->items[j]]);
    }
}

// Copies

struct copier {
    LLVMValueRef function;
    struct value_set blocks;
    struct value_set originals; ///< Blocks and instructions.
    LLVMValueRef *copies;
    size_t copy_count;
};

static bool suspends(LLVMBasicBlockRef block) {
    LLVMValueRef last = LLVMGetPreviousInstruction(LLVMGetBasicBlockTerminator(block));
    return last && ir_calls(last, CPU_SUSPEND);
}

static struct value_set blocks_before_suspending(LLVMValueRef start) {
    struct value_set blocks = {0};
    value_set_add(&blocks, start);
    for (size_t i = 0; i < blocks.count; i++) {
        LLVMBasicBlockRef block = LLVMValueAsBasicBlock(blocks.items[i]);
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(block);
        for (unsigned j = 0; !suspends(block) && j < LLVMGetNumSuccessors(jump); j++)
            value_set_add(&blocks, LLVMBasicBlockAsValue(LLVMGetSuccessor(jump, j)));
    }
    return blocks;
}

static LLVMValueRef note_copy(struct copier *copier, LLVMValueRef original, LLVMValueRef copy) {
    value_set_add(&copier->originals, original);
    return APPEND(copier->copies, copier->copy_count) = copy;
}

static LLVMValueRef copy_of(struct copier *copier, LLVMValueRef value) {
    ptrdiff_t index = value_set_find(&copier->originals, value);
    if (index >= 0) return copier->copies[index];
    if (LLVMIsAAllocaInst(value))
        return note_copy(copier, value, add_variable(copier->function, LLVMGetAllocatedType(value)));
    return LLVMIsAArgument(value) ? LLVMGetParam(copier->function, 0) : value;
}

static void copy_instructions(struct copier *copier, LLVMBasicBlockRef block) {
    FOR_EACH_IN_BLOCK(original, block) {
        if (LLVMIsAAllocaInst(original)) continue;
        if (LLVMIsATerminatorInst(original) && suspends(block)) {
            LLVMBuildRetVoid(builder());
        } else if (LLVMIsAPHINode(original)) {
            note_copy(copier, original, LLVMBuildPhi(builder(), LLVMTypeOf(original), ""));
        } else {
            LLVMInsertIntoBuilder(builder(), note_copy(copier, original, LLVMInstructionClone(original)));
        }
    }
}

static void connect_copy(struct copier *copier, LLVMValueRef original, LLVMValueRef copy) {
    if (!LLVMIsAPHINode(original)) {
        for (int i = 0; i < LLVMGetNumOperands(copy); i++)
            LLVMSetOperand(copy, i, copy_of(copier, LLVMGetOperand(original, i)));
        return;
    }
    for (unsigned i = 0; i < LLVMCountIncoming(original); i++) {
        LLVMValueRef source = LLVMBasicBlockAsValue(LLVMGetIncomingBlock(original, i));
        if (value_set_find(&copier->blocks, source) >= 0)
            add_incoming(copy, copy_of(copier, LLVMGetIncomingValue(original, i)),
                         LLVMValueAsBasicBlock(copy_of(copier, source)));
    }
}

static LLVMValueRef copy_region(LLVMValueRef kernel, LLVMValueRef start) {
    struct copier copier = {.blocks = blocks_before_suspending(start)};
    copier.function = ir_add_function(LLVMGetGlobalParent(kernel), "region", LLVMGlobalGetValueType(kernel));
    for (size_t i = 0; i < copier.blocks.count; i++) {
        insert_at_end(i ? ir_add_block(copier.function) : LLVMGetFirstBasicBlock(copier.function));
        note_copy(&copier, copier.blocks.items[i], LLVMBasicBlockAsValue(LLVMGetInsertBlock(builder())));
        copy_instructions(&copier, LLVMValueAsBasicBlock(copier.blocks.items[i]));
    }
    for (size_t i = 0, count = copier.copy_count; i < count; i++)
        if (LLVMIsAInstruction(copier.copies[i])) connect_copy(&copier, copier.originals.items[i], copier.copies[i]);
    value_set_free(&copier.blocks);
    value_set_free(&copier.originals);
    free((void *)copier.copies);
    return copier.function;
}

static void simplify_region(LLVMValueRef function) {
    ir_run_function_passes(function, "mem2reg,early-cse");
    // A value that the region leaves as it was is still in its slot.
    FOR_EACH_INSTRUCTION(save, function) {
        if (!calls_prefix(save, GANG_SAVE)) continue;
        LLVMValueRef value = LLVMGetOperand(save, 1);
        if (calls_prefix(value, GANG_RESTORE) && constant_operand(value, 0) == constant_operand(save, 0))
            LLVMInstructionEraseFromParent(save);
    }
    make_function_reducible(function);
    ir_run_function_passes(function, "adce,loop-simplify,lcssa");
}

static bool copy_regions(const struct cutter *cutter) {
    struct gang_kernel *kernel = cutter->kernel;
    APPEND(kernel->regions, kernel->region_count) = (struct region){.wait = TWIN_YIELD};
    for (size_t i = 0; i < cutter->calls.count; i++) {
        LLVMValueRef call = cutter->calls.items[i];
        APPEND(kernel->regions, kernel->region_count) =
            (struct region){.wait = constant_operand(call, SUSPEND_WAIT), .site = LLVMGetOperand(call, SUSPEND_SITE)};
        LLVMSetOperand(call, SUSPEND_WAIT, ir_i32((uint32_t)i + 1));
    }
    size_t size = 0;
    for (size_t i = 0; i < kernel->region_count; i++) {
        LLVMValueRef entry = LLVMBasicBlockAsValue(LLVMGetFirstBasicBlock(kernel->function));
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each region but the first follows a call.
        LLVMValueRef function = copy_region(kernel->function, i ? cutter->resumptions.items[i - 1] : entry);
        simplify_region(function);
        kernel->regions[i].function = function;
        size += ir_instruction_count(function);
        if (size > MAX_INSTRUCTIONS || LLVMCountBasicBlocks(function) > MAX_BLOCKS) return false;
    }
    return true;
}

bool cut_into_regions(struct gang_kernel *kernel) {
    if (ir_instruction_count(kernel->function) > MAX_INSTRUCTIONS) return false;
    struct cutter cutter = {.kernel = kernel};
    isolate_calls(&cutter);
    recompute_addresses(kernel->function);
    cutter.live = allocate(cutter.calls.count, sizeof *cutter.live);
    find_slots(&cutter);
    carry_live_values(&cutter);
    bool fits = copy_regions(&cutter);
    lists_free(cutter.live, cutter.calls.count);
    value_set_free(&cutter.calls);
    value_set_free(&cutter.resumptions);
    value_set_free(&cutter.carried);
    return fits;
}
