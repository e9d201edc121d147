// Stages, and parts of stages, that several targets use.
#pragma once

#include "compiler/ir/ir.h"
#include "compiler/target.h"

LLVMValueRef kernel_function(const struct job *job, size_t index);

/// Calls `action` on each function that exactly one kernel can reach, with that kernel's index.
void for_each_owned_function(struct job *job, void (*action)(struct job *job, LLVMValueRef function, size_t kernel));

/// Bytes for a function's locals and its copies of arguments, and an allowance for the call.
uint64_t frame_size(LLVMValueRef function);

/// Sets each kernel's shared and private sizes from what it reaches now. A variable is shared if ir_is_shared says so,
/// or if it is in `shared_address_space` and that is not 0.
void measure_kernels(struct job *job, unsigned shared_address_space);

/// Measures the kernels, and refuses one with over `limit` bytes of shared variables. `advice` ends the message.
void limit_shared_memory(struct job *job, unsigned address_space, uint32_t limit, const char *vendor,
                         const char *advice);

/// LLVM then runs on the function only the passes that it must.
void forbid_optimizing(LLVMValueRef function);

/// Unless the job asks for it.
void strip_debug_info(struct job *job);

/// Makes the support functions internal, and gives every internal symbol a plain name that is reserved to us, so that
/// none clashes with a word of the assembler or a function of the driver.
void hide_internal_symbols(struct job *job);
#define LOCAL_PREFIX "__cgpu_local_"
/// What the user's exported symbols start with while the library is linked.
#define USER_PREFIX "user."

/// Before anything is inlined. Merges the calls that mark_pure_math marked where their arguments are the same, and
/// hoists them out of loops.
void share_pure_math(LLVMModuleRef module);

/// Before the optimizer. Lowers the inliner's threshold in the kernels that would grow too much, and changes no other.
/// The target's inliner takes a callee that is larger by `bonus_for_locals` instructions, if it is given a local's
/// address.
void limit_inlining(struct job *job, unsigned bonus_for_locals);

/// Before the optimizer, from -O2. Unrolls the short loops that keep a small local array out of registers.
void unroll_over_local_arrays(struct job *job);

/// Before the optimizer. Keeps rolled the loops that recurse, so that lanes in different turns share one call.
void keep_recursive_loops(LLVMModuleRef module);

/// Runs the standard pipeline for the job's level, which at -O0 optimizes the library alone, and then removes empty
/// assembly and conversions to __bf16. Needs the job's machine.
void optimize(struct job *job);

/// After the optimizer. Leaves no very long chain of integer sums and products.
void cut_long_sums(LLVMModuleRef module);

/// Before variables move to their address spaces. Leaves no very long array of addresses.
void cut_pointer_tables(LLVMModuleRef module);

/// Such a function is never cut or split, since its sums must stay in registers and its products be scheduled.
bool multiplies_tiles(LLVMValueRef function);

/// After the optimizer. Cuts each block of more instructions into short ones, which the code generator will not join.
void cut_long_blocks(LLVMValueRef function, size_t max_length);
enum { MAX_GPU_BLOCK_LENGTH = 4000 };

/// After the optimizer. Moves most of each function that has over `max_blocks` into new ones, with a temporary file in
/// `folder`. Needs loops of one entry, and keeps them so. A call passes through at most OUTLINING_ROUNDS such pieces.
void outline_regions(LLVMModuleRef module, const char *folder, unsigned max_blocks);
enum { OUTLINING_ROUNDS = 2 };
bool is_outlined(LLVMValueRef function);

/// Has lld turn a relocatable object into a shared one, which it appends to `code`.
void link_shared_object(const struct job *job, const struct text *object, const struct strings *flags,
                        struct text *code);

/// Builds a call that reports a failure and stops the thread. It must come before the library is pruned.
void build_abort(const char *site, const char *message);

/// Builds a call of SYMBOL_STACK_MARK.
LLVMValueRef build_stack_mark(void);
/// After the optimizer, and after the frames are measured. Serves arrays of variable length from the machine's stack.
void use_machine_stack(LLVMModuleRef module);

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

/// After the optimizer. Leaves no work that only restores a NaN's payload next to arithmetic, which may lose it anyway.
void drop_nan_payloads(LLVMModuleRef module);

/// Whether this is a negation or fabs of reals.
bool changes_sign_only(LLVMValueRef instruction);
/// Whether anything but arithmetic may read the value.
bool exposes_bits(LLVMValueRef real);
/// Replaces such an instruction with integer operations.
void change_sign_by_bits(LLVMValueRef instruction);

/// Before LLVM's load-store vectorizer, which would take `((long *)p)[i]` and `((int *)p)[i]` for one address.
void expose_differing_strides(LLVMModuleRef module);

/// After the optimizer, for NVIDIA and AMD. Leaves none of the shapes that both of LLVM's code generators get wrong.
void avoid_common_faults(LLVMModuleRef module);

/// Leaves no `byval` parameter of `least_size` bytes or more, and none that is packed, but in a PTX kernel.
void pass_by_reference(LLVMModuleRef module, uint64_t least_size);
