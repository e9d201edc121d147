// The slots of the cpu backend that have files of their own.
#pragma once

#include "common/twin.h"
#include "common/wire.h"
#include "host/backend.h"
#include "host/cpu/platform.h"

struct cpu_module {
    gpu_module base; ///< Its `native` is NULL: the handle is no vendor's.
    void *library;
    int file;
    const struct wire_link *link;
};

struct cpu_function {
    gpu_function base;
    twin_run *run;
    twin_declare *declare;
    const struct twin_gang_kernel *gangs; ///< NULL unless the kernel may run in that form.
    uint32_t least_span;                  ///< With smaller gangs it runs on fibers.
};

gpu_status cpu_open_driver(gpu_driver *driver);
gpu_status cpu_rank_image(const gpu_device *device, const struct manifest *manifest, gpu_image code, int *rank);
gpu_status cpu_free_memory_size(gpu_context *context, uint64_t *bytes);

gpu_status cpu_load_module(gpu_module *module, gpu_image code, struct text *log);
void cpu_unload_module(gpu_module *module);
gpu_status cpu_find_global(gpu_module *module, const char *name, uint64_t *address, size_t *size);
gpu_status cpu_open_function(gpu_function *function);
