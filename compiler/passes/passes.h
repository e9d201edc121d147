// The stages that every target shares, each with what it leaves true. passes.c has their order.
#pragma once

#include "compiler/program.h"

extern const struct stage program_stages[], target_stages[], link_stages[];

// Once for the program

/// Refuses a function or a program that would take too long to compile.
void refuse_oversized(LLVMModuleRef module);
/// The same for one more source, after others of `total` instructions. Returns the new total.
size_t add_size_or_refuse(LLVMModuleRef module, size_t total);

/// Leaves no address of a label, and no `indirectbr`.
void lower_computed_gotos(LLVMModuleRef module);

/// Leaves every `alloca` with a constant size, in its function's first block. The others become calls of the library.
void lower_stack_arrays(LLVMModuleRef module);

/// Gives a call the types of its function's definition, where a CPU would have made the call work. That covers the
/// program's own functions, and those of the library that were declared without a prototype.
void adapt_calls(LLVMModuleRef module);

/// Leaves the signatures sorted and complete, and the manifest with its kernels. `main` becomes a kernel. No code calls
/// a kernel, and no alias, annotation or list of used symbols is left.
void prepare_kernels(struct program *program);

/// Leaves no initializer with the address of a shared or thread-local variable. Code that reads such a constant builds
/// a copy of its own, and any other is refused.
void lower_shared_addresses(struct program *program);
/// That stage's mark on a function, which must last until it is optimized.
#define NO_TABLES_ATTRIBUTE "no-jump-tables"

/// Turns the calls of clang's sanitizer handlers, and traps, into failures that the host reports. Under
/// --checked, a bad call that frees or resizes a block names its line too.
void lower_checks(struct program *program);

/// Checks each constant printf format against its arguments, and moves it into the manifest. No call of the printf
/// family widens a float with double arithmetic.
void lower_printf(struct program *program);

/// Leaves each argument that goes through an ellipsis whole, and aligned as va_arg expects it.
void lower_variadics(struct program *program);

/// Turns what a back end would leave to a runtime library, or would get wrong, into calls of ours.
void lower_runtime_calls(struct program *program);

/// Leaves no call of an accurate function that has a fast form, where the call's flags allow an approximation.
void choose_fast_math(struct program *program);

/// From -O1. Marks the calls of the library's math functions for share_pure_math, and leaves none of sin or cos.
void mark_pure_math(struct program *program);

// Once for each image, in a process of its own

/// Leaves no question about the target in the user's code, and no block that the answers rule out.
void choose_target_paths(struct job *job);

/// Sets `has_local_arrays`. The library's own are few, and on its slow paths.
void find_local_arrays(struct job *job);

/// Links in the layer, and what is used of the library. The user's exported names get USER_PREFIX for now.
void link_library(struct job *job);

/// As adapt_calls, for every function that is defined by now.
void adapt_linked_calls(LLVMModuleRef module);

/// Leaves no call of setjmp, and a longjmp that returns. Its callers return too, as far as the setjmp's function.
void lower_long_jumps(LLVMModuleRef module);

/// Leaves no use of an undefined symbol, unless optimized code would still have one.
void define_dead_symbols(struct job *job);

/// Makes each function that can recurse check its stack first.
void guard_recursion(LLVMModuleRef module);

/// Answers the library's questions about the build, and drops all that no kernel or global reaches.
void prune_library(struct job *job);

/// Refuses what is still undefined, a call of the wrong type, `asm goto` and another target's assembly.
void refuse_unsupported(struct job *job);

/// Takes USER_PREFIX off again.
void restore_user_names(struct job *job);

/// Leaves no padding in a struct that is passed or returned.
void keep_padding(LLVMModuleRef module);

/// Leaves no `llvm.ptrmask`.
void lower_pointer_masks(LLVMModuleRef module);

/// Leaves no variadic function: the caller packs those arguments into a buffer.
void expand_variadics(struct job *job);

/// Leaves no thread-local variable: each is part of a local of the kernels that reach it.
void lower_thread_locals(struct job *job);

/// Leaves no attribute that names a processor or its modes.
void neutralize_attributes(LLVMModuleRef module);

/// Leaves shared variables undefined, and lists the globals in the manifest. Refuses an alignment that would be lost.
void settle_variables(struct job *job);

/// Fills in each kernel's services, features and sizes from all that it can reach.
void describe_kernels(struct job *job);

/// Marks the functions and the calls whose inlining would cost too much time. A huge function is left `optnone`.
void limit_effort(LLVMModuleRef module);
