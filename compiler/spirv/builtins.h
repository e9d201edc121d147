// The calls that stand for SPIR-V instructions, for routines and for support functions.
#pragma once

#include "common/spirv_interface.h"
#include "compiler/ir/divergence.h"

enum effect { PURE, ORDERED, CONVERGENT };

/// X(constant, name, effect, the uniformity of its result). device/spirv/builtins.h declares and explains most.
#define BUILTINS(X)                                                                                  \
    X(BUILTIN_PUSH_WORD, "push_word", PURE, UNIFORM_IN_BLOCK)                                        \
    X(BUILTIN_CONSTANT, "constant", PURE, UNIFORM_IN_BLOCK)                                          \
    X(BUILTIN_WORKGROUP, "workgroup", PURE, UNIFORM_IN_BLOCK)                                        \
    X(BUILTIN_THREAD, "thread", PURE, DIVERGENT)                                                     \
    X(BUILTIN_LANE, "lane", PURE, DIVERGENT)                                                         \
    X(BUILTIN_SUBGROUP_SIZE, "subgroup_size", PURE, UNIFORM_IN_BLOCK)                                \
    X(BUILTIN_SAME_IN_WARP, "same_in_warp", PURE, UNIFORM_IN_WARP)                                   \
    X(BUILTIN_SHARED, "shared", PURE, UNIFORM_IN_BLOCK)                                              \
    X(BUILTIN_PRIVATE, "private", PURE, DIVERGENT) /* The start of private memory. */                \
    X(BUILTIN_DYNAMIC_OFFSET, "dynamic_offset", PURE, UNIFORM_IN_BLOCK)                              \
    X(BUILTIN_STACK_USED, "stack_used", ORDERED, DIVERGENT)                                          \
    X(BUILTIN_SET_STACK_USED, "set_stack_used", ORDERED, DIVERGENT)                                  \
    X(BUILTIN_TAKE_STACK, "take_stack", ORDERED, DIVERGENT)         /* For an array. */              \
    X(BUILTIN_TAKE_FRAME, "take_frame", ORDERED, DIVERGENT)         /* Of so many bytes of stack. */ \
    X(BUILTIN_FRAME, "frame", PURE, DIVERGENT)                      /* Its offset there. */          \
    X(BUILTIN_RETURN_ADDRESS, "return_address", ORDERED, DIVERGENT) /* The call's number. */         \
    X(BUILTIN_RETURN_TO, "return_to", ORDERED, DIVERGENT)           /* Takes that number. */         \
    X(BUILTIN_KEEP_VARIABLE, "keep_variable", ORDERED, DIVERGENT)   /* From mem2reg. */              \
    X(BUILTIN_BARRIER, "barrier", CONVERGENT, DIVERGENT)                                             \
    X(BUILTIN_SHARED_BARRIER, "shared_barrier", CONVERGENT, DIVERGENT) /* Orders no other memory. */ \
    X(BUILTIN_WARP_BARRIER, "warp_barrier", CONVERGENT, DIVERGENT)                                   \
    X(BUILTIN_BLOCK_FENCE, "block_fence", ORDERED, DIVERGENT)                                        \
    X(BUILTIN_BALLOT, "ballot", CONVERGENT, UNIFORM_IN_WARP)                                         \
    X(BUILTIN_SHUFFLE, "shuffle", CONVERGENT, UNIFORM_IN_WARP)                                       \
    X(BUILTIN_ACTIVE_BALLOT, "active_ballot", CONVERGENT, DIVERGENT)                                 \
    X(BUILTIN_ACTIVE_SHUFFLE, "active_shuffle", CONVERGENT, DIVERGENT)                               \
    X(BUILTIN_REPORT, "report", ORDERED, DIVERGENT) /* Starts a failure. */                          \
    X(BUILTIN_STOP, "stop", ORDERED, DIVERGENT)                                                      \
    X(BUILTIN_DEFERRED_STORE, "deferred_store", ORDERED, DIVERGENT)                                  \
    X(BUILTIN_FINISH_STORES, "finish_stores", ORDERED, DIVERGENT)                                    \
    X(BUILTIN_IS_SHARED, "is_shared", PURE, UNIFORM_IN_BLOCK)                                        \
    X(BUILTIN_SHARED_WORD, "shared_word", PURE, UNIFORM_IN_BLOCK)                                    \
    X(BUILTIN_TILE, "tile", CONVERGENT, DIVERGENT)                                                   \
    X(BUILTIN_TILE_RESULT, "tile_result", CONVERGENT, DIVERGENT)                                     \
    X(BUILTIN_SIN, "sin", PURE, UNIFORM_IN_BLOCK)                                                    \
    X(BUILTIN_COS, "cos", PURE, UNIFORM_IN_BLOCK)                                                    \
    X(BUILTIN_EXP2, "exp2", PURE, UNIFORM_IN_BLOCK)                                                  \
    X(BUILTIN_LOG2, "log2", PURE, UNIFORM_IN_BLOCK)                                                  \
    X(BUILTIN_SQRT, "sqrt", PURE, UNIFORM_IN_BLOCK)                                                  \
    X(BUILTIN_RSQRT, "rsqrt", PURE, UNIFORM_IN_BLOCK)                                                \
    X(BUILTIN_DIVIDE, "divide", PURE, UNIFORM_IN_BLOCK)

#define BUILTIN_CONSTANT_OF(constant, name, effect, uniformity) constant,
enum builtin { BUILTINS(BUILTIN_CONSTANT_OF) NO_BUILTIN };

/// The builtin that `instruction` calls, or NO_BUILTIN.
enum builtin builtin_of(LLVMValueRef instruction);
/// The builtin's declaration, or NULL if nothing in the module calls it.
LLVMValueRef find_builtin(LLVMModuleRef module, enum builtin builtin);
enum uniformity builtin_uniformity(enum builtin builtin);
bool is_warp_call(LLVMValueRef instruction);
/// The number of the tile function that `instruction` calls, or SPIRV_TILE_FUNCTION_COUNT.
uint32_t tile_function_of(LLVMValueRef instruction);
/// Whether it calls a tile function that loads from global memory, or if not `is_global`, from shared memory.
bool is_tile_load(LLVMValueRef instruction, bool is_global);
/// Tells the optimizer what the module's builtins do.
void describe_builtins(LLVMModuleRef module);
LLVMValueRef build_builtin(enum builtin builtin, LLVMTypeRef result, LLVMValueRef *arguments, unsigned count);
/// Eight bytes of the push constants, as a pointer.
LLVMValueRef build_push_pointer(size_t offset);

// Routines take and give real numbers as bits.

const char *routine_name(enum spirv_routine routine);
/// The routine that `instruction` calls, or SPIRV_ROUTINE_COUNT.
enum spirv_routine routine_of(LLVMValueRef instruction);
/// The same, or the routine that a lowered load of part of a global word is emitted as.
enum spirv_routine routine_for(LLVMValueRef instruction);
bool routine_writes_memory(enum spirv_routine routine);
LLVMValueRef build_routine(enum spirv_routine routine, LLVMTypeRef result, LLVMValueRef *arguments, unsigned count);

// Support functions are optimized only when something needs them.

/// Takes the support functions, which it leaves internal in `module`.
void keep_support_functions(LLVMModuleRef module);
/// A new module whose only function is the one of that name, without SUPPORT_PREFIX.
LLVMModuleRef support_module(const char *name, LLVMValueRef *function);
/// Links in and inlines the support functions that the module calls.
void inline_support_functions(LLVMModuleRef module);
