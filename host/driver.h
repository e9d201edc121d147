// Opens drivers, and knows when one must no longer be called.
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
