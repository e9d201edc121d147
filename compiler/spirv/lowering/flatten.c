// SPIR-V has no recursion, and drivers inline every call however large. So a call that is kept and its return are both
// jumps through a dispatch loop:
//
//     kernel: y = f(x) + z;              case START:   slot0 = AFTER_F, slot1 = x, slot2 = z; state = F; continue;
//     f:      return a * 2;      ->      case F:       state = slot0, slot0 = slot1 * 2; continue;
//                                        case AFTER_F: y = slot0 + slot2;
//
// The first slots pass the return address and the arguments, or the result. The rest hold the values of the functions
// that are waiting, each above its callers'. A recursive call pushes the caller's on the stack.
#include "compiler/ir/call_graph.h"
#include "compiler/ir/words.h"
#include "compiler/spirv/lowering/stack.h"

#include <stdlib.h>

enum { RETURN_ADDRESS_SLOT, FIRST_ARGUMENT_SLOT };

#define KEPT_PREFIX BUILTIN_PREFIX "kept."

/// What is known of one function.
struct flattened {
    struct suspend_points points;
    struct states *states;    ///< Where its entry and the places that it resumes at get their states.
    LLVMBasicBlockRef latch;  ///< Its way to the loop's header, which may be that header.
    LLVMValueRef entry_state; ///< NULL where a plain jump will do.
    bool returns, has_frame, saves_slots;
    LLVMValueRef *kept; ///< For each parameter that all levels of a recursion share, a function that stands for it.
    LLVMValueRef *kept_variables;
    struct saved_slots saved;
    LLVMValueRef resume; ///< The switch that follows `saved.pop`.
};

struct flattening {
    struct call_graph graph;
    struct dispatch_loop loop;
    struct stack stack;
    LLVMValueRef entrance; ///< The jump into the loop.
    unsigned passing_slots;
    LLVMValueRef *long_slots; ///< In a large program, each stands for two passing slots where 64 bits are passed.
    // For each function:
    struct flattened *functions;
    uint64_t *first_slots;
};

/// The return address is a value like any other, so that it is saved like any other.
void expose_return_addresses(struct unit *unit) {
    FOR_EACH_FUNCTION(function, unit->module) {
        if (LLVMIsDeclaration(function) || function == unit->function) continue;
        insert_at_entry(function);
        LLVMValueRef address = build_builtin(BUILTIN_RETURN_ADDRESS, word_type(), NULL, 0);
        FOR_EACH_INSTRUCTION(instruction, function) {
            if (!LLVMIsAReturnInst(instruction)) continue;
            insert_before(instruction);
            build_builtin(BUILTIN_RETURN_TO, ir_void_type(), &address, 1);
        }
    }
}

/// In a large kernel each function gets a switch of its own, so that the ways through it join again within that.
static bool has_groups(const struct unit *unit) { return unit->spills_across_calls && !unit->is_interpreted; }

static bool is_recursive_call(const struct flattening *flattening, size_t caller, LLVMValueRef call) {
    const struct call_graph *graph = &flattening->graph;
    return !is_yield(call) && graph->nodes[callee_index(graph, call)].cycle == graph->nodes[caller].cycle;
}

/// Whether the function recurses only by calling itself, and always passes this parameter on as it is.
static bool is_passed_on(const struct flattening *flattening, size_t index, unsigned parameter) {
    const struct call_node *node = &flattening->graph.nodes[index];
    for (size_t i = 0; i < node->calls.count; i++) {
        LLVMValueRef call = node->calls.items[i];
        if (!is_recursive_call(flattening, index, call)) continue;
        if (ir_callee(call) != node->function ||
            LLVMGetOperand(call, parameter) != LLVMGetParam(node->function, parameter))
            return false;
    }
    return node->is_recursive;
}

