// The calls that stand for SPIR-V instructions, for routines and for support functions.
#pragma once

#include "common/spirv_interface.h"
#include "compiler/ir/ir.h"

/// Which threads may see different values, each level including those before it.
enum variation { SAME_IN_BLOCK, SAME_IN_WARP, DIFFERENT };

enum effect { PURE, ORDERED, CONVERGENT };

/// X(constant, name, effect, the variation of its result). device/spirv/builtins.h declares and explains most.
#define BUILTINS(X)                                                                                  \
    X(BUILTIN_PUSH_WORD, "push_word", PURE, SAME_IN_BLOCK)                                           \
    X(BUILTIN_CONSTANT, "constant", PURE, SAME_IN_BLOCK)                                             \
    X(BUILTIN_WORKGROUP, "workgroup", PURE, SAME_IN_BLOCK)                                           \
    X(BUILTIN_THREAD, "thread", PURE, DIFFERENT)                                                     \
    X(BUILTIN_LANE, "lane", PURE, DIFFERENT)                                                         \
    X(BUILTIN_SUBGROUP_SIZE, "subgroup_size", PURE, SAME_IN_BLOCK)                                   \
    X(BUILTIN_SAME_IN_WARP, "same_in_warp", PURE, SAME_IN_WARP)                                      \
    X(BUILTIN_SHARED, "shared", PURE, SAME_IN_BLOCK)                                                 \
    X(BUILTIN_PRIVATE, "private", PURE, SAME_IN_BLOCK) /* The start of private memory. */            \
    X(BUILTIN_DYNAMIC_OFFSET, "dynamic_offset", PURE, SAME_IN_BLOCK)                                 \
    X(BUILTIN_STACK_USED, "stack_used", ORDERED, DIFFERENT)                                          \
    X(BUILTIN_RETURN_ADDRESS, "return_address", ORDERED, DIFFERENT) /* The call's number. */         \
    X(BUILTIN_RETURN_TO, "return_to", ORDERED, DIFFERENT)           /* Takes that number. */         \
    X(BUILTIN_YIELD, "yield", ORDERED, DIFFERENT)                   /* A trip through the hub. */    \
    X(BUILTIN_BARRIER, "barrier", CONVERGENT, DIFFERENT)                                             \
    X(BUILTIN_SHARED_BARRIER, "shared_barrier", CONVERGENT, DIFFERENT) /* Orders no other memory. */ \
    X(BUILTIN_WARP_BARRIER, "warp_barrier", CONVERGENT, DIFFERENT)                                   \
    X(BUILTIN_BLOCK_FENCE, "block_fence", ORDERED, DIFFERENT)                                        \
    X(BUILTIN_BALLOT, "ballot", CONVERGENT, SAME_IN_WARP)                                            \
    X(BUILTIN_SHUFFLE, "shuffle", CONVERGENT, DIFFERENT)                                             \
    X(BUILTIN_STOP, "stop", ORDERED, DIFFERENT)                                                      \
    X(BUILTIN_SIN, "sin", PURE, SAME_IN_BLOCK)                                                       \
    X(BUILTIN_COS, "cos", PURE, SAME_IN_BLOCK)                                                       \
    X(BUILTIN_EXP2, "exp2", PURE, SAME_IN_BLOCK)                                                     \
    X(BUILTIN_LOG2, "log2", PURE, SAME_IN_BLOCK)                                                     \
    X(BUILTIN_SQRT, "sqrt", PURE, SAME_IN_BLOCK)                                                     \
    X(BUILTIN_RSQRT, "rsqrt", PURE, SAME_IN_BLOCK)                                                   \
    X(BUILTIN_DIVIDE, "divide", PURE, SAME_IN_BLOCK)

#define BUILTIN_CONSTANT_OF(constant, name, effect, variation) constant,
enum builtin { BUILTINS(BUILTIN_CONSTANT_OF) NO_BUILTIN };

/// The builtin that `instruction` calls, or NO_BUILTIN.
enum builtin builtin_of(LLVMValueRef instruction);
/// The builtin's declaration, or NULL if nothing in the module calls it.
LLVMValueRef find_builtin(LLVMModuleRef module, enum builtin builtin);
enum variation builtin_variation(enum builtin builtin);
bool is_pure_builtin(LLVMValueRef instruction);
bool is_warp_call(LLVMValueRef instruction);
/// Tells the optimizer what the module's builtins do.
void describe_builtins(LLVMModuleRef module);
LLVMValueRef build_builtin(enum builtin builtin, LLVMTypeRef result, LLVMValueRef *arguments, unsigned count);
/// Eight bytes of the push constants, as a pointer.
LLVMValueRef build_push_pointer(size_t offset);

// Routines take and give real numbers as bits.

const char *routine_name(enum spirv_routine routine);
/// The routine that `instruction` calls, or SPIRV_ROUTINE_COUNT.
enum spirv_routine routine_of(LLVMValueRef instruction);
bool routine_writes_memory(enum spirv_routine routine);
LLVMValueRef build_routine(enum spirv_routine routine, LLVMTypeRef result, LLVMValueRef *arguments, unsigned count);

// Support functions are optimized only when something needs them.

/// Takes the support functions, which it leaves internal in `module`.
void keep_support_functions(LLVMModuleRef module);
/// A new module whose only function is the one of that name, without SUPPORT_PREFIX.
LLVMModuleRef support_module(const char *name, LLVMValueRef *function);
/// Links in and inlines the support functions that the module calls.
void inline_support_functions(LLVMModuleRef module);
