// Adapts libcgpu to a driver over a no-op DRM shim, which compiles but runs nothing.
#pragma once

#include "host/vulkan/context.h"

struct idle_options {
    bool frees_width; ///< Leaves every pipeline's subgroup size to the driver, to compare cgpu's choice with.
    bool lists_code;  ///< Reports also write the driver's listings to stderr.
};

/// Before a context opens: its submits will finish at once, and its pipelines keep their statistics.
void idle_device_prepare(struct adapter *adapter, struct idle_options options);

/// Answers the probes, which cannot run. The square root is taken to be close wherever the fma of floats is fused.
void idle_device_assume(struct vulkan_context *context, uint32_t exact_routines);

/// Prints a tab and NAME=VALUE for each statistic of the pipeline, which is the latest.
void idle_device_report(struct vulkan_context *context, VkPipeline pipeline);
