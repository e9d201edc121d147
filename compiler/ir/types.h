// Types, their sizes, and constants.
#pragma once

#include "compiler/ir/llvm.h"
#include "compiler/support/support.h"

#include <llvm-c/Target.h>

/// The one context that everything lives in.
LLVMContextRef ir_context(void);
LLVMTypeRef ir_void_type(void);
LLVMTypeRef ir_integer_type(unsigned bits);
LLVMTypeRef ir_pointer_type(unsigned address_space);
/// The element of a vector, or else the type itself.
LLVMTypeRef ir_scalar_type(LLVMTypeRef type);
/// `scalar`, or if `type` is a vector then as many of them.
LLVMTypeRef ir_same_shape(LLVMTypeRef type, LLVMTypeRef scalar);
LLVMValueRef ir_i32(uint32_t value);
LLVMValueRef ir_i64(uint64_t value);

/// The type of a function that takes these arguments.
LLVMTypeRef ir_call_type(LLVMTypeRef result, LLVMValueRef *arguments, unsigned count);
/// Whether it is _Float16 or __bf16.
bool is_short_real(LLVMTypeRef type);
bool is_double(LLVMTypeRef type);
/// The bytes that a value of this type takes in an array.
uint64_t ir_size_of(LLVMModuleRef module, LLVMTypeRef type);

/// Arrays of nulls, which live until the process ends.
static inline LLVMValueRef *new_values(size_t count) { return (LLVMValueRef *)allocate(count, sizeof(LLVMValueRef)); }
static inline LLVMTypeRef *new_types(size_t count) { return (LLVMTypeRef *)allocate(count, sizeof(LLVMTypeRef)); }

enum { WORD_BYTES = 4, WORD_BITS = 32 };

static inline uint64_t round_up(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit * unit; }

LLVMTypeKind kind_of(LLVMValueRef value);
LLVMTypeRef word_type(void);
bool is_aggregate(LLVMTypeRef type);
/// The portable data layout. set_layout comes first.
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
