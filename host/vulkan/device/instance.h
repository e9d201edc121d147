// The Vulkan instance, with the validation layers when CGPU_VULKAN_VALIDATE asks for them.
#pragma once

#include "host/vulkan/api.h"

struct instance {
    VkInstance handle;
    struct instance_api vk;
    uint32_t version;       ///< The loader's.
    uint32_t known_version; ///< The newest Vulkan that the validation layers understand, or UINT32_MAX without them.
    VkDebugUtilsMessengerEXT messenger;
    PFN_vkDestroyDebugUtilsMessengerEXT destroy_messenger;
};

/// Opens the loader, creates the instance and finds its functions. `instance` starts zeroed.
gpu_status instance_open(struct instance *instance);
void instance_close(struct instance *instance);
