// Makes a manifest for another compiler's module, from what SPIRV-Cross can tell of it.
#pragma once

#include "common/manifest.h"
#include "host/vulkan/queue/queue.h"
#include "host/vulkan/spirv.h"

#define NOT_SPECIALIZED UINT32_MAX

struct foreign_slice {
    uint64_t address, size;
};

/// How another compiler's entry point takes its arguments. Its parameters are a slice of bytes for each storage buffer,
/// in binding order, and then the members of its push constants, which lie at `push_offset` in the argument block.
struct foreign_layout {
    uint32_t bindings[MAX_STORAGE_BINDINGS];
    uint32_t binding_count;
    uint32_t push_offset, push_size;
    uint32_t block[3];
    uint32_t block_ids[3]; ///< The specialization constant that sets each, or NOT_SPECIALIZED.
    char refusal[200];     ///< Why it cannot be launched, or empty.
};

/// Lists the compute entry points in a zeroed `manifest`. `*layouts`, from malloc, has one entry for each kernel.
gpu_status reflect_kernels(const struct spirv *module, struct manifest *manifest, struct foreign_layout **layouts);
