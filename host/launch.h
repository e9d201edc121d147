// The rules for a launch's arguments, which also hold when a graph's are changed.
#pragma once

#include "host/backend.h"

bool launch_takes_address(const gpu_module *module, const struct manifest_parameter *parameter);
/// Checks `arg` against the kernel's parameter of that index, and writes it to `slot`, which starts as zeros.
GPU_MUST_CHECK gpu_status launch_put_argument(const gpu_function *function, size_t index, const gpu_arg *arg,
                                              unsigned char *slot);
