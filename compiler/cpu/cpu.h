// The stages of the cpu target.
#pragma once

#include "common/twin.h"
#include "compiler/passes/lowering.h"

/// Before linking. An integer division that a CPU would answer with a signal becomes a reported failure.
void cpu_guard_divisions(struct job *job);

/// Before linking. Tells the twin of each access that may be to shared memory, so that it can find races.
void cpu_watch_accesses(struct job *job);

/// Before linking. Reports a warp call that lanes reach through different calls of its function.
void cpu_check_call_paths(struct job *job);

/// Adds the functions of common/twin.h for each kernel, which becomes internal.
void cpu_add_entry_points(struct job *job);

/// After that, and before the optimizer. Gives a small kernel's loop over a row of threads a copy without its guards.
void cpu_version_rows(struct job *job, LLVMTargetMachineRef machine);
