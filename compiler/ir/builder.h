// Makes instructions. There is one builder, and everything is built at its insertion point.
#pragma once

#include "compiler/ir/ir.h"

// The insertion point

/// For LLVM's own LLVMBuild functions.
LLVMBuilderRef builder(void);
/// What is built there gets the instruction's source position.
void insert_before(LLVMValueRef instruction);
/// The first point where an instruction's or a parameter's value can be used.
void insert_after(LLVMValueRef value);
void insert_at_end(LLVMBasicBlockRef block);
/// After the allocas that start a function.
void insert_at_entry(LLVMValueRef function);
/// For operations on constants, which fold.
void insert_nowhere(void);
/// Where operand `index` is needed: before the user, or for a phi at the end of the block that it comes from.
void insert_at_use(LLVMValueRef user, unsigned index);
/// Together these give each use of a value a replacement of its own. The first returns whether there is a use left.
bool insert_at_first_use(LLVMValueRef value);
void replace_first_use(LLVMValueRef value, LLVMValueRef replacement);

// Values

/// For a vector, each element has that value.
LLVMValueRef constant_like(LLVMValueRef value, int64_t constant);
LLVMValueRef build(LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b);
/// Builds nothing where the constant leaves `a` as it is.
LLVMValueRef build_with(LLVMOpcode opcode, LLVMValueRef a, int64_t constant);
LLVMValueRef build_compare(LLVMIntPredicate predicate, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef build_compare_with(LLVMIntPredicate predicate, LLVMValueRef a, int64_t constant);
LLVMValueRef build_select(LLVMValueRef condition, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef build_resize(LLVMValueRef value, uint64_t bits);
LLVMValueRef build_resize_signed(LLVMValueRef value, uint64_t bits);
/// A scalar as an integer of its size, and back from an integer of any size.
LLVMValueRef build_bits(LLVMValueRef value);
LLVMValueRef build_from_bits(LLVMValueRef bits, LLVMTypeRef type);
/// A real, or each element of a vector of them, as an integer.
LLVMValueRef build_element_bits(LLVMValueRef value);
LLVMValueRef build_pair(LLVMTypeRef type, LLVMValueRef first, LLVMValueRef second);
/// `pointer`, advanced by a constant.
LLVMValueRef build_offset(LLVMValueRef pointer, uint64_t bytes);

/// Calls `name`, declaring it from the arguments' types if the module lacks it.
LLVMValueRef build_call(const char *name, LLVMTypeRef result, LLVMValueRef *arguments, unsigned count);
#define BUILD_CALL(name, result, ...) \
    build_call(name, result, (LLVMValueRef[]){__VA_ARGS__}, COUNT_OF(((LLVMValueRef[]){__VA_ARGS__})))
/// Passes each argument as its parameter's attributes ask.
LLVMValueRef build_call_of(LLVMValueRef function, LLVMValueRef *arguments);
/// Calls assembly, which has side effects if it clobbers memory.
LLVMValueRef build_assembly(LLVMTypeRef result, const char *text, const char *constraints, LLVMValueRef *operands,
                            unsigned count);
/// Calls the intrinsic `name`, as in "llvm.fma", for the type of its first argument.
LLVMValueRef build_intrinsic(const char *name, LLVMValueRef *arguments, unsigned count);
/// A phi in front of `first`, which starts its block.
LLVMValueRef build_phi_before(LLVMValueRef first, LLVMTypeRef type);
void add_incoming(LLVMValueRef phi, LLVMValueRef value, LLVMBasicBlockRef block);
LLVMValueRef incoming_from(LLVMValueRef phi, LLVMBasicBlockRef block);

/// A new alloca for mem2reg to remove. The insertion point stays as it was.
LLVMValueRef add_variable(LLVMValueRef function, LLVMTypeRef type);
/// Has every use of an instruction or a parameter read a new such variable, which it returns.
LLVMValueRef move_to_variable(LLVMValueRef function, LLVMValueRef value);
/// Replaces a phi with a variable that the blocks before it write.
void move_phi_to_variable(LLVMValueRef function, LLVMValueRef phi);
/// Moves the allocas of the first block to its start. SROA and the inliner may leave them anywhere in it.
void gather_allocas(LLVMValueRef function);
LLVMValueRef read_variable(LLVMValueRef variable);
void write_variable(LLVMValueRef variable, LLVMValueRef value);

// Blocks

/// A new block in the function of the insertion point.
LLVMBasicBlockRef new_block(void);
/// Moves what comes before `instruction` into a new block, which takes over the edges into the old one. It leaves
/// the builder at the end of the new block, which has no terminator yet.
void split_block_before(LLVMValueRef instruction);
/// Ends the current block with a jump to the start of the block of `instruction`.
void jump_to(LLVMValueRef instruction);
/// Does both, and returns the jump.
LLVMValueRef start_block_at(LLVMValueRef instruction);
LLVMValueRef first_after_phis(LLVMBasicBlockRef block);
/// Adds a copy of a block that has no phis, and whose values no other block uses. Its successors must have no phis.
LLVMBasicBlockRef copy_block(LLVMBasicBlockRef block);
/// Ends the current block with a test, and goes on in the block for when it holds. Returns the block that follows that,
/// for end_if.
LLVMBasicBlockRef start_if(LLVMValueRef condition);
void end_if(LLVMBasicBlockRef after);
/// Puts the instruction before the block's terminator.
void move_to_end(LLVMValueRef instruction, LLVMBasicBlockRef block);
