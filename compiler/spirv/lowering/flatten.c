// SPIR-V has no recursion, and drivers inline every call however large. So a call that is kept and its return are both
// jumps through a dispatch loop:
//
//     kernel: y = f(x) + z;              case START:   slot0 = AFTER_F, slot1 = x, slot2 = z; state = F; continue;
//     f:      return a * 2;      ->      case F:       state = slot0, slot0 = slot1 * 2; continue;
//                                        case AFTER_F: y = slot0 + slot2;
//
// The first slots pass the return address and the arguments, or the result. The rest hold the values of the functions
// that are waiting, each above its callers'.
#include "compiler/ir/call_graph.h"
#include "compiler/ir/dispatch_loop.h"
#include "compiler/ir/words.h"
#include "compiler/spirv/lowering/stages.h"

#include <stdlib.h>

enum { RETURN_ADDRESS_SLOT, FIRST_ARGUMENT_SLOT };

struct flattening {
    struct call_graph graph;
    struct dispatch_loop loop;
    unsigned passing_slots;
    // For each function:
    struct suspend_points *points;
    uint64_t *first_slots;
    LLVMValueRef *entry_states; ///< Of its entry. NULL if it never returns, since a plain jump will then do.
};

static unsigned pass(const struct dispatch_loop *loop, unsigned slot, LLVMValueRef value) {
    LLVMValueRef *words = words_of(value);
    for (unsigned i = 0; i < words_in(LLVMTypeOf(value)); i++) write_variable(loop->slots[slot++], words[i]);
    return slot;
}

static LLVMValueRef receive(const struct dispatch_loop *loop, unsigned slot, LLVMTypeRef type) {
    LLVMValueRef *words = zero_words(words_in(type));
    for (unsigned i = 0; i < words_in(type); i++) words[i] = read_variable(loop->slots[slot + i]);
    return value_in(words, 0, type);
}

static unsigned passing_slots_of(LLVMValueRef function) {
    unsigned count = FIRST_ARGUMENT_SLOT;
    for (unsigned i = 0; i < LLVMCountParams(function); i++) count += words_in(LLVMTypeOf(LLVMGetParam(function, i)));
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    return LLVMTypeIsSized(result) && words_in(result) > count ? words_in(result) : count;
}

static void lower_return(const struct flattening *flattening, size_t index, LLVMValueRef instruction,
                         LLVMValueRef state) {
    const struct dispatch_loop *loop = &flattening->loop;
    insert_before(instruction);
    clear_slots(loop, LLVMGetNumOperands(instruction) ? pass(loop, 0, LLVMGetOperand(instruction, 0)) : 0,
                flattening->passing_slots);
    clear_slots(loop, (unsigned)flattening->first_slots[index], loop->slot_count);
    go_to_state(loop, state, loop->header);
    LLVMInstructionEraseFromParent(instruction);
}

static void open_function(struct flattening *flattening, size_t index) {
    LLVMValueRef function = flattening->graph.nodes[index].function, way_back = NULL;
    insert_before(ir_first_instruction(function));
    LLVMValueRef return_address = receive(&flattening->loop, RETURN_ADDRESS_SLOT, word_type());
    for (unsigned i = 0, slot = FIRST_ARGUMENT_SLOT; i < LLVMCountParams(function); i++) {
        LLVMValueRef parameter = LLVMGetParam(function, i);
        LLVMReplaceAllUsesWith(parameter, receive(&flattening->loop, slot, LLVMTypeOf(parameter)));
        slot += words_in(LLVMTypeOf(parameter));
    }
    FOR_EACH_INSTRUCTION(instruction, function) {
        enum builtin builtin = builtin_of(instruction);
        if (builtin == BUILTIN_RETURN_TO) way_back = LLVMGetOperand(instruction, 0);
        if (builtin == BUILTIN_RETURN_TO || builtin == BUILTIN_RETURN_ADDRESS)
            ir_replace(instruction, return_address);
        else if (LLVMIsAReturnInst(instruction))
            lower_return(flattening, index, instruction, way_back);
    }
    if (way_back) flattening->entry_states[index] = add_state(&flattening->loop, LLVMGetEntryBasicBlock(function));
}

