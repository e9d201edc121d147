// Faults of Vulkan drivers, avoided in every image or behind SPIRV_CONSTANT_LAVAPIPE.
#pragma once

#include "compiler/spirv/emission/emit.h"

/// Rounds the magnitude of a double to a whole number, towards zero or to even.
LLVMValueRef round_magnitude(LLVMValueRef magnitude, bool to_even);

/// The byte swap of a 16-bit integer.
LLVMValueRef swap_two_bytes(LLVMValueRef value);

/// Whether the product of two unsigned words overflows.
LLVMValueRef product_overflows(LLVMValueRef a, LLVMValueRef b);

/// A long that is zero, to add to the address of each load from global memory.
uint32_t varying_zero(struct emitter *emitter);
uint32_t emit_warp_barrier(struct emitter *emitter);
/// Keeps the driver from merging the conversion that gives `id` with the next. Returns `id`.
uint32_t keep_conversion(struct emitter *emitter, uint32_t id);
