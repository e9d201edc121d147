// Replaces a lowered kernel with bytecode and an interpreter for it, which a driver compiles in seconds however large
// the kernel was. There is no fixed instruction set: each *shape* of operation that the kernel has gets a handler,
// which is a copy of one such instruction with its operands read from the bytecode or from registers.
//
//     c = a + 8;      ->      bytecode: ADD_SMALL | c << 16, a, 8
//                             handler:  case ADD_SMALL: registers[word[0] >> 16] = registers[word[1]] + word[2];
//
// The registers are words in the driver's private memory. The kernel's own locals are in the private buffer.
#pragma once

#include "compiler/ir/flow.h"
#include "compiler/ir/words.h"
#include "compiler/spirv/lowering/stages.h"

enum { MAX_OPERANDS = 4, RESULT_SHIFT = 16, MAX_VALUE_WORDS = 4 };

/// What becomes of an operation's value. The words after its operands are given, where it has any.
enum outcome {
    OUTCOME_NONE,
    OUTCOME_RESULT, ///< Goes to the register that the first word names.
    OUTCOME_BRANCH, ///< The targets for true and for false, as offsets in the bytecode.
    OUTCOME_JUMP,   ///< The target.
    OUTCOME_TABLE,  ///< The least case, the number of cases, their targets, and the target for any other value.
    OUTCOME_END,
};

struct operation {
    LLVMValueRef model; ///< The instruction that computes the value. NULL if that is just the first operand.
    enum outcome outcome;
    LLVMValueRef result; ///< The instruction or variable whose register gets it.
    /// Constants, instructions and variables. An address is two: a base and a constant offset.
    LLVMValueRef operands[MAX_OPERANDS];
    unsigned operand_count;
};

// operations.c

struct operations {
    struct operation *items;
    size_t count;
};
/// For each node, its operations, which end with that of its terminator. Phis have none.
struct operations *find_operations(const struct flow *flow);
/// Looks through the casts that change no bit.
LLVMValueRef source_of(LLVMValueRef value);
/// Whether this operand of a model is part of its shape, and so not among the operation's.
bool is_fixed_operand(LLVMValueRef model, unsigned index);
bool is_address_operand(LLVMValueRef model, unsigned index);
/// How many words of the registers an instruction or a variable takes.
unsigned register_words(LLVMValueRef value);

// registers.c

struct registers {
    struct value_set values;
    uint32_t *first_words; ///< For each value.
    uint32_t word_count;
};
struct registers allocate_registers(const struct flow *flow, const struct operations *operations);
uint32_t register_of(const struct registers *registers, LLVMValueRef value);

// handlers.c

/// How an operand is written: as a register's number, as one word that is extended with its sign, or in full.
enum encoding { ENCODED_REGISTER, ENCODED_SMALL, ENCODED_CONSTANT };
enum encoding encoding_of(LLVMValueRef operand);

struct handlers {
    struct value_set shapes;
    struct operation *examples; ///< One for each shape.
};
/// The number of the operation's handler.
uint32_t handler_for(struct handlers *handlers, const struct operation *operation);
/// Returns a new function, which runs the bytecode at the unit's `bytecode_offset`.
LLVMValueRef build_interpreter(const struct unit *unit, const struct handlers *handlers);
/// It reads this many words of each operation at once, and so past the bytecode's end.
enum { FETCHED_WORDS = 4 };
