// The stages that turn the portable module into an AMD code object, in the order in which target.c runs them.
#pragma once

#include "compiler/passes/lowering.h"

enum amdgcn_space { SPACE_FLAT, SPACE_GLOBAL, SPACE_SHARED = 3, SPACE_CONSTANT, SPACE_PRIVATE };

/// A target ID, as in "gfx90a:sramecc+:xnack-", taken apart.
struct amdgcn_processor {
    const char *name;     ///< For a generic target, its first member.
    const char *family;   ///< The generic target, or NULL.
    const char *label;    ///< The target ID with `name` in it.
    const char *features; ///< As LLVM spells them.
    uint32_t number;      ///< 0x90a for gfx90a.
    uint32_t wave_size;
    /// Assembly that waits until the block, or the device, can see the accesses before it.
    const char *block_wait, *device_wait;
};
/// Ends in fatal() for one that names no processor, or a feature that it lacks.
struct amdgcn_processor amdgcn_parse_target_id(const char *target_id);
/// For a generic target, keeps each function to the family's code. The target machine then only labels the object.
void amdgcn_keep_to_family(LLVMModuleRef module, const struct amdgcn_processor *processor);

/// Notes where the user's code may exit with status 0. It comes before the library is linked.
void amdgcn_mark_exits(struct job *job);
/// Leaves those exits as returns, which end one thread and not its wave. Needs the portable data layout.
void amdgcn_lower_exits(struct job *job);

/// Leaves every access to memory at the same offset under amdgcn's data layout as under the portable one.
void amdgcn_pin_layout(LLVMModuleRef module);
/// A type that amdgcn lays out as the portable module does `type`, and that takes the same indexes.
LLVMTypeRef amdgcn_pinned_type(LLVMTypeRef type);

/// Leaves variables in their address spaces, behind casts, and atomics with the device's scope.
/// Needs amdgcn's data layout.
void amdgcn_place_memory(LLVMModuleRef module);

/// Leaves each kernel an `amdgpu_kernel` whose arguments lie where the manifest says, with its limits as attributes.
void amdgcn_make_kernels(struct job *job);

/// Leaves none of the layer's builtins but the stack's headroom.
void amdgcn_lower_builtins(struct job *job);

/// Before the optimizer. Keeps barriers and warp calls as calls, and has inlined the functions that a loop makes them
/// in.
void amdgcn_expose_warp_calls(LLVMModuleRef module);
/// After the optimizer, with a line table. Leaves the lanes of a wave together at each barrier and warp call, and those
/// calls inlined. Needs loops of one entry, and may leave others.
void amdgcn_converge_warps(struct job *job);

/// The processor's features without those that the back end misuses. It also sets LLVM's options to that end.
const char *amdgcn_safe_features(const char *features);
/// After the optimizer. Leaves none of the arithmetic that the back end gets wrong.
void amdgcn_avoid_faults(LLVMModuleRef module);

/// Before the optimizer. Turns off what it would take too long over in a module with a large function.
void amdgcn_spare_optimizer(LLVMModuleRef module);
/// Last before the code generator, with loops of one entry. Leaves no function or block that it would take long over.
void amdgcn_split_functions(struct job *job);

/// Leaves few paths of direct calls, by making some calls through pointers. Returns those whose callees do not check
/// the stack. The caller frees.
struct value_set amdgcn_cut_call_paths(LLVMModuleRef module);
/// The function that one of those calls.
LLVMValueRef amdgcn_hidden_callee(LLVMValueRef call);

/// Appends the relocatable object for the optimized module, with room for the stacks whose depth is unknown.
void amdgcn_generate(const struct job *job, const struct amdgcn_processor *processor, struct text *object);

/// Leaves none of the control flow that the structurizer gets wrong. amdgcn_emit calls it.
void amdgcn_prepare_for_structurizer(LLVMValueRef function);
/// Appends the relocatable object for a module, which is of no use afterwards.
void amdgcn_emit(LLVMModuleRef module, const struct amdgcn_processor *processor, LLVMTargetMachineRef machine,
                 struct text *object);

/// Calls `visit` for each symbol of a relocatable object. `contents` is NULL unless it is read-only data.
typedef void amdgcn_symbol_visitor(void *state, const char *name, uint64_t value, const char *contents);
void amdgcn_visit_symbols(const struct text *object, amdgcn_symbol_visitor *visit, void *state);

/// Gives a function the attributes that all code for amdgcn has.
void amdgcn_set_attributes(LLVMValueRef function);

/// Adds instructions that no memory access is moved across, and that are never duplicated into branches.
void amdgcn_assemble(const char *code);
