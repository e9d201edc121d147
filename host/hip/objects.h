// Which code objects a card runs, and loading them.
#pragma once

#include "host/vendor/vendor.h"

gpu_status hip_rank_image(const gpu_device *device, const struct manifest *manifest, gpu_image code, int *rank);
gpu_status hip_load_module(gpu_module *module, gpu_image code, struct text *log);

/// Puts in the empty `copy` a form of `code` that names the processor of `target_id`, if that is a later member of the
/// code's family. False if it is not.
bool hip_relabel(gpu_image code, const char *target_id, struct text *copy);
