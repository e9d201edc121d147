// Steps that several targets take in their `compile`.
#pragma once

#include "compiler/ir/ir.h"
#include "compiler/target.h"

LLVMValueRef kernel_function(const struct job *job, size_t index);

/// Calls `action` on each function that exactly one kernel can reach, with that kernel's index.
void for_each_owned_function(struct job *job, void (*action)(struct job *job, LLVMValueRef function, size_t kernel));

/// Sets each kernel's shared and private sizes from what it reaches now. A variable is shared if ir_is_shared says so,
/// or if it is in `shared_address_space` and that is not 0.
void measure_kernels(struct job *job, unsigned shared_address_space);

/// Makes each call of __cgpu_kernel_index a constant where one kernel reaches it, so this is best done after inlining.
/// The rest read a new variable in `address_space`, which each kernel that needs it sets first. Returns it, or NULL.
LLVMValueRef lower_kernel_index(struct job *job, unsigned address_space);

/// Makes the support functions internal, and gives every internal symbol a plain name that is reserved to us, so that
/// none clashes with a word of the assembler or a function of the driver.
void hide_internal_symbols(struct job *job);
#define LOCAL_PREFIX "__cgpu_local_"
/// What the user's exported symbols start with while the library is linked.
#define USER_PREFIX "user."

/// Runs the standard pipeline for the job's level, which at -O0 optimizes the library alone, and then the steps below.
void optimize(struct job *job, LLVMTargetMachineRef machine, bool vectorize);

/// Replaces an operation with a call of `name` on its operands, once for each element of a vector. A half goes as a
/// float, and an integer of over 64 bits as one of 128.
void replace_with_call(LLVMValueRef instruction, const char *name, bool is_signed);

/// Whether this calls assembly that has no text.
bool is_empty_assembly(LLVMValueRef instruction);
/// After the optimizer. Leaves no such call with operands or a result; and none at all, unless it `keeps_barriers`.
void remove_empty_assembly(LLVMModuleRef module, bool keeps_barriers);

bool is_integer_to_bfloat(LLVMValueRef instruction);
/// Changes the operand of such a conversion to one that a float holds exactly, and that has the same result.
void round_operand_to_odd(LLVMValueRef conversion);
/// After the optimizer, which makes them. Leaves no such conversion.
void lower_bfloat_conversions(LLVMModuleRef module);

/// Whether this is a negation or fabs of reals.
bool changes_sign_only(LLVMValueRef instruction);
/// Whether anything but arithmetic may read the value.
bool exposes_bits(LLVMValueRef real);
/// Replaces such an instruction with integer operations.
void change_sign_by_bits(LLVMValueRef instruction);

/// After the optimizer, for NVIDIA and AMD. Leaves none of the shapes that both of LLVM's code generators get wrong.
void avoid_common_faults(LLVMModuleRef module);

/// Leaves no `llvm.ptrmask`.
void lower_pointer_masks(LLVMModuleRef module);

/// Leaves no `byval` parameter of `least_size` bytes or more, but in a PTX kernel. Needs the portable data layout.
void pass_by_reference(LLVMModuleRef module, uint64_t least_size);
