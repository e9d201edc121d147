// Frees a kernel that makes no warp call from the width of the driver's subgroups. Such a kernel can only count by its
// warps, so they need not be the hardware's, and the driver may pick the width at which it has enough registers:
//
//     lane = SubgroupLocalInvocationId     ->     lane = LocalInvocationIndex % warp_size
#pragma once

#include "host/vulkan/spirv.h"

/// Replaces `code`, a kernel that was extracted from a module of cgpu-cc's.
gpu_status lanes_derive_from_threads(struct text *code, uint32_t warp_size);
