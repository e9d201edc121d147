// Reads what the host needs from PTX text, which need not be null-terminated.
#pragma once

#include "common/manifest.h"

struct ptx_header {
    unsigned major, minor; ///< The version of the language.
    unsigned target;       ///< 90 for sm_90.
    char suffix;           ///< 'a' for that architecture alone, 'f' for its family, or zero.
};

GPU_MUST_CHECK gpu_status ptx_read_header(gpu_image code, struct ptx_header *header);

/// Whether the code has SEPARATE_COMPILATION_LINE, and that line's number.
bool ptx_asks_for_separate_compilation(gpu_image code, unsigned *registers);

/// Gives `manifest`, which has no kernels, those of another compiler's PTX. The caller frees it, also on failure.
GPU_MUST_CHECK gpu_status ptx_read_kernels(gpu_image code, struct manifest *manifest);

enum {
    PTX_FIRST_WITH_GRID_DEPENDENCIES = 90,
    /// A larger grid runs for too long to gain from an early start, so its blocks skip the instructions for one.
    PTX_MAX_EARLY_BLOCKS = 2048,
};

/// Whether the kernels of ptx_add_grid_dependencies wait in a launch of this grid.
static inline bool ptx_grid_waits(gpu_dim3 grid) { return (uint64_t)grid.x * grid.y <= PTX_MAX_EARLY_BLOCKS; }

/// Copies the code for programmatic dependent launch. A kernel first waits until the kernel before it is done, and then
/// lets the one after it be scheduled. In an ordinary launch neither has an effect. `waits` is set for each such kernel
/// of the manifest. One that may run ld.global.nc is left as it is, since ptxas can move that load above the wait.
GPU_MUST_CHECK gpu_status ptx_add_grid_dependencies(gpu_image code, const struct manifest *manifest, struct text *text,
                                                    bool *waits);
