// Reads what the host needs from PTX text, which need not be null-terminated.
#pragma once

#include "common/manifest.h"

struct ptx_header {
    unsigned major, minor; ///< The version of the language.
    unsigned target;       ///< 90 for sm_90.
    char suffix;           ///< 'a' for that architecture alone, 'f' for its family, or zero.
};

GPU_MUST_CHECK gpu_status ptx_read_header(gpu_image code, struct ptx_header *header);

/// Gives `manifest`, which has no kernels, those of another compiler's PTX. The caller frees it, also on failure.
GPU_MUST_CHECK gpu_status ptx_read_kernels(gpu_image code, struct manifest *manifest);
