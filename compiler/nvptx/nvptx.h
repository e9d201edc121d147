// The stages of the nvptx target. target.c has their order.
#pragma once

#include "compiler/passes/lowering.h"

enum { NVPTX_GLOBAL = 1, NVPTX_SHARED = 3 };

/// Gives each kernel PTX's calling convention, and its limits as attributes.
void nvptx_mark_kernels(struct job *job);
/// Inlines what must be, and tells the optimizer of each block size that GPU_BLOCK_SIZE has fixed.
void nvptx_fold_block_sizes(struct job *job);

/// Leaves no call of SYMBOL_KERNEL_INDEX.
void nvptx_lower_kernel_index(struct job *job);

/// After the optimizer. Has arithmetic read from constant memory the doubles that do not fit in an instruction.
void nvptx_pool_doubles(LLVMModuleRef module);

/// Leaves no minimum or maximum of bytes or shorts.
void nvptx_widen_extremes(LLVMModuleRef module);

/// Leaves none of the idioms that NVIDIA's assembler simplifies wrongly.
void nvptx_respell_idioms(LLVMModuleRef module);
/// Leaves none of the shapes that the back end gets wrong.
void nvptx_avoid_faults(LLVMModuleRef module);
/// Leaves no loop that has a way out, and also a way round which passes none.
void nvptx_add_loop_exits(LLVMModuleRef module);

/// After the kernels are measured. Counts only the frames that can be live together, where that is less.
void nvptx_measure_deepest_chains(struct job *job);

/// Refuses a kernel or a global with a name that PTX keeps for itself.
void nvptx_refuse_reserved_names(LLVMModuleRef module);
/// Renames for now each global whose name the back end may also use.
void nvptx_mark_clashing_names(LLVMModuleRef module);
/// The names that those globals had.
struct strings nvptx_clashing_names(LLVMModuleRef module);
/// Returns the line with those globals' names back, and others for what the back end called the same.
char *nvptx_resolve_names(const char *line, const struct strings *clashing);

/// Leaves no vector and no 16-bit real in an initializer.
void nvptx_simplify_initializers(LLVMModuleRef module);

/// Returns a shorter form of a line that defines a large variable, or NULL.
char *nvptx_shorten_table(const char *line);

/// Returns what to write instead of a line that NVIDIA's assembler would get wrong, or NULL.
char *nvptx_avoid_assembler_faults(const char *line);

/// Narrows atomics and fences to the device unless they ask for the system, puts fences around an ordered
/// read-modify-write, whose ordering the back end drops, and lets an atomic on private memory act as a plain operation,
/// where the hardware would fault.
void nvptx_lower_atomics(LLVMModuleRef module);

/// The back end refuses initializers that refer to each other in a cycle. This points one edge of each cycle at a
/// declaration whose name ends in NVPTX_FORWARD_SUFFIX. It then puts each variable after those that it refers to, which
/// the back end would otherwise do in an order that differs from run to run. It refuses a chain too long to load.
void nvptx_order_initializers(LLVMModuleRef module);
#define NVPTX_FORWARD_SUFFIX "__cgpu_forward"

/// The last stage. Leaves no function that calls itself by name, in a module that will be compiled separately.
void nvptx_hide_self_calls(struct job *job);
/// Appends SEPARATE_COMPILATION_LINE, if a kernel calls so much code that the driver would be slow to compile it as
/// one.
void nvptx_ask_for_separate_compilation(const struct job *job, struct text *code);

/// Copies PTX, leaving a line table as its only debug information, taking NVPTX_FORWARD_SUFFIX off names, and making
/// one branch of each that hops over a jump.
void nvptx_tidy_text(const char *ptx, const struct strings *clashing, struct text *code);