/// Such a parameter stays in a variable of its own. For now a pure call stands for it, so that it is not saved, and
/// neither is what can be computed from it.
static void keep_parameters(struct flattening *flattening, size_t index) {
    static unsigned count;
    LLVMValueRef function = flattening->graph.nodes[index].function;
    struct flattened *flattened = &flattening->functions[index];
    flattened->kept = new_values(LLVMCountParams(function));
    flattened->kept_variables = new_values(LLVMCountParams(function));
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        if (flattening->stack.unit->spills_across_calls || !is_passed_on(flattening, index, i)) continue;
        LLVMValueRef parameter = LLVMGetParam(function, i);
        insert_after(parameter);
        LLVMValueRef call = build_call(format_text(KEPT_PREFIX "%u", count++), LLVMTypeOf(parameter), NULL, 0);
        LLVMReplaceAllUsesWith(parameter, call);
        flattened->kept[i] = ir_callee(call);
        ir_add_attribute(flattened->kept[i], LLVMAttributeFunctionIndex, "speculatable", 0);
        flattened->kept_variables[i] = add_variable(flattening->stack.unit->function, LLVMTypeOf(parameter));
    }
}

/// The variable that passes the whole value, or NULL if it goes by words.
static LLVMValueRef long_slot_for(const struct flattening *flattening, unsigned slot, LLVMTypeRef type) {
    return flattening->long_slots && !is_aggregate(type) && bits_in(type) == 64 ? flattening->long_slots[slot / 2]
                                                                                : NULL;
}

static unsigned pass(const struct flattening *flattening, unsigned slot, LLVMValueRef value) {
    LLVMValueRef whole = long_slot_for(flattening, slot, LLVMTypeOf(value)), *words = whole ? NULL : words_of(value);
    if (whole) write_variable(whole, build_bits(value));
    unsigned count = words_in(LLVMTypeOf(value));
    for (unsigned i = 0; words && i < count; i++) write_variable(flattening->loop.slots[slot + i], words[i]);
    return slot + count;
}

static LLVMValueRef receive(const struct flattening *flattening, unsigned slot, LLVMTypeRef type) {
    LLVMValueRef whole = long_slot_for(flattening, slot, type);
    if (whole) return build_from_bits(read_variable(whole), type);
    LLVMValueRef *words = zero_words(words_in(type));
    for (unsigned i = 0; i < words_in(type); i++) words[i] = read_variable(flattening->loop.slots[slot + i]);
    return value_in(words, 0, type);
}

/// A large program has no register to gain by this, and would pay for it at each call.
static void clear_passing_slots(const struct flattening *flattening, unsigned first) {
    if (!flattening->long_slots) clear_slots(&flattening->loop, first, flattening->passing_slots);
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
    clear_passing_slots(flattening,
                        LLVMGetNumOperands(instruction) ? pass(flattening, 0, LLVMGetOperand(instruction, 0)) : 0);
    clear_slots(loop, (unsigned)flattening->first_slots[index], loop->slot_count);
    go_to_state(loop, state, flattening->functions[index].latch);
    LLVMInstructionEraseFromParent(instruction);
}

static void receive_parameters(const struct flattening *flattening, size_t index) {
    LLVMValueRef function = flattening->graph.nodes[index].function;
    const struct flattened *flattened = &flattening->functions[index];
    for (unsigned i = 0, slot = FIRST_ARGUMENT_SLOT; i < LLVMCountParams(function); i++) {
        if (flattened->kept[i]) continue;
        LLVMValueRef parameter = LLVMGetParam(function, i);
        LLVMReplaceAllUsesWith(parameter, receive(flattening, slot, LLVMTypeOf(parameter)));
        slot += words_in(LLVMTypeOf(parameter));
    }
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        if (!flattened->kept[i]) continue;
        FOR_EACH_USE(use, flattened->kept[i]) {
            insert_before(LLVMGetUser(use));
            ir_replace(LLVMGetUser(use), read_variable(flattened->kept_variables[i]));
        }
        LLVMDeleteFunction(flattened->kept[i]);
    }
}

