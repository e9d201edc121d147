// Any value as a row of 32-bit words, laid out as it is in memory.
#pragma once

#include "compiler/ir/builder.h"

unsigned words_in(LLVMTypeRef type);
/// A new array of words of zero, with one more at its end.
LLVMValueRef *zero_words(unsigned count);
/// A new array of the value's words. Padding is zero.
LLVMValueRef *words_of(LLVMValueRef value);
/// The value of this type that starts at bit `offset`.
LLVMValueRef value_in(const LLVMValueRef *words, uint64_t offset, LLVMTypeRef type);
/// Overwrites `count` bits of `to` with bits of `from`.
void copy_bits(LLVMValueRef *to, uint64_t to_offset, const LLVMValueRef *from, uint64_t from_offset, uint64_t count);
