// SPIR-V has no recursion, and drivers inline every call however large. So a real call is a jump that leaves its number
// in a variable, and a return is a switch on that number.
#include "tools/cgpu-cc/spirv/calls.h"
#include "tools/cgpu-cc/spirv/carry.h"
#include "tools/cgpu-cc/spirv/stages.h"

#include <stdlib.h>

/// The variables through which a function is called, and the switch through which it returns.
struct linkage {
    LLVMValueRef *parameters, result, return_address, way_back;
    uint32_t call_count;
};

static struct linkage open_function(LLVMValueRef function, LLVMValueRef root) {
    unsigned count = LLVMCountParams(function);
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    struct linkage linkage = {.parameters = (LLVMValueRef *)allocate(count, sizeof(LLVMValueRef)),
                              .result = LLVMGetTypeKind(result) == LLVMVoidTypeKind ? NULL : add_variable(root, result),
                              .return_address = add_variable(root, word_type())};
    place_before(ir_first_instruction(function));
    for (unsigned i = 0; i < count; i++) {
        linkage.parameters[i] = add_variable(root, LLVMTypeOf(LLVMGetParam(function, i)));
        LLVMReplaceAllUsesWith(LLVMGetParam(function, i), read_variable(linkage.parameters[i]));
    }
    LLVMBasicBlockRef leave = new_block(), nowhere = new_block();
    FOR_EACH_INSTRUCTION(instruction, function) {
        enum builtin builtin = builtin_of(instruction);
        if (builtin != BUILTIN_RETURN_ADDRESS && builtin != BUILTIN_RETURN_TO && !LLVMIsAReturnInst(instruction))
            continue;
        place_before(instruction);
        if (builtin == BUILTIN_RETURN_TO) write_variable(linkage.return_address, LLVMGetOperand(instruction, 0));
        if (builtin == NO_BUILTIN && linkage.result) write_variable(linkage.result, LLVMGetOperand(instruction, 0));
        if (builtin == NO_BUILTIN) LLVMBuildBr(here(), leave);
        ir_replace(instruction, builtin == BUILTIN_RETURN_ADDRESS ? read_variable(linkage.return_address) : NULL);
    }
    place_at_end(nowhere);
    LLVMBuildUnreachable(here());
    place_at_end(leave);
    linkage.way_back = LLVMBuildSwitch(here(), read_variable(linkage.return_address), nowhere, 0);
    return linkage;
}

static void jump_into(LLVMValueRef call, struct linkage *callee) {
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        write_variable(callee->parameters[i], LLVMGetOperand(call, i));
    LLVMValueRef number = ir_i32(callee->call_count++);
    write_variable(callee->return_address, number);
    cut_before(call);
    LLVMBuildBr(here(), LLVMGetEntryBasicBlock(ir_callee(call)));
    LLVMAddCase(callee->way_back, number, LLVMGetInstructionParent(call));
    place_before(call);
    ir_replace(call, callee->result ? read_variable(callee->result) : NULL);
}

/// A thread that returns from the kernel, or stops, goes to one last block.
static void gather_exits(LLVMModuleRef module, LLVMValueRef root) {
    LLVMBasicBlockRef last = ir_add_block(root);
    FOR_EACH_IN_MODULE(instruction, module) {
        bool ends =
            LLVMIsAUnreachableInst(instruction) || (LLVMIsAReturnInst(instruction) && instruction_function == root);
        if (ends) place_before(instruction);
        if (ends) LLVMBuildBr(here(), last);
        if (ends || builtin_of(instruction) == BUILTIN_STOP) LLVMInstructionEraseFromParent(instruction);
    }
    place_at_end(last);
    LLVMBuildRetVoid(here());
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

void flatten_calls(struct unit *unit) {
    LLVMValueRef root = unit->function;
    struct call_graph graph = call_graph_of(root);
    size_t count = graph.functions.count;
    struct crossings *crossings = allocate(count, sizeof *crossings);
    struct linkage *linkages = allocate(count, sizeof *linkages);
    uint64_t *first_slots = allocate(count, sizeof *first_slots);
    for (size_t i = 0; i < count; i++) {
        crossings[i] = plan_crossings(graph.nodes[i].function, &graph.nodes[i].calls);
        first_slots[i] = crossings[i].slot_count;
    }
    unsigned slot_count = (unsigned)stack_up(&graph, first_slots);
    LLVMValueRef *slots = add_slot_variables(root, slot_count);

    gather_exits(unit->module, root);
    for (size_t i = 0; i + 1 < count; i++) linkages[i] = open_function(graph.nodes[i].function, root);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < crossings[i].count; j++) {
            const struct crossing *crossing = &crossings[i].items[j];
            size_t callee = callee_index(&graph, crossing->call);
            if (crossing->count && graph.nodes[callee].cycle == graph.nodes[i].cycle)
                ir_fatal(crossing->call, "internal error: a value is live across a recursive call");
            carry_in_variables(crossing, slots + first_slots[i], slot_count - (unsigned)first_slots[i]);
            jump_into(crossing->call, &linkages[callee]);
        }
        crossings_free(&crossings[i]);
    }
    for (size_t i = 0; i + 1 < count; i++) {
        move_blocks(graph.nodes[i].function, root);
        free((void *)linkages[i].parameters);
    }
    run_passes(unit->module, "lower-switch,unreachableblockelim,mem2reg");
    free((void *)slots);
    free(first_slots);
    free(linkages);
    free(crossings);
    call_graph_free(&graph);
}
