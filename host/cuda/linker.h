// Separate compilation, which is far quicker for a large program. The driver does it only for its linker.
#pragma once

#include "host/vendor/vendor.h"

/// Loads PTX, through the linker if it asks for that and the linker takes it.
gpu_status cuda_load_ptx(gpu_module *module, gpu_image code, struct text *log);