static void open_function(struct flattening *flattening, size_t index) {
    LLVMValueRef function = flattening->graph.nodes[index].function, way_back = NULL;
    insert_before(ir_first_instruction(function));
    LLVMValueRef return_address = receive(flattening, RETURN_ADDRESS_SLOT, word_type());
    receive_parameters(flattening, index);
    FOR_EACH_INSTRUCTION(instruction, function) {
        enum builtin builtin = builtin_of(instruction);
        if (builtin == BUILTIN_RETURN_TO) way_back = LLVMGetOperand(instruction, 0);
        if (builtin == BUILTIN_RETURN_TO || builtin == BUILTIN_RETURN_ADDRESS)
            ir_replace(instruction, return_address);
        else if (LLVMIsAReturnInst(instruction))
            lower_return(flattening, index, instruction, way_back);
    }
    struct flattened *flattened = &flattening->functions[index];
    flattened->returns = way_back != NULL;
    // Each target of plain jumps from afar costs a test in every trip.
    if (flattened->returns || has_groups(flattening->stack.unit))
        flattened->entry_state = add_state(flattened->states, LLVMGetEntryBasicBlock(function));
}

static void pass_arguments(const struct flattening *flattening, size_t caller, LLVMValueRef call) {
    size_t callee = callee_index(&flattening->graph, call);
    const LLVMValueRef *kept = flattening->functions[callee].kept_variables;
    unsigned slot = FIRST_ARGUMENT_SLOT;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        if (!kept[i])
            slot = pass(flattening, slot, LLVMGetOperand(call, i));
        else if (caller != callee)
            write_variable(kept[i], LLVMGetOperand(call, i));
    }
    clear_passing_slots(flattening, slot);
}

/// Makes the blocks that push and pop each slot that one of the function's recursive calls uses.
static void prepare_to_save(struct flattening *flattening, size_t index) {
    struct flattened *flattened = &flattening->functions[index];
    struct value_set slots = {0};
    for (size_t i = 0; i < flattened->points.count; i++) {
        const struct suspend_point *point = &flattened->points.items[i];
        for (size_t j = 0; j < point->count && is_recursive_call(flattening, index, point->call); j++) {
            const LLVMValueRef *first = flattening->loop.slots + flattening->first_slots[index] + point->values[j].slot;
            for (unsigned k = 0; k < words_in(LLVMGetAllocatedType(point->values[j].variable)); k++)
                value_set_add(&slots, first[k]);
        }
    }
    // A frame is enough to make an endless recursion overflow the stack.
    flattened->saves_slots = slots.count || !flattened->has_frame;
    if (!flattened->saves_slots) return;
    flattened->saved = save_slots(&flattening->stack, &flattening->loop, &slots, flattening->entrance);
    flattened->resume = LLVMBuildSwitch(builder(), read_variable(flattening->loop.state), flattened->saved.pop, 0);
    value_set_free(&slots);
}

/// Returns the state to come back with, which leads to the block by way of the pop.
static LLVMValueRef add_state_after_pop(struct flattening *flattening, size_t caller, LLVMBasicBlockRef block) {
    const struct flattened *flattened = &flattening->functions[caller];
    LLVMValueRef state = add_state(flattened->states, flattened->saved.pop);
    if (LLVMGetSwitchDefaultDest(flattened->resume) == flattened->saved.pop)
        LLVMSetSuccessor(flattened->resume, 0, block);
    else
        LLVMAddCase(flattened->resume, state, block);
    return state;
}

