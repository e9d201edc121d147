// Chooses the operations. An address's offset and a branch's comparison are no operations of their own.
#include "compiler/spirv/interpreter/interpreter.h"
#include "compiler/spirv/lowering/memory.h"

#include <stdlib.h>

static bool changes_no_bit(LLVMValueRef value) {
    if (!LLVMIsAInstruction(value)) return false;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    // Only the old value of a compare-and-swap is ever extracted, and its register holds just that.
    if (opcode == LLVMFreeze || opcode == LLVMBitCast || opcode == LLVMExtractValue) return true;
    return (opcode == LLVMIntToPtr || opcode == LLVMPtrToInt) &&
           bits_in(LLVMTypeOf(value)) == bits_in(LLVMTypeOf(LLVMGetOperand(value, 0)));
}

LLVMValueRef source_of(LLVMValueRef value) {
    while (changes_no_bit(value)) value = LLVMGetOperand(value, 0);
    return value;
}

bool is_fixed_operand(LLVMValueRef model, unsigned index) {
    bool is_last = index + 1 == (unsigned)LLVMGetNumOperands(model);
    if (!LLVMIsACallInst(model))
        return is_last && (LLVMIsAExtractElementInst(model) || LLVMIsAInsertElementInst(model));
    return is_last || (routine_of(model) == SPIRV_ROUTINE_COUNT && LLVMIsAConstantInt(LLVMGetOperand(model, index)));
}

bool is_address_operand(LLVMValueRef model, unsigned index) {
    return pointer_of_access(model) && index == (LLVMIsAStoreInst(model) ? 1 : 0);
}

unsigned register_words(LLVMValueRef value) {
    if (LLVMIsAAtomicCmpXchgInst(value)) value = LLVMGetOperand(value, 1);
    return words_in(LLVMIsAAllocaInst(value) ? LLVMGetAllocatedType(value) : LLVMTypeOf(value));
}

static void add_operand(struct operation *operation, LLVMValueRef value) {
    if (operation->operand_count == MAX_OPERANDS) ir_fatal(operation->model, "internal error: too many operands");
    operation->operands[operation->operand_count++] = source_of(value);
}

static bool adds_constant(LLVMValueRef value) {
    return LLVMIsAInstruction(value) && LLVMGetInstructionOpcode(value) == LLVMAdd &&
           LLVMIsAConstantInt(LLVMGetOperand(value, 1));
}

static void add_address(struct operation *operation, LLVMValueRef pointer) {
    LLVMValueRef base = source_of(LLVMIsAIntToPtrInst(pointer) ? LLVMGetOperand(pointer, 0) : pointer);
    LLVMValueRef offset = LLVMConstNull(ir_integer_type((unsigned)bits_in(LLVMTypeOf(base))));
    for (; adds_constant(base); base = source_of(LLVMGetOperand(base, 0)))
        offset = LLVMConstAdd(offset, LLVMGetOperand(base, 1));
    add_operand(operation, base);
    add_operand(operation, offset);
}

static struct operation compute(LLVMValueRef model, enum outcome outcome) {
    struct operation operation = {.model = model, .outcome = outcome};
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(model); i++)
        if (!is_fixed_operand(model, i))
            (is_address_operand(model, i) ? add_address : add_operand)(&operation, LLVMGetOperand(model, i));
    if (outcome == OUTCOME_RESULT) operation.result = model;
    return operation;
}

static struct operation take(LLVMValueRef value, enum outcome outcome, LLVMValueRef result) {
    return (struct operation){.outcome = outcome, .result = result, .operands = {source_of(value)}, .operand_count = 1};
}

static struct operation operation_of(LLVMValueRef instruction) {
    LLVMValueRef variable = LLVMIsAAllocaInst(pointer_of_access(instruction));
    if (variable && LLVMIsALoadInst(instruction)) return take(variable, OUTCOME_RESULT, instruction);
    if (variable) return take(LLVMGetOperand(instruction, 0), OUTCOME_RESULT, variable);
    if (!LLVMIsATerminatorInst(instruction))
        return compute(instruction, LLVMGetFirstUse(instruction) ? OUTCOME_RESULT : OUTCOME_NONE);
    if (LLVMIsASwitchInst(instruction)) return take(LLVMGetOperand(instruction, 0), OUTCOME_TABLE, NULL);
    if (LLVMGetNumSuccessors(instruction) < 2)
        return (struct operation){.outcome = LLVMGetNumSuccessors(instruction) ? OUTCOME_JUMP : OUTCOME_END};
    LLVMValueRef condition = source_of(LLVMGetCondition(instruction));
    return LLVMIsAICmpInst(condition) ? compute(condition, OUTCOME_BRANCH) : take(condition, OUTCOME_BRANCH, NULL);
}

static bool does_nothing(LLVMValueRef instruction) {
    bool clears_variable = LLVMIsAStoreInst(instruction) && LLVMIsUndef(LLVMGetOperand(instruction, 0));
    return clears_variable || changes_no_bit(instruction) || LLVMIsAAllocaInst(instruction) ||
           LLVMIsAPHINode(instruction);
}

/// The values that something reads from a register.
static struct value_set find_read_values(const struct flow *flow) {
    struct value_set read = {0};
    for (size_t node = 0; node < flow->count; node++) {
        FOR_EACH_IN_BLOCK(instruction, flow->nodes[node].block) {
            for (unsigned i = 0; LLVMIsAPHINode(instruction) && i < LLVMCountIncoming(instruction); i++)
                value_set_add(&read, source_of(LLVMGetIncomingValue(instruction, i)));
            if (does_nothing(instruction)) continue;
            struct operation operation = operation_of(instruction);
            for (unsigned i = 0; i < operation.operand_count; i++) value_set_add(&read, operation.operands[i]);
        }
    }
    return read;
}

struct operations *find_operations(const struct flow *flow) {
    struct operations *blocks = allocate(flow->count, sizeof *blocks);
    struct value_set read = find_read_values(flow);
    for (size_t node = 0; node < flow->count; node++) {
        FOR_EACH_IN_BLOCK(instruction, flow->nodes[node].block) {
            bool may_be_folded =
                adds_constant(instruction) || LLVMIsAICmpInst(instruction) || LLVMIsAIntToPtrInst(instruction);
            if (!does_nothing(instruction) && (!may_be_folded || value_set_find(&read, instruction) >= 0))
                APPEND(blocks[node].items, blocks[node].count) = operation_of(instruction);
        }
    }
    value_set_free(&read);
    return blocks;
}
