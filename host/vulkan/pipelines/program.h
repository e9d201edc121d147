// A module's code, and what the driver has compiled from it. A context keeps those of the modules that it unloaded
// last, since drivers do not give back all the memory of a pipeline that is destroyed.
#pragma once

#include "host/vulkan/pipelines/index.h"
#include "host/vulkan/pipelines/pipeline.h"

enum { MAX_RETIRED_PROGRAMS = 8, MAX_RETIRED_CODE_SIZE = 64 << 20 };

struct variant_key {
    gpu_dim3 block;
    uint32_t dynamic_shared_room, stack_size, whole_grid;
    uint32_t region_size; ///< For each thread in the private buffer, or 0 if the driver's private memory serves.
};

struct variant {
    struct variant_key key;
    VkPipeline pipeline;
    uint64_t drain_count; ///< The queue's, at the latest launch.
};

/// All zeros until the kernel is first opened.
struct compiled_kernel {
    struct shader shader;
    struct shader buffer_shader;      ///< Of the entry point with SPIRV_BUFFER_SUFFIX. It is made on first use.
    char *buffer_entry_point;         ///< That name, or NULL if the kernel has no such entry point.
    VkDescriptorSetLayout set_layout; ///< Only another compiler's kernel has one.
    uint32_t tile_types;              ///< A bit for each spirv_tile_type whose calls were expanded in it.
    uint32_t max_block_threads;       ///< What the driver can compile it for, or zero for the device's limit.
    bool has_slow_fma;                ///< Whether the fma of floats is a routine in it.
    bool has_free_width;              ///< Whether the driver chooses the size of its subgroups.
    bool has_varying_warps;           ///< The same, for one that makes warp calls and asks the driver for the size.
    struct variant *variants;
    size_t variant_count;
};

struct program {
    struct program *older; ///< Among the retired.
    struct spirv code;
    struct module_index index; ///< Empty for another compiler's module.
    size_t kernel_count;
    struct compiled_kernel kernels[]; ///< In the manifest's order. The code holds that, or is its source.
};

/// Takes over `code`. Gives a retired program if one has the same.
gpu_status program_open(struct vulkan_context *context, struct spirv code, const struct manifest *manifest,
                        struct program **program);
void program_retire(struct vulkan_context *context, struct program *program);
/// Destroys `program` and the older ones. No queued work uses them.
void programs_destroy(struct vulkan_context *context, struct program *program);

/// Leaves it all zeros. No queued work uses it.
void compiled_kernel_destroy(struct vulkan_context *context, struct compiled_kernel *kernel);