static void lower_call(struct flattening *flattening, size_t caller, const struct suspend_point *point) {
    struct dispatch_loop *loop = &flattening->loop;
    LLVMValueRef call = point->call;
    const struct flattened *own = &flattening->functions[caller];
    const struct flattened *callee = &flattening->functions[callee_index(&flattening->graph, call)];
    bool is_recursive = is_recursive_call(flattening, caller, call);
    unsigned first = (unsigned)flattening->first_slots[caller];
    carry_in_variables(point, loop->slots + first, loop->slot_count - first);
    pass_arguments(flattening, caller, call);
    split_block_before(call);
    LLVMBasicBlockRef after = LLVMGetInstructionParent(call);
    if (callee->returns && is_recursive && own->saves_slots) {
        pass(flattening, RETURN_ADDRESS_SLOT, add_state_after_pop(flattening, caller, after));
        go_to_state(loop, callee->entry_state, own->saved.push);
    } else {
        if (callee->returns) pass(flattening, RETURN_ADDRESS_SLOT, add_state(own->states, after));
        if (!callee->returns && is_recursive) grow_stack(&flattening->stack);
        // Bytecode can jump anywhere.
        if (callee->entry_state && !flattening->stack.unit->is_interpreted)
            go_to_state(loop, callee->entry_state, own->latch);
        else
            LLVMBuildBr(builder(), LLVMGetEntryBasicBlock(ir_callee(call)));
    }
    insert_before(call);
    ir_replace(call, LLVMGetFirstUse(call) ? receive(flattening, 0, LLVMTypeOf(call)) : NULL);
}

