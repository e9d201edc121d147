// Drivers, and the choice of a device and of an image for it.
#pragma once

#include "common/image.h"
#include "host/backend.h"

/// Returns from a public function that was given NULL.
#define REQUIRE(pointer)                                                                              \
    do {                                                                                              \
        if (!(pointer)) return fail(GPU_ERROR_INVALID_VALUE, "%s: `%s` is NULL", __func__, #pointer); \
    } while (0)

/// Fails in the child of a fork, and once the process has begun to unload its drivers.
GPU_MUST_CHECK gpu_status driver_check(const gpu_driver *driver);
/// Adds a reference, which gpu_driver_close drops.
void driver_retain(gpu_driver *driver);
/// A driver may register exit handlers when it opens its first context; ours must run before them.
void driver_note_context(const gpu_driver *driver);

/// The device that `desc` and the environment ask for. The caller gets a reference to its driver.
GPU_MUST_CHECK gpu_status select_device(const gpu_context_desc *desc, gpu_device **device);

/// The image of `bundle` that suits the device best. `*code` points into the bundle.
GPU_MUST_CHECK gpu_status select_image(const gpu_device *device, gpu_image bundle, struct manifest *manifest,
                                       gpu_image *code);
