// Runs another compiler's kernels, which take their buffers through descriptors.
#pragma once

#include "host/vulkan/modules/module.h"

/// Fails with GPU_ERROR_NO_IMAGE if the module's version or a capability is beyond the adapter.
gpu_status foreign_check_device(const struct adapter *adapter, gpu_image code);
/// Creates the function's layouts and its shader. The caller closes the function if this fails.
gpu_status foreign_open(struct vulkan_context *context, struct vulkan_function *function, struct spirv code);
/// `specialization` starts zeroed.
gpu_status foreign_specialize(const struct adapter *adapter, const struct foreign_layout *layout, gpu_dim3 block,
                              struct specialization *specialization);

/// Checks a launch's buffers against the device's limits on descriptors, and fills in one entry for each.
gpu_status foreign_find_buffers(const struct vulkan_context *context, const struct vulkan_function *function,
                                const void *arguments, VkDescriptorBufferInfo *buffers);
gpu_status foreign_record_arguments(struct vulkan_context *context, struct batch *batch,
                                    const struct vulkan_function *function, const void *arguments,
                                    const VkDescriptorBufferInfo *buffers);
