// What the files that write a region's vector code share.
#pragma once

#include "compiler/cpu/gangs/gangs.h"

/// Each scalar value has a variable in the new function: of its own type if it is linear, and else of its wide type.
struct emitter {
    const struct gang_kernel *kernel;
    const struct region *region;
    unsigned width;
    LLVMValueRef function;
    LLVMValueRef gang;       ///< The twin_gang that is running, or in a block that suspends, the one that waits there.
    LLVMValueRef *variables; ///< For each of the region's values.
    LLVMValueRef mask;       ///< The lanes that run the current block, as an integer. It is never zero.
};

// wide.c. A wide value has an element for each lane: it is a vector, or for an aggregate a struct of wide members.

LLVMTypeRef wide_type(LLVMTypeRef type, unsigned width);
/// `base + stride * lane`.
LLVMValueRef build_linear(LLVMValueRef base, int64_t stride, unsigned width);
LLVMValueRef build_blend(LLVMValueRef lanes, LLVMValueRef chosen, LLVMValueRef other);
/// Between a mask and a vector of truth values.
LLVMValueRef mask_to_lanes(LLVMValueRef mask);
LLVMValueRef lanes_to_mask(LLVMValueRef lanes);
LLVMValueRef build_first_lane(LLVMValueRef mask);
LLVMValueRef call_intrinsic(const char *name, LLVMTypeRef *types, unsigned type_count, LLVMValueRef *arguments);

LLVMTypeRef type_for(struct shape shape, LLVMTypeRef type, unsigned width);
/// These give what has been emitted for a value of the scalar code: a linear one's base; any one as a wide value; and
/// whichever of the two the shape asks for.
LLVMValueRef base_of(const struct emitter *emitter, LLVMValueRef value);
LLVMValueRef wide_of(const struct emitter *emitter, LLVMValueRef value);
LLVMValueRef value_as(const struct emitter *emitter, LLVMValueRef value, struct shape shape);
LLVMValueRef gang_field(const struct emitter *emitter, size_t offset);
LLVMValueRef read_gang(const struct emitter *emitter, size_t offset, LLVMTypeRef type);

// The rest return the instruction's result, in the form that its shape asks for, or NULL if it has none.

/// Runs an instruction whose operands are all uniform, once.
LLVMValueRef emit_once(const struct emitter *emitter, LLVMValueRef instruction);
/// Runs any instruction in a loop over the lanes of the mask.
LLVMValueRef emit_for_each_lane(const struct emitter *emitter, LLVMValueRef instruction);

// operations.c

LLVMValueRef emit_operation(const struct emitter *emitter, LLVMValueRef instruction);

// memory.c

/// For a load or a store.
LLVMValueRef emit_load_or_store(const struct emitter *emitter, LLVMValueRef access);
/// For a call of CPU_PERMUTE.
LLVMValueRef emit_permutation(const struct emitter *emitter, LLVMValueRef call);
