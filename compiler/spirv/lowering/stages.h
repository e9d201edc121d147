// The stages that lower the portable module to what SPIR-V can say, each with what it leaves true. spirv/target.c has
// their order, and docs/spirv.md explains the design.
#pragma once

#include "compiler/ir/builder.h"
#include "compiler/spirv/builtins.h"
#include "compiler/target.h"

/// The address spaces of lowered loads and stores. A pointer to shared or private memory is an index: of a word, or
/// in a plain access, of a unit of the access's own size. So no pass that compares addresses may follow lower_memory.
enum space { SPACE_GLOBAL = 1, SPACE_SHARED = 3, SPACE_PRIVATE = 5 };

/// The high half of a C pointer to shared or private memory. No device has such addresses.
enum { SHARED_TAG = 0x01000000, PRIVATE_TAG = 0x02000000 };

/// A kernel or a routine, in a module of its own.
struct unit {
    LLVMModuleRef module;
    LLVMValueRef function;
    struct manifest_kernel *kernel; ///< NULL for a routine.
    uint32_t kernel_index;
    uint32_t shared_size, private_size, private_alignment;
    uint32_t stack_start, stack_alignment;
    bool has_stack;          ///< Whether private memory goes on for SPIRV_CONSTANT_STACK_BYTES more.
    bool has_private_buffer; ///< Whether private memory is in the host's buffer, and not in the driver's.
    bool has_selector;       ///< Whether a recursion passes through one, and so takes two frames between checks.
    bool has_dispatch_loop;
    bool spills_across_calls; ///< Whether it has so many real calls that what outlives them is kept in the frames.
    bool has_doubles;         ///< Whether it computes with them. If not, a double that it moves is only 64 bits.
    enum interpretation interpretation; ///< What the user asked for.
    bool is_interpreted;
    struct text bytecode;
    uint64_t bytecode_offset; ///< Where that goes in the module's data.
    uint32_t register_bytes;  ///< Of the interpreter's registers, once there is one.
    struct strings notes;     ///< What makes it slow, for `cgpu inspect`.
};

/// Refuses a kernel that would have too many.
void add_private_bytes(struct unit *unit, uint64_t bytes);
/// Adds "FILE:LINE: text" to the unit's notes.
void add_note(struct unit *unit, LLVMValueRef instruction, const char *text);

// Once for the image

/// Vulkan's atomics reach no further than the device.
void refuse_system_scope(LLVMModuleRef module);

/// Starts the function that reports a failure with BUILTIN_REPORT, which stays until converge_barriers.
void mark_failure_report(LLVMModuleRef module);

/// Moves the support functions out of the module, and tells LLVM what the builtins do.
void prepare_for_optimizer(LLVMModuleRef module);

/// Leaves no assembly, no call through a pointer, and no use of a function but its calls: a function's address is a
/// small number.
void optimize_module(struct job *job);

/// The part of that which follows the optimizer. Where many calls have many targets, they share a *selector*: a
/// function that makes the call for them, and that does not check the stack.
void make_calls_direct(LLVMModuleRef module, LLVMValueRef bad_call);
#define SELECTOR_PREFIX "cgpu.selector"

/// Gives each variable that is not shared an offset in the module's data.
void place_data(struct job *job);
uint64_t data_offset_of(LLVMValueRef global);

// Once for each unit

/// Makes the unit's function one with no parameters, which calls the kernel with the launch's arguments.
void add_entry(struct unit *unit);

/// Turns each sum of a product into llvm.fmuladd, where the options allow.
void fuse_products(struct unit *unit);

/// Turns sums and products of _Float16, and of vectors of it, into calls of routines.
void lower_halves(struct unit *unit);

/// Inlines the calls that do not multiply the code. Leaves no arithmetic on vectors.
void inline_calls(struct unit *unit);

/// Leaves no BUILTIN_DEFERRED_STORE and no BUILTIN_FINISH_STORES.
void defer_copies(struct unit *unit);

/// Turns dot products of bytes into calls of routines.
void find_dot_products(struct unit *unit);

/// Makes vectors of neighbouring loads and stores. Still leaves no arithmetic on vectors.
void merge_accesses(struct unit *unit);

/// Merges the allocas whose lifetimes do not overlap, and leaves no marker of a lifetime.
void share_variables(struct unit *unit);

/// Leaves no switch, and only loops that have one entry. It runs again after each stage that may add either.
void simplify_loops(struct unit *unit);

/// Each function that returns does so through BUILTIN_RETURN_TO.
void expose_return_addresses(struct unit *unit);

/// With `spills_across_calls`, leaves no value live across a real call, and adds the yields that flatten_calls needs.
void spill_across_calls(struct unit *unit);

/// Leaves no alloca and no `byval`. Each recursive function starts with BUILTIN_TAKE_FRAME.
void lay_out_frames(struct unit *unit);

/// Turns memcpy, memmove and memset into loads and stores.
void lower_copies(struct unit *unit);

/// Leaves no use of a variable. Each address is an offset from a builtin that stands for its memory.
void lower_variables(struct unit *unit);

/// Leaves no BUILTIN_IS_SHARED, and no call of a tile function in a kernel that may load a tile from private memory.
void locate_tiles(struct unit *unit);

/// Sets `has_private_buffer`, for a kernel whose locals or code are large.
void choose_private_memory(struct unit *unit);

/// Leaves only aligned loads, stores and atomics, each in one `enum space`, and no getelementptr. Private memory,
/// atomics and volatile accesses go by whole words. With `has_private_buffer`, the program's own accesses to its locals
/// are global ones, and BUILTIN_PRIVATE stays.
void lower_memory(struct unit *unit);

/// Turns divisions of words by a divisor that serves several into products with its reciprocal.
void share_reciprocals(struct unit *unit);

/// Sets `has_doubles`. lower_reals does that too.
void find_doubles(struct unit *unit);

/// Leaves no arithmetic on 16-bit reals. What a driver may round otherwise than C becomes a call of a routine.
void lower_reals(struct unit *unit);

/// Builds from plain operations the intrinsics that SPIR-V lacks.
void lower_intrinsics(struct unit *unit);

/// Moves every function into the unit's, where calls and returns are jumps. It then has one return.
void flatten_calls(struct unit *unit);

/// Leaves no struct, array or integer of over 64 bits, and vectors only where they are loaded and stored.
void split_values(struct unit *unit);

/// With `is_interpreted`, replaces the unit's function with an interpreter of its `bytecode`.
void interpret_kernel(struct unit *unit);

/// Leaves only barriers that a whole block reaches, and warp calls at which the live lanes meet. If threads may leave
/// before a barrier, the kernel gets the predicated form; if they may arrive at different times, the dispatch-loop
/// form.
void converge_barriers(struct unit *unit);

/// Turns the barriers that need not order global memory into BUILTIN_SHARED_BARRIER.
void narrow_barriers(struct unit *unit);

/// Leaves none of the idioms that NVIDIA's driver simplifies wrongly.
void hide_from_nvidia(struct unit *unit);

/// Leaves no loop with several exits whose tests a driver could all fold.
void hide_from_honeykrisp(struct unit *unit);
/// Leaves no loop whose exits carry many values of their own.
void share_exit_values(struct unit *unit);

/// With `has_private_buffer`, leaves no BUILTIN_PRIVATE and no access in SPACE_PRIVATE. It also makes a kernel that was
/// lowered without into its second entry point.
void use_private_buffer(struct unit *unit);
bool uses_private_memory(const struct unit *unit);
