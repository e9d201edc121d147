// Launches a module's function.
#pragma once

#include "host/vulkan/modules/module.h"

gpu_status vulkan_launch(gpu_function *function, const struct launch *launch);
