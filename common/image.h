// Images, which carry their manifest, and bundles of them. docs/formats.md has the layouts.
#pragma once

#include "common/manifest.h"

enum { BUNDLE_VERSION = 1, BUNDLE_MAX_IMAGES = 256 };
#define IMAGE_MAX_SIZE ((size_t)1 << 30)

enum image_format { IMAGE_UNKNOWN, IMAGE_BUNDLE, IMAGE_PTX, IMAGE_ELF, IMAGE_SPIRV };

/// Appends a file, unless it is beyond the limit. A message does not name the path.
GPU_MUST_CHECK gpu_status image_read_file(const char *path, struct text *image);

/// Judges by the first bytes alone.
enum image_format image_format_of(gpu_image image);

/// Appends to `image` the PTX text, ELF file or SPIR-V module `code`, with the manifest and a checksum put into it.
void image_seal(gpu_image code, const struct manifest *manifest, struct text *image);

/// Checks a bare image's checksum and reads its manifest. `*code` is the part of `image` to give to the driver.
/// Another compiler's image has no manifest: that succeeds, with a zeroed manifest, which is foreign.
GPU_MUST_CHECK gpu_status image_open(gpu_image image, struct manifest *manifest, gpu_image *code);

void bundle_write(const gpu_image *images, size_t count, struct text *bundle);
/// The first step of that alone. `body` is the table of images and all that follows it.
void bundle_write_header(size_t count, gpu_image body, struct text *bundle);

/// Lists a bundle's images, which point into it. A bare image is listed as a bundle of one.
GPU_MUST_CHECK gpu_status bundle_read(gpu_image bundle, gpu_image images[BUNDLE_MAX_IMAGES], size_t *count);
/// As image_open, for one that bundle_read listed. GPU_ERROR_UNSUPPORTED means that a later release wrote it, in a
/// version, for a backend or of a kind that this one does not know. The bundle's other images are still usable.
/// The code of a packed image is the manifest's, and is freed with it.
GPU_MUST_CHECK gpu_status bundle_open_image(gpu_image bundle, gpu_image image, struct manifest *manifest,
                                            gpu_image *code);
