// Modules and their functions. A function has a pipeline for each block size that it has been launched with.
#pragma once

#include "host/vulkan/data.h"
#include "host/vulkan/pipeline.h"
#include "host/vulkan/reflect.h"

struct vulkan_module {
    gpu_module base;
    struct spirv code;
    struct module_data data;
    struct foreign_layout *layouts; ///< For each kernel of another compiler's module. NULL for one from cgpu-cc.
};

struct variant_key {
    gpu_dim3 block;
    uint32_t dynamic_shared_room, stack_size;
};

struct variant {
    struct variant_key key;
    VkPipeline pipeline;
    uint64_t drain_count; ///< The queue's, at the latest launch.
};

struct vulkan_function {
    gpu_function base;
    struct shader shader;
    struct variant *variants;
    size_t variant_count;
    const struct foreign_layout *foreign; ///< NULL for a kernel from cgpu-cc.
    VkDescriptorSetLayout set_layout;
};

gpu_status vulkan_rank_image(const gpu_device *device, const struct manifest *manifest, gpu_image code, int *rank);
gpu_status vulkan_load_module(gpu_module *module, gpu_image code, struct text *log);
void vulkan_unload_module(gpu_module *module);
gpu_status vulkan_find_global(gpu_module *module, const char *name, uint64_t *address, size_t *size);
gpu_status vulkan_open_function(gpu_function *function);
void vulkan_close_function(gpu_function *function);

/// The pipeline for a launch, which is compiled on first use. `*variant` is valid until the next call.
gpu_status vulkan_find_variant(struct vulkan_function *function, const struct launch *launch, struct variant **variant);