static void lower_call(struct flattening *flattening, size_t caller, const struct suspend_point *point) {
    struct dispatch_loop *loop = &flattening->loop;
    LLVMValueRef call = point->call;
    size_t callee = callee_index(&flattening->graph, call);
    if (point->count && flattening->graph.nodes[callee].cycle == flattening->graph.nodes[caller].cycle)
        ir_fatal(call, "internal error: a value is live across a recursive call");
    unsigned first = (unsigned)flattening->first_slots[caller], slot = FIRST_ARGUMENT_SLOT;
    carry_in_variables(point, loop->slots + first, loop->slot_count - first);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) slot = pass(loop, slot, LLVMGetOperand(call, i));
    clear_slots(loop, slot, flattening->passing_slots);
    split_block_before(call);
    if (flattening->entry_states[callee]) {
        pass(loop, RETURN_ADDRESS_SLOT, add_state(loop, LLVMGetInstructionParent(call)));
        go_to_state(loop, flattening->entry_states[callee], loop->header);
    } else {
        LLVMBuildBr(builder(), LLVMGetEntryBasicBlock(ir_callee(call)));
    }
    insert_before(call);
    ir_replace(call, LLVMGetFirstUse(call) ? receive(loop, 0, LLVMTypeOf(call)) : NULL);
}

static void lower_suspend_point(struct flattening *flattening, size_t caller, const struct suspend_point *point) {
    if (!is_yield(point->call)) {
        lower_call(flattening, caller, point);
        return;
    }
    insert_before(point->call);
    clear_slots(&flattening->loop, 0, flattening->passing_slots);
    suspend_at(&flattening->loop, point, (unsigned)flattening->first_slots[caller], flattening->loop.header);
    LLVMInstructionEraseFromParent(point->call);
}

/// A thread that returns from the kernel, or stops, goes to one last block.
static void merge_exits(LLVMModuleRef module, LLVMValueRef root) {
    LLVMBasicBlockRef last = ir_add_block(root);
    FOR_EACH_IN_MODULE(instruction, module) {
        bool ends =
            LLVMIsAUnreachableInst(instruction) || (LLVMIsAReturnInst(instruction) && instruction_function == root);
        if (ends) insert_before(instruction);
        if (ends) LLVMBuildBr(builder(), last);
        if (ends || builtin_of(instruction) == BUILTIN_STOP) LLVMInstructionEraseFromParent(instruction);
    }
    insert_at_end(last);
    LLVMBuildRetVoid(builder());
}

static void move_blocks(LLVMValueRef function, LLVMValueRef root) {
    FOR_EACH_INSTRUCTION(instruction, function)
        if (LLVMIsAAllocaInst(instruction))
            ir_replace(instruction, add_variable(root, LLVMGetAllocatedType(instruction)));
    FOR_EACH_BLOCK(block, function) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(root, block);
    }
    LLVMDeleteFunction(function);
}

/// Returns how many slots the dispatch loop needs.
static unsigned plan_slots(struct flattening *flattening) {
    const struct call_graph *graph = &flattening->graph;
    for (size_t i = 0; i < graph->functions.count; i++) {
        struct value_set calls = {0};
        for (size_t j = 0; j < graph->nodes[i].calls.count; j++) value_set_add(&calls, graph->nodes[i].calls.items[j]);
        add_yields(graph->nodes[i].function, &calls);
        flattening->points[i] = plan_suspend_points(graph->nodes[i].function, &calls);
        value_set_free(&calls);
        flattening->first_slots[i] = flattening->points[i].slot_count;
        unsigned passing = passing_slots_of(graph->nodes[i].function);
        if (passing > flattening->passing_slots) flattening->passing_slots = passing;
    }
    unsigned waiting = (unsigned)stack_up(graph, flattening->first_slots);
    for (size_t i = 0; i < graph->functions.count; i++) flattening->first_slots[i] += flattening->passing_slots;
    return flattening->passing_slots + waiting;
}

void flatten_calls(struct unit *unit) {
    struct flattening flattening = {.graph = call_graph_of(unit->function)};
    size_t count = flattening.graph.functions.count;
    flattening.points = allocate(count, sizeof *flattening.points);
    flattening.first_slots = allocate(count, sizeof *flattening.first_slots);
    flattening.entry_states = new_values(count);
    merge_exits(unit->module, unit->function);
    // If no call returns, nothing comes back to the switch, and no loop is left.
    flattening.loop = open_dispatch_loop(unit->function, plan_slots(&flattening));

    for (size_t i = 0; i + 1 < count; i++) open_function(&flattening, i);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < flattening.points[i].count; j++)
            lower_suspend_point(&flattening, i, &flattening.points[i].items[j]);
        suspend_points_free(&flattening.points[i]);
    }
    for (size_t i = 0; i + 1 < count; i++) move_blocks(flattening.graph.nodes[i].function, unit->function);
    run_gpu_passes(unit->module, "lower-switch,unreachableblockelim,mem2reg");
    free(flattening.first_slots);
    free(flattening.points);
    call_graph_free(&flattening.graph);
}
