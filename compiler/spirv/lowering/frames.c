// Lays out private memory. A function that cannot recurse has its frame at a fixed place, and the others share a stack
// that follows those frames. Where there is a stack, the first word says how many of its bytes are in use.
//
//     kernel calls f and g, and g calls itself:      | used | kernel |  f  | g | g | g ...
#include "compiler/ir/call_graph.h"
#include "compiler/ir/liveness.h"
#include "compiler/spirv/lowering/stages.h"

#include <stdlib.h>

static LLVMValueRef private_address(LLVMValueRef offset) {
    LLVMValueRef start = build_builtin(BUILTIN_PRIVATE, ir_pointer_type(0), NULL, 0);
    return LLVMBuildGEP2(builder(), ir_integer_type(8), start, &offset, 1, "");
}

static LLVMValueRef stack_used(void) { return LLVMBuildLoad2(builder(), word_type(), private_address(ir_i32(0)), ""); }
static void set_stack_used(LLVMValueRef bytes) { LLVMBuildStore(builder(), bytes, private_address(ir_i32(0))); }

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

/// The return address is a value like any other, so that it is saved like any other.
static void expose_return_address(LLVMValueRef function) {
    insert_before(ir_first_instruction(function));
    LLVMValueRef address = build_builtin(BUILTIN_RETURN_ADDRESS, word_type(), NULL, 0);
    FOR_EACH_INSTRUCTION(instruction, function) {
        if (!LLVMIsAReturnInst(instruction)) continue;
        insert_before(instruction);
        build_builtin(BUILTIN_RETURN_TO, ir_void_type(), &address, 1);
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
        if (!LLVMIsAConstantInt(count)) ir_fatal(variable, "alloca cannot be built for vulkan");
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

/// The slots end where the stack does.
static void save_on_stack(const struct suspend_point *point, unsigned slot_count, uint64_t stack_start) {
    insert_before(point->call);
    LLVMValueRef *slots = pack_slots(point, slot_count);
    for (int is_restoring = 0; is_restoring < 2; is_restoring++) {
        if (is_restoring) insert_after(point->call);
        LLVMValueRef end = private_address(stack_used());
        for (unsigned i = 0; i < slot_count; i++) {
            if (!slots[i]) continue;
            LLVMValueRef address = build_offset(end, stack_start - (uint64_t)(i + 1) * WORD_BYTES);
            slots[i] = is_restoring ? LLVMBuildLoad2(builder(), word_type(), address, "")
                                    : LLVMBuildStore(builder(), slots[i], address);
        }
    }
    unpack_slots(point, slots);
}

/// Returns the frame's size.
static uint64_t use_stack(const struct call_graph *graph, const struct call_node *node, uint64_t stack_start,
                          uint64_t alignment) {
    LLVMValueRef function = node->function;
    insert_before(ir_first_instruction(function));
    LLVMValueRef used = stack_used(), start = LLVMBuildAdd(builder(), used, ir_i32((uint32_t)stack_start), "");
    uint64_t size = round_up(place_variables(function, start), WORD_BYTES);

    struct value_set recursive_calls = {0};
    for (size_t i = 0; i < node->calls.count; i++)
        if (graph->nodes[callee_index(graph, node->calls.items[i])].cycle == node->cycle)
            value_set_add(&recursive_calls, node->calls.items[i]);
    struct suspend_points points = plan_suspend_points(function, &recursive_calls);
    for (size_t i = 0; i < points.count; i++) save_on_stack(&points.items[i], points.slot_count, stack_start);
    size = round_up(size + (points.slot_count ? points.slot_count : 1) * WORD_BYTES, alignment);
    suspend_points_free(&points);
    value_set_free(&recursive_calls);

    insert_after(used);
    set_stack_used(build_with(LLVMAdd, used, (int64_t)size));
    FOR_EACH_INSTRUCTION(instruction, function) {
        if (!LLVMIsAReturnInst(instruction)) continue;
        insert_before(instruction);
        set_stack_used(build_with(LLVMSub, stack_used(), (int64_t)size));
    }
    return size;
}

/// Returns the largest alignment of an alloca.
static uint64_t prepare_functions(struct unit *unit, const struct call_graph *graph) {
    uint64_t alignment = WORD_BYTES;
    for (size_t i = 0; i < graph->functions.count; i++) {
        LLVMValueRef function = graph->nodes[i].function;
        unit->has_stack |= graph->nodes[i].is_recursive;
        copy_parameters(function);
        if (function != unit->function) expose_return_address(function);
        FOR_EACH_INSTRUCTION(instruction, function)
            if (LLVMIsAAllocaInst(instruction) && LLVMGetAlignment(instruction) > alignment)
                alignment = LLVMGetAlignment(instruction);
    }
    return alignment;
}

static void connect_stack(const struct unit *unit) {
    LLVMValueRef query = find_builtin(unit->module, BUILTIN_STACK_USED);
    if (query)
        FOR_EACH_USE(use, query) {
            insert_before(LLVMGetUser(use));
            ir_replace(LLVMGetUser(use), unit->has_stack ? stack_used() : ir_i32(0));
        }
    insert_before(ir_first_instruction(unit->function));
    if (unit->has_stack) set_stack_used(ir_i32(0));
}

void lay_out_frames(struct unit *unit) {
    struct call_graph graph = call_graph_of(unit->function);
    size_t count = graph.functions.count;
    uint64_t alignment = prepare_functions(unit, &graph), first = unit->has_stack ? alignment : 0;
    uint64_t *offsets = allocate(count, sizeof *offsets), largest_frame = 0;
    for (size_t i = 0; i < count; i++)
        if (!graph.nodes[i].is_recursive)
            offsets[i] = round_up(place_variables(graph.nodes[i].function, NULL), alignment);
    uint64_t stack_start = first + stack_up(&graph, offsets);
    for (size_t i = 0; i < count; i++) {
        const struct call_node *node = &graph.nodes[i];
        uint64_t size = node->is_recursive ? use_stack(&graph, node, stack_start, alignment) : 0;
        if (!node->is_recursive) place_variables(node->function, ir_i32((uint32_t)(first + offsets[i])));
        if (size > largest_frame) largest_frame = size;
    }
    // A function checks the stack after it has taken its frame, and may have written there by then.
    unsigned long long private_size = stack_start + largest_frame;
    if (private_size > SPIRV_MAX_PRIVATE_BYTES)
        fatal_at(definition_site(unit->kernel->name),
                 "kernel '%s' needs %llu bytes for each thread's local variables, and vulkan allows %d",
                 unit->kernel->name, private_size, SPIRV_MAX_PRIVATE_BYTES);
    unit->private_size = (uint32_t)private_size;
    connect_stack(unit);
    if (unit->has_stack) run_gpu_passes(unit->module, "mem2reg");
    free(offsets);
    call_graph_free(&graph);
}
