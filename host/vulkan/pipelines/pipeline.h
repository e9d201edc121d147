// Shader modules, and the pipelines that the driver compiles from them, through the cache on disk.
#pragma once

#include "common/spirv_interface.h"
#include "host/vulkan/context.h"
#include "host/vulkan/spirv.h"

struct shader {
    VkShaderModule handle;
    const char *entry_point;
    VkPipelineLayout layout;
    size_t code_size;
    uint64_t key; ///< Names the code and the entry point in the cache.
};

/// What tells one pipeline of a shader from another.
struct specialization {
    uint32_t threads;      ///< Of a workgroup that needs full subgroups of one size, or 0 to let the driver choose.
    uint32_t width_varies; ///< 1 if it takes subgroups of any one size.
    uint32_t count;
    uint32_t ids[SPIRV_CONSTANT_COUNT], values[SPIRV_CONSTANT_COUNT];
};

/// With no descriptors if `set` is null.
gpu_status pipeline_create_layout(struct vulkan_context *context, VkDescriptorSetLayout set, uint32_t push_size,
                                  VkPipelineLayout *layout);
/// Fills in the handle, the size and the key.
gpu_status pipeline_create_shader(struct vulkan_context *context, struct spirv code, struct shader *shader);
gpu_status pipeline_create(struct vulkan_context *context, const struct shader *shader,
                           const struct specialization *specialization, VkPipeline *pipeline);
