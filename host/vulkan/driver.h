// The list of devices: best first, and each card once.
#pragma once

#include "host/vulkan/device/adapter.h"
#include "host/vulkan/device/instance.h"

struct vulkan_driver {
    gpu_driver base;
    struct instance instance;
    struct adapter *adapters; ///< In the loader's order.
};

gpu_status vulkan_open_driver(gpu_driver *driver);
void vulkan_close_driver(gpu_driver *driver);
