// SPIR-V has no recursion, and drivers inline every call however large. So a real call and its return are both jumps
// through a hub. Its first slots pass the return address and the arguments, or the result. The rest hold the values of
// the functions that are waiting, each above its callers'.
#include "compiler/ir/call_graph.h"
#include "compiler/ir/dispatch_loop.h"
#include "compiler/ir/words.h"
#include "compiler/spirv/lowering/stages.h"

#include <stdlib.h>

enum { RETURN_ADDRESS_SLOT, FIRST_ARGUMENT_SLOT };

struct flattening {
    struct call_graph graph;
    struct hub hub;
    unsigned passing_slots;
    // For each function:
    struct crossings *crossings;
    uint64_t *first_slots;
    LLVMValueRef *places; ///< Of its entry. NULL if it never returns, since a plain jump will then do.
};

static unsigned pass(const struct hub *hub, unsigned slot, LLVMValueRef value) {
    LLVMValueRef *words = words_of(value);
    for (unsigned i = 0; i < words_in(LLVMTypeOf(value)); i++) write_variable(hub->slots[slot++], words[i]);
    return slot;
}

static LLVMValueRef receive(const struct hub *hub, unsigned slot, LLVMTypeRef type) {
    LLVMValueRef *words = zero_words(words_in(type));
    for (unsigned i = 0; i < words_in(type); i++) words[i] = read_variable(hub->slots[slot + i]);
    return value_in(words, 0, type);
}

static unsigned passing_slots_of(LLVMValueRef function) {
    unsigned count = FIRST_ARGUMENT_SLOT;
    for (unsigned i = 0; i < LLVMCountParams(function); i++) count += words_in(LLVMTypeOf(LLVMGetParam(function, i)));
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    return LLVMTypeIsSized(result) && words_in(result) > count ? words_in(result) : count;
}

static void return_through_hub(const struct flattening *flattening, size_t index, LLVMValueRef instruction,
                               LLVMValueRef place) {
    const struct hub *hub = &flattening->hub;
    insert_before(instruction);
    clear_slots(hub, LLVMGetNumOperands(instruction) ? pass(hub, 0, LLVMGetOperand(instruction, 0)) : 0,
                flattening->passing_slots);
    clear_slots(hub, (unsigned)flattening->first_slots[index], hub->slot_count);
    go_to_place(hub, place, hub->header);
    LLVMInstructionEraseFromParent(instruction);
}

static void open_function(struct flattening *flattening, size_t index) {
    LLVMValueRef function = flattening->graph.nodes[index].function, way_back = NULL;
    insert_before(ir_first_instruction(function));
    LLVMValueRef return_address = receive(&flattening->hub, RETURN_ADDRESS_SLOT, word_type());
    for (unsigned i = 0, slot = FIRST_ARGUMENT_SLOT; i < LLVMCountParams(function); i++) {
        LLVMValueRef parameter = LLVMGetParam(function, i);
        LLVMReplaceAllUsesWith(parameter, receive(&flattening->hub, slot, LLVMTypeOf(parameter)));
        slot += words_in(LLVMTypeOf(parameter));
    }
    FOR_EACH_INSTRUCTION(instruction, function) {
        enum builtin builtin = builtin_of(instruction);
        if (builtin == BUILTIN_RETURN_TO) way_back = LLVMGetOperand(instruction, 0);
        if (builtin == BUILTIN_RETURN_TO || builtin == BUILTIN_RETURN_ADDRESS)
            ir_replace(instruction, return_address);
        else if (LLVMIsAReturnInst(instruction))
            return_through_hub(flattening, index, instruction, way_back);
    }
    if (way_back) flattening->places[index] = add_place(&flattening->hub, LLVMGetEntryBasicBlock(function));
}

static void call_through_hub(struct flattening *flattening, size_t caller, const struct crossing *crossing) {
    struct hub *hub = &flattening->hub;
    LLVMValueRef call = crossing->call;
    size_t callee = callee_index(&flattening->graph, call);
    if (crossing->count && flattening->graph.nodes[callee].cycle == flattening->graph.nodes[caller].cycle)
        ir_fatal(call, "internal error: a value is live across a recursive call");
    unsigned first = (unsigned)flattening->first_slots[caller], slot = FIRST_ARGUMENT_SLOT;
    carry_in_variables(crossing, hub->slots + first, hub->slot_count - first);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) slot = pass(hub, slot, LLVMGetOperand(call, i));
    clear_slots(hub, slot, flattening->passing_slots);
    split_block_before(call);
    if (flattening->places[callee]) {
        pass(hub, RETURN_ADDRESS_SLOT, add_place(hub, LLVMGetInstructionParent(call)));
        go_to_place(hub, flattening->places[callee], hub->header);
    } else {
        LLVMBuildBr(builder(), LLVMGetEntryBasicBlock(ir_callee(call)));
    }
    insert_before(call);
    ir_replace(call, LLVMGetFirstUse(call) ? receive(hub, 0, LLVMTypeOf(call)) : NULL);
}

static void cross_hub(struct flattening *flattening, size_t caller, const struct crossing *crossing) {
    if (builtin_of(crossing->call) != BUILTIN_YIELD) {
        call_through_hub(flattening, caller, crossing);
        return;
    }
    insert_before(crossing->call);
    clear_slots(&flattening->hub, 0, flattening->passing_slots);
    go_round(&flattening->hub, crossing, (unsigned)flattening->first_slots[caller], flattening->hub.header);
    LLVMInstructionEraseFromParent(crossing->call);
}

/// A thread that returns from the kernel, or stops, goes to one last block.
static void gather_exits(LLVMModuleRef module, LLVMValueRef root) {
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

/// Returns how many slots the hub needs.
static unsigned plan_slots(struct flattening *flattening) {
    const struct call_graph *graph = &flattening->graph;
    for (size_t i = 0; i < graph->functions.count; i++) {
        struct value_set calls = {0};
        for (size_t j = 0; j < graph->nodes[i].calls.count; j++) value_set_add(&calls, graph->nodes[i].calls.items[j]);
        add_yields(graph->nodes[i].function, &calls);
        flattening->crossings[i] = plan_crossings(graph->nodes[i].function, &calls);
        value_set_free(&calls);
        flattening->first_slots[i] = flattening->crossings[i].slot_count;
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
    flattening.crossings = allocate(count, sizeof *flattening.crossings);
    flattening.first_slots = allocate(count, sizeof *flattening.first_slots);
    flattening.places = new_values(count);
    gather_exits(unit->module, unit->function);
    // If no call returns, nothing comes back to the hub, and no loop is left.
    flattening.hub = open_hub(unit->function, plan_slots(&flattening));

    for (size_t i = 0; i + 1 < count; i++) open_function(&flattening, i);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < flattening.crossings[i].count; j++)
            cross_hub(&flattening, i, &flattening.crossings[i].items[j]);
        crossings_free(&flattening.crossings[i]);
    }
    for (size_t i = 0; i + 1 < count; i++) move_blocks(flattening.graph.nodes[i].function, unit->function);
    run_gpu_passes(unit->module, "lower-switch,unreachableblockelim,mem2reg");
    free(flattening.first_slots);
    free(flattening.crossings);
    call_graph_free(&flattening.graph);
}
