// A module's literals and globals: taken from its strings, relocated and put into device memory.
#pragma once

#include "host/vulkan/context.h"
#include "host/vulkan/spirv.h"

struct module_data {
    struct allocation allocation; ///< Its size is 0 if there is none.
    uint64_t address, size;
};

/// `data` starts zeroed. Release it even if this fails.
gpu_status module_data_load(struct vulkan_context *context, const struct spirv *module, struct module_data *data);
void module_data_release(struct vulkan_context *context, struct module_data *data);
