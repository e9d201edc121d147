// LLVM's C API, and all that differs between the releases that cgpu-cc supports: 22 and 23.
#pragma once

#include <llvm-c/Core.h>
#include <llvm/Config/llvm-config.h>
#include <stdbool.h>
#include <stddef.h>

// LLVM 23 has two opcodes for branches in place of LLVMBr, so use LLVMIsABranchInst. It also renumbers the kinds of
// value, which .ci/llvm-23.sh cannot follow, so use LLVMIsA.
#pragma GCC poison LLVMBr LLVMGetValueKind

/// In LLVM 23 a vector of equal reals is a ConstantFP too. Here the name always means one number.
static inline LLVMValueRef ir_as_real_constant(LLVMValueRef value) {
    return LLVMIsAConstantFP(value) && LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMVectorTypeKind ? value : NULL;
}
#define LLVMIsAConstantFP ir_as_real_constant

/// That of the library, whichever the headers are from.
static inline unsigned llvm_release(void) {
    unsigned major;
    LLVMGetVersion(&major, NULL, NULL);
    return major;
}

/// Whether the address of a global's field is a byte offset, which names no type.
static inline bool clang_folds_field_addresses(void) { return llvm_release() >= 23; }
/// Whether expand-variadics passes a pointer of NVIDIA's local address space.
static inline bool llvm_passes_local_argument_lists(void) { return llvm_release() >= 23; }
/// Whether AMD's code generator starts the symbols of an external function's resources with .L too.
static inline bool llvm_keeps_resource_symbols_private(void) { return llvm_release() >= 23; }

#if LLVM_VERSION_MAJOR >= 23
static inline LLVMValueRef ir_as_branch(LLVMValueRef value) {
    return LLVMIsAUncondBrInst(value) ? value : LLVMIsACondBrInst(value);
}
#define LLVMIsABranchInst ir_as_branch
#endif
