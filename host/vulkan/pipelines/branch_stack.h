// On Adreno, the waves on a core share one stack of the places where their lanes will reconverge, so fewer of them fit
// the deeper a kernel's branches nest. A barrier needs the whole block on the core. If that does not fit, Turnip calls
// exit(1) while it compiles.
#pragma once

#include "host/vulkan/spirv.h"

/// How many waves of an extracted kernel surely fit, as a power of two, or UINT32_MAX if it has no barrier.
gpu_status branch_stack_find_most_waves(struct spirv code, uint32_t *waves);
