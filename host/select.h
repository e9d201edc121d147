// Chooses a device, and an image for it. When there is none, the error gives the reason for each that was passed over.
#pragma once

#include "host/driver.h"

/// The device that `desc` and the environment ask for. The caller gets a reference to its driver.
GPU_MUST_CHECK gpu_status select_device(const gpu_context_desc *desc, gpu_device **device);

/// The image of `bundle` that suits the device best. `*code` points into the bundle.
GPU_MUST_CHECK gpu_status select_image(const gpu_device *device, gpu_image bundle, struct manifest *manifest,
                                       gpu_image *code);
