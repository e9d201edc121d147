// Packed images: a run-length code, for an image that is mostly the zeros of its variables. docs/formats.md has the
// layout.
#pragma once

#include "common/manifest.h"

bool image_is_packed(gpu_image image);

/// Appends the packed form of any bytes.
void image_pack(gpu_image image, struct text *packed);

/// Gives the original bytes, which the caller frees. Fails with GPU_ERROR_INVALID_IMAGE or GPU_ERROR_OUT_OF_MEMORY.
GPU_MUST_CHECK gpu_status image_unpack(gpu_image packed, void **bytes, size_t *size);
