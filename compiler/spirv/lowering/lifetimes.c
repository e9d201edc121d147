// Lets local variables that are never alive at once share their memory, as those of a function inlined many times do.
#include "compiler/spirv/lowering/stages.h"

#include <stdlib.h>

/// The variables whose lifetimes are marked, the largest first.
struct variables {
    struct value_set set;
    bool *overlaps; ///< A square matrix.
};

static uint64_t size_of(LLVMValueRef variable) { return LLVMABISizeOfType(layout(), LLVMGetAllocatedType(variable)); }

static struct variables find_variables(LLVMValueRef function) {
    struct variables variables = {0};
    LLVMValueRef *sorted = NULL;
    size_t count = 0;
    FOR_EACH_INSTRUCTION(marker, function) {
        LLVMValueRef variable = is_intrinsic(marker, "lifetime.start") ? LLVMGetOperand(marker, 0) : NULL;
        if (!LLVMIsAAllocaInst(variable) || LLVMGetOperand(variable, 0) != ir_i32(1)) continue;
        APPEND(sorted, count) = variable;
        size_t position = count - 1;
        for (; position && size_of(sorted[position - 1]) < size_of(variable); position--)
            sorted[position] = sorted[position - 1];
        sorted[position] = variable;
    }
    for (size_t i = 0; i < count; i++) value_set_add(&variables.set, sorted[i]);
    variables.overlaps = allocate(variables.set.count * variables.set.count, sizeof(bool));
    return variables;
}

static bool *overlap(const struct variables *variables, size_t a, size_t b) {
    return &variables->overlaps[a < b ? a * variables->set.count + b : b * variables->set.count + a];
}

/// Follows one variable from each start of its life to the ends, and notes those that start in between.
static void find_overlaps(const struct variables *variables, size_t index) {
    LLVMValueRef variable = variables->set.items[index];
    struct value_set reached = {0};
    FOR_EACH_USE(use, variable)
        if (is_intrinsic(LLVMGetUser(use), "lifetime.start")) value_set_add(&reached, LLVMGetUser(use));
    for (size_t i = 0; i < reached.count; i++) {
        for (LLVMValueRef at = reached.items[i]; at; at = LLVMGetNextInstruction(at)) {
            if (is_intrinsic(at, "lifetime.end") && LLVMGetOperand(at, 0) == variable) break;
            ptrdiff_t other =
                is_intrinsic(at, "lifetime.start") ? value_set_find(&variables->set, LLVMGetOperand(at, 0)) : -1;
            if (other >= 0) *overlap(variables, index, (size_t)other) = true;
            for (unsigned j = 0; LLVMIsATerminatorInst(at) && j < LLVMGetNumSuccessors(at); j++)
                value_set_add(&reached, LLVMGetFirstInstruction(LLVMGetSuccessor(at, j)));
        }
    }
    value_set_free(&reached);
}

/// Moves a variable into the first before it that it can share with, which then overlaps all that either did.
static void find_host(struct variables *variables, size_t guest) {
    LLVMValueRef *items = variables->set.items;
    for (size_t host = 0; host < guest; host++) {
        if (!LLVMGetFirstUse(items[host]) || *overlap(variables, host, guest)) continue;
        for (size_t i = 0; i < variables->set.count; i++) *overlap(variables, host, i) |= *overlap(variables, guest, i);
        if (LLVMGetAlignment(items[guest]) > LLVMGetAlignment(items[host]))
            LLVMSetAlignment(items[host], LLVMGetAlignment(items[guest]));
        LLVMReplaceAllUsesWith(items[guest], items[host]);
        return;
    }
}

void share_variables(struct unit *unit) {
    FOR_EACH_FUNCTION(function, unit->module) {
        struct variables variables = find_variables(function);
        for (size_t i = 0; i < variables.set.count; i++) find_overlaps(&variables, i);
        for (size_t i = 0; i < variables.set.count; i++) find_host(&variables, i);
        value_set_free(&variables.set);
        free(variables.overlaps);
        FOR_EACH_INSTRUCTION(instruction, function)
            if (is_intrinsic(instruction, "lifetime") ||
                (LLVMIsAAllocaInst(instruction) && !LLVMGetFirstUse(instruction)))
                LLVMInstructionEraseFromParent(instruction);
    }
}
