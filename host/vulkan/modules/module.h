// Modules and their functions. A function has a pipeline for each block size that it has been launched with.
#pragma once

#include "host/vulkan/modules/data.h"
#include "host/vulkan/modules/reflect.h"
#include "host/vulkan/pipelines/program.h"

struct vulkan_module {
    gpu_module base;
    struct program *program;
    struct module_data data;
    struct foreign_layout *layouts; ///< For each kernel of another compiler's module. NULL for one from cgpu-cc.
};

struct vulkan_function {
    gpu_function base;
    struct compiled_kernel *compiled;     ///< In the module's program.
    const struct foreign_layout *foreign; ///< NULL for a kernel from cgpu-cc.
};

gpu_status vulkan_rank_image(const gpu_device *device, const struct manifest *manifest, gpu_image code, int *rank);
gpu_status vulkan_load_module(gpu_module *module, gpu_image code, struct text *log);
void vulkan_unload_module(gpu_module *module);
gpu_status vulkan_find_global(gpu_module *module, const char *name, uint64_t *address, size_t *size);
gpu_status vulkan_open_function(gpu_function *function);

/// The pipeline for a launch, which is compiled on first use. `*variant` is valid until the next call.
gpu_status vulkan_find_variant(struct vulkan_function *function, const struct launch *launch, struct variant **variant);
