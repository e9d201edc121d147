// Lays out private memory. A function that cannot recurse has its frame at a fixed place, and the others share a stack
// that follows those frames. stack.h has the rest of that.
//
//     kernel calls f and g, and g calls itself:      | kernel |  f  | g | g | g ...
#include "compiler/ir/call_graph.h"
#include "compiler/spirv/lowering/stages.h"

#include <stdlib.h>

static LLVMValueRef private_address(LLVMValueRef offset) {
    LLVMValueRef start = build_builtin(BUILTIN_PRIVATE, ir_pointer_type(0), NULL, 0);
    return LLVMBuildGEP2(builder(), ir_integer_type(8), start, &offset, 1, "");
}

static void copy_parameters(LLVMValueRef function) {
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        LLVMTypeRef type = ir_byval_type(function, i);
        if (!type) continue;
        LLVMAttributeRef attribute = ir_attribute(function, i + 1, "align");
        unsigned alignment = attribute ? (unsigned)LLVMGetEnumAttributeValue(attribute) : 1;
        LLVMValueRef parameter = LLVMGetParam(function, i), copy = add_variable(function, type);
        if (alignment > LLVMGetAlignment(copy)) LLVMSetAlignment(copy, alignment);
        LLVMReplaceAllUsesWith(parameter, copy);
        insert_after(copy);
        LLVMBuildMemCpy(builder(), copy, alignment, parameter, alignment, ir_i64(LLVMABISizeOfType(layout(), type)));
    }
}

/// Puts each of the function's allocas at `start` plus its offset, unless `start` is NULL. Returns their size.
static uint64_t place_variables(LLVMValueRef function, LLVMValueRef start) {
    struct value_set variables = {0};
    FOR_EACH_INSTRUCTION(instruction, function)
        if (LLVMIsAAllocaInst(instruction)) value_set_add(&variables, instruction);
    uint64_t size = 0;
    for (size_t i = 0; i < variables.count; i++) {
        LLVMValueRef variable = variables.items[i], count = LLVMGetOperand(variable, 0);
        uint64_t offset = round_up(round_up(size, WORD_BYTES), LLVMGetAlignment(variable));
        size = offset + LLVMABISizeOfType(layout(), LLVMGetAllocatedType(variable)) * LLVMConstIntGetZExtValue(count);
        if (!start) continue;
        // An address at each use is cheaper than one that has to be carried across calls.
        while (insert_at_first_use(variable)) replace_first_use(variable, build_offset(private_address(start), offset));
        LLVMInstructionEraseFromParent(variable);
    }
    value_set_free(&variables);
    return size;
}

static bool takes_stack(LLVMValueRef function) {
    FOR_EACH_INSTRUCTION(instruction, function)
        if (builtin_of(instruction) == BUILTIN_TAKE_STACK) return true;
    return false;
}

/// Puts each array of variable length at the stack's end, which stays aligned for the next frame.
static void place_arrays(const struct unit *unit, LLVMValueRef function) {
    FOR_EACH_INSTRUCTION(take, function) {
        if (builtin_of(take) != BUILTIN_TAKE_STACK) continue;
        insert_before(take);
        LLVMValueRef used = build_builtin(BUILTIN_STACK_USED, word_type(), NULL, 0);
        LLVMValueRef end =
            build_with(LLVMAdd, build(LLVMAdd, used, LLVMGetOperand(take, 0)), unit->stack_alignment - 1);
        end = build_with(LLVMAnd, end, -(int64_t)unit->stack_alignment);
        build_builtin(BUILTIN_SET_STACK_USED, ir_void_type(), &end, 1);
        ir_replace(take, private_address(build_with(LLVMAdd, used, unit->stack_start)));
    }
}

/// Returns the frame's size.
static uint64_t use_stack(const struct unit *unit, LLVMValueRef function) {
    uint64_t bytes = round_up(place_variables(function, NULL), unit->stack_alignment);
    LLVMValueRef size = ir_i32((uint32_t)bytes);
    insert_before(ir_first_instruction(function));
    // BUILTIN_FRAME is found from the stack's depth, which an array changes.
    LLVMValueRef start = takes_stack(function) ? build_builtin(BUILTIN_STACK_USED, word_type(), NULL, 0) : NULL;
    build_builtin(BUILTIN_TAKE_FRAME, ir_void_type(), &size, 1);
    if (!start) start = build_builtin(BUILTIN_FRAME, word_type(), NULL, 0);
    place_variables(function, build_with(LLVMAdd, start, unit->stack_start));
    return bytes;
}

static uint32_t frame_alignment(LLVMValueRef function) {
    uint32_t alignment = WORD_BYTES;
    FOR_EACH_INSTRUCTION(instruction, function)
        if (LLVMIsAAllocaInst(instruction) && LLVMGetAlignment(instruction) > alignment)
            alignment = LLVMGetAlignment(instruction);
    return alignment;
}

/// Also finds the unit's alignments.
static void prepare_functions(struct unit *unit, const struct call_graph *graph) {
    unit->private_alignment = unit->stack_alignment = WORD_BYTES;
    for (size_t i = 0; i < graph->functions.count; i++) {
        LLVMValueRef function = graph->nodes[i].function;
        unit->has_stack |= graph->nodes[i].is_recursive || takes_stack(function);
        unit->has_selector |= graph->nodes[i].is_recursive && starts_with(ir_name(function), SELECTOR_PREFIX);
        copy_parameters(function);
        uint32_t alignment = frame_alignment(function);
        if (alignment > unit->private_alignment) unit->private_alignment = alignment;
        if (graph->nodes[i].is_recursive && alignment > unit->stack_alignment) unit->stack_alignment = alignment;
    }
}

void add_private_bytes(struct unit *unit, uint64_t bytes) {
    unsigned long long size = unit->private_size + bytes;
    if (size > SPIRV_MAX_LOCAL_BYTES)
        fatal_at(definition_site(unit->kernel->name),
                 "kernel '%s' needs %llu bytes for each thread's local variables, and vulkan allows %d",
                 unit->kernel->name, size, SPIRV_MAX_LOCAL_BYTES);
    unit->private_size = (uint32_t)size;
}

void lay_out_frames(struct unit *unit) {
    struct call_graph graph = call_graph_of(unit->function);
    size_t count = graph.functions.count;
    prepare_functions(unit, &graph);
    uint64_t *offsets = allocate(count, sizeof *offsets), largest_frame = 0;
    for (size_t i = 0; i < count; i++)
        if (!graph.nodes[i].is_recursive)
            offsets[i] = round_up(place_variables(graph.nodes[i].function, NULL), unit->private_alignment);
    add_private_bytes(unit, stack_up(&graph, offsets));
    unit->stack_start = unit->private_size;
    for (size_t i = 0; i < count; i++) {
        const struct call_node *node = &graph.nodes[i];
        uint64_t size = node->is_recursive ? use_stack(unit, node->function) : 0;
        if (!node->is_recursive) place_variables(node->function, ir_i32((uint32_t)offsets[i]));
        place_arrays(unit, node->function);
        if (size > largest_frame) largest_frame = size;
    }
    // A function checks the stack after it has taken its frame, and may have written there by then.
    add_private_bytes(unit, largest_frame * (1 + unit->has_selector));
    if (find_builtin(unit->module, BUILTIN_SET_STACK_USED)) add_private_bytes(unit, unit->stack_alignment);
    free(offsets);
    call_graph_free(&graph);
}
