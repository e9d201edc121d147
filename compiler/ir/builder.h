// Building and rearranging LLVM IR, in few words. Everything is built at one current place.
#pragma once

#include "compiler/ir/ir.h"

enum { WORD_BYTES = 4, WORD_BITS = 32 };

static inline uint64_t round_up(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit * unit; }

// Types

LLVMTypeKind kind_of(LLVMValueRef value);
LLVMTypeRef word_type(void);
bool is_aggregate(LLVMTypeRef type);
/// The data layout that every module has. set_layout comes first.
void set_layout(LLVMModuleRef module);
LLVMTargetDataRef layout(void);
/// The bits of a value of this type, without the padding after it.
uint64_t bits_in(LLVMTypeRef type);
/// The bits of a value, or of each element of a vector.
uint64_t scalar_bits(LLVMValueRef value);
/// The members of a struct, an array or a vector.
unsigned member_count(LLVMTypeRef type);
LLVMTypeRef member_type(LLVMTypeRef type, unsigned index);
uint64_t member_bit_offset(LLVMTypeRef type, unsigned index);

/// Whether this is a vector whose elements are not whole bytes.
bool is_bit_vector(LLVMValueRef value);
/// Such a constant, as the array of bytes that it is in memory.
LLVMValueRef packed_bytes(LLVMValueRef vector);

uint64_t alignment_of_variable(LLVMValueRef global);

/// What a getelementptr adds to its pointer: a constant, and each index that is not one times its scale.
struct offsets {
    int64_t constant;
    struct term {
        LLVMValueRef index;
        int64_t scale;
    } *terms;
    size_t count;
};
struct offsets offsets_of(LLVMValueRef address);

/// Whether this calls the intrinsic `name`, as in "fshl", for any types.
bool is_intrinsic(LLVMValueRef instruction, const char *name);

/// Whether this is a load that is neither volatile nor atomic.
bool is_plain_load(LLVMValueRef instruction);
/// Whether a load reads memory that nothing writes while the kernel runs.
bool is_invariant(LLVMValueRef load);
void mark_invariant(LLVMValueRef load);

// The place

LLVMBuilderRef here(void);
void place_before(LLVMValueRef instruction);
/// The first place where an instruction's or a parameter's value can be used.
void place_after(LLVMValueRef value);
void place_at_end(LLVMBasicBlockRef block);
/// For operations on constants, which fold.
void place_nowhere(void);
/// Where operand `index` is needed: before the user, or for a phi at the end of the block that it comes from.
void place_at_use(LLVMValueRef user, unsigned index);
/// Together these give each use of a value a replacement of its own. The first returns whether there is a use left.
bool place_at_first_use(LLVMValueRef value);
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
/// Calls the intrinsic `name`, as in "llvm.fma", for the type of its first argument.
LLVMValueRef build_intrinsic(const char *name, LLVMValueRef *arguments, unsigned count);
void add_incoming(LLVMValueRef phi, LLVMValueRef value, LLVMBasicBlockRef block);

/// A new alloca for mem2reg to remove. The place stays as it was.
LLVMValueRef add_variable(LLVMValueRef function, LLVMTypeRef type);
LLVMValueRef read_variable(LLVMValueRef variable);
void write_variable(LLVMValueRef variable, LLVMValueRef value);

// Blocks

/// A new block in the function of the current place.
LLVMBasicBlockRef new_block(void);
/// Moves what comes before `instruction` into a new block, which takes over the edges into the old one. The place is
/// the end of the new block, which has no terminator yet.
void cut_before(LLVMValueRef instruction);
/// Ends the current block with a jump to the start of the block of `instruction`.
void jump_to(LLVMValueRef instruction);

/// Runs LLVM's passes, with the costs of a GPU.
void run_passes(LLVMModuleRef module, const char *passes);