static void lower_suspend_point(struct flattening *flattening, size_t caller, const struct suspend_point *point) {
    if (!is_yield(point->call)) {
        lower_call(flattening, caller, point);
        return;
    }
    insert_before(point->call);
    clear_passing_slots(flattening, 0);
    suspend_at(&flattening->loop, flattening->functions[caller].states, point,
               (unsigned)flattening->first_slots[caller], flattening->functions[caller].latch);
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

static bool is_convergent(LLVMValueRef instruction) {
    return builtin_of(instruction) == BUILTIN_BARRIER || is_warp_call(instruction);
}

/// Returns how many slots the dispatch loop needs.
static unsigned plan_slots(struct flattening *flattening) {
    const struct call_graph *graph = &flattening->graph;
    for (size_t i = 0; i < graph->functions.count; i++) {
        struct value_set calls = {0};
        for (size_t j = 0; j < graph->nodes[i].calls.count; j++) value_set_add(&calls, graph->nodes[i].calls.items[j]);
        FOR_EACH_INSTRUCTION(instruction, graph->nodes[i].function)
            if (is_yield(instruction)) value_set_add(&calls, instruction);
        keep_parameters(flattening, i);
        if (!flattening->stack.unit->is_interpreted) add_yields(graph->nodes[i].function, &calls);
        flattening->functions[i].points = plan_suspend_points(graph->nodes[i].function, &calls);
        value_set_free(&calls);
        flattening->first_slots[i] = flattening->functions[i].points.slot_count;
        unsigned passing = passing_slots_of(graph->nodes[i].function);
        if (passing > flattening->passing_slots) flattening->passing_slots = passing;
    }
    unsigned waiting = (unsigned)stack_up(graph, flattening->first_slots);
    for (size_t i = 0; i < graph->functions.count; i++) flattening->first_slots[i] += flattening->passing_slots;
    return flattening->passing_slots + waiting;
}

static void assign_states(struct flattening *flattening) {
    size_t count = flattening->graph.functions.count, most = 0;
    for (size_t i = 0; i < count; i++) {
        flattening->functions[i].states = &flattening->loop.states;
        flattening->functions[i].latch = flattening->loop.header;
        if (flattening->functions[i].points.count > most) most = flattening->functions[i].points.count;
    }
    if (!has_groups(flattening->stack.unit)) return;
    struct states *groups = group_states(&flattening->loop, count, most + 1);
    for (size_t i = 0; i < count; i++) {
        flattening->functions[i].states = &groups[i];
        flattening->functions[i].latch = ir_add_block(flattening->stack.unit->function);
        insert_at_end(flattening->functions[i].latch);
        LLVMBuildBr(builder(), flattening->loop.header);
    }
}

static void keep_variable(LLVMValueRef variable) { build_builtin(BUILTIN_KEEP_VARIABLE, ir_void_type(), &variable, 1); }

/// An interpreter has a register for each. As phis they would be copied at every return.
static void keep_variables(const struct flattening *flattening) {
    insert_before(flattening->entrance);
    keep_variable(flattening->loop.state);
    keep_variable(flattening->stack.depth);
    for (unsigned i = 0; i < flattening->loop.slot_count; i++) keep_variable(flattening->loop.slots[i]);
    for (unsigned i = 0; i < flattening->passing_slots / 2; i++) keep_variable(flattening->long_slots[i]);
}

static void note_first_real_call(struct unit *unit, const struct call_node *root) {
    for (size_t i = 0; i < root->calls.count; i++) {
        LLVMValueRef callee = ir_callee(root->calls.items[i]);
        FOR_EACH_INSTRUCTION(instruction, callee) {
            if (!LLVMIsAReturnInst(instruction)) continue;
            add_note(unit, root->calls.items[i], "a real call, through a dispatch loop");
            return;
        }
    }
}

void flatten_calls(struct unit *unit) {
    struct flattening flattening = {.graph = call_graph_of(unit->function), .stack.unit = unit};
    size_t count = flattening.graph.functions.count;
    flattening.functions = allocate(count, sizeof *flattening.functions);
    flattening.first_slots = allocate(count, sizeof *flattening.first_slots);
    if (!unit->is_interpreted) note_first_real_call(unit, &flattening.graph.nodes[count - 1]);
    for (size_t i = 0; i < count && !unit->spills_across_calls; i++)
        separate_resumed_turns(flattening.graph.nodes[i].function, &flattening.graph.nodes[i].calls, is_convergent);
    merge_exits(unit->module, unit->function);
    // If no call returns, nothing comes back to the switch, and no loop is left.
    flattening.loop = open_dispatch_loop(unit->function, plan_slots(&flattening));
    flattening.entrance = LLVMGetBasicBlockTerminator(LLVMGetInsertBlock(builder()));
    flattening.stack = open_stack(unit);
    if (unit->spills_across_calls) flattening.long_slots = new_values(flattening.passing_slots / 2);
    for (unsigned i = 0; flattening.long_slots && i < flattening.passing_slots / 2; i++)
        flattening.long_slots[i] = add_variable(unit->function, ir_integer_type(64));

    assign_states(&flattening);
    for (size_t i = 0; i < count; i++)
        flattening.functions[i].has_frame = lower_frame(&flattening.stack, flattening.graph.nodes[i].function) > 0;
    for (size_t i = 0; i + 1 < count; i++) open_function(&flattening, i);
    for (size_t i = 0; i < count; i++) {
        struct suspend_points *points = &flattening.functions[i].points;
        if (flattening.graph.nodes[i].is_recursive) prepare_to_save(&flattening, i);
        for (size_t j = 0; j < points->count; j++) lower_suspend_point(&flattening, i, &points->items[j]);
        suspend_points_free(points);
    }
    unit->has_dispatch_loop = flattening.loop.states.next > 1;
    for (size_t i = 0; i < count && has_groups(unit); i++) close_states(flattening.functions[i].states);
    close_dispatch_loop(&flattening.loop);
    for (size_t i = 0; i + 1 < count; i++) move_blocks(flattening.graph.nodes[i].function, unit->function);
    if (unit->is_interpreted) keep_variables(&flattening);
    run_gpu_passes(unit->module,
                   unit->is_interpreted ? "unreachableblockelim,mem2reg" : "lower-switch,unreachableblockelim,mem2reg");
    // The stack is checked after a push.
    add_private_bytes(unit, (uint64_t)flattening.stack.largest_save * (1 + unit->has_selector));
    free(flattening.first_slots);
    free(flattening.functions);
    call_graph_free(&flattening.graph);
}
