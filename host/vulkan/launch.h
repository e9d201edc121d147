// Records launches.
#pragma once

#include "host/vulkan/module.h"

gpu_status vulkan_launch(gpu_function *function, const struct launch *launch);

/// Queues a pipeline that has cgpu-cc's interface, in as many dispatches as the grid needs.
gpu_status launch_pipeline(struct vulkan_context *context, VkPipeline pipeline, uint64_t data,
                           const struct launch *launch, uint32_t argument_size);
