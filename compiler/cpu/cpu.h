// The stages of the cpu target. target.c has their order.
#pragma once

#include "common/twin.h"
#include "compiler/passes/lowering.h"

/// Before linking. An integer division that a CPU would answer with a signal becomes a reported failure.
void cpu_guard_divisions(struct job *job);

/// Before linking, in a checked build. Tells the twin of each access that may be to shared memory, so that it can find
/// races.
void cpu_watch_accesses(struct job *job);

/// Before linking, in a checked build. Reports a warp call that lanes reach through different calls of its function.
void cpu_check_call_paths(struct job *job);

/// The conversions that the back end may call. Ends with NULL.
extern const char *const cpu_half_conversions[];
/// Keeps those only if the module has 16-bit reals.
void cpu_settle_half_conversions(LLVMModuleRef module);
void cpu_replace_fma_with_software(LLVMModuleRef module);

/// Adds the functions of common/twin.h for each kernel, which becomes internal.
void cpu_add_entry_points(struct job *job);
/// Before a kernel's name, for the function that runs one of its threads, given the argument block.
#define CPU_THREAD_PREFIX RESERVED_PREFIX "thread_"

/// What a processor offers a gang of threads.
struct vector_unit {
    unsigned width;             ///< The most threads in a gang.
    unsigned least_masked_size; ///< The smallest elements that it loads and stores by a mask, or 0 for none.
    bool has_avx512;
};
/// While the module still has its line table. Tells the user's functions from the library's.
void cpu_mark_user_functions(LLVMModuleRef module);
/// Once every symbol has a name, and before the optimizer. Adds a twin_gang_kernel for each kernel with barriers or
/// warp calls, unless it recurses, calls through a pointer or is very large. gangs/gangs.h has the method.
void cpu_vectorize_gangs(struct job *job, const struct vector_unit *unit);

/// After that, and before the optimizer. Gives a small kernel's loop over a row of threads a copy without its guards.
void cpu_version_rows(struct job *job);

/// After the optimizer.
void cpu_avoid_faults(LLVMModuleRef module);

/// Instruments the module, if the job asks for that.
void cpu_sanitize_addresses(struct job *job);
/// Adds what the linker then needs.
void cpu_add_sanitizer_flags(struct strings *flags);

/// Just before the code generator. Leaves no block that it would take long over.
void cpu_cut_long_code(LLVMModuleRef module);
