// The program that gdb.sh and asan.sh examine. Its argument names the mistake to make.
#include "debugged.gpu.h"

#include <stdio.h>
#include <stdlib.h>

static void require(gpu_status status, gpu_status wanted) {
    if (status == wanted) return;
    fprintf(stderr, "%s: %s\n", gpu_status_name(status), gpu_error_message());
    exit(2);
}

int main(int argc, char **argv) {
    const char *mistake = argc > 1 ? argv[1] : "";
    gpu_context *context;
    gpu_module *module;
    gpu_buffer *data, *short_data;
    gpu_launch_config config = {.grid = {4, 1, 1}, .block = {16, 1, 1}, .dynamic_shared_size = sizeof(float[4])};
    require(gpu_context_open(&(gpu_context_desc){.backend = GPU_BACKEND_CPU}, &context), GPU_SUCCESS);
    require(gpu_module_load(context, debugged_image(), NULL, &module), GPU_SUCCESS);
    gpu_module_unload(module); // The next one may lie where this one's globals did.
    require(gpu_module_load(context, debugged_image(), NULL, &module), GPU_SUCCESS);
    require(GPU_BUFFER_ALLOC(context, float, 64, &data), GPU_SUCCESS);
    require(GPU_BUFFER_ALLOC(context, float, 63, &short_data), GPU_SUCCESS);

    require(
        fill_launch(module, config, strcmp(mistake, "buffer") ? data : short_data, strcmp(mistake, "global") ? 3 : 4),
        GPU_SUCCESS);
    require(fill_after_barrier_launch(module, config, data, 3, 3, true), GPU_SUCCESS);
    require(gpu_context_synchronize(context), GPU_ERROR_ASSERT);
    require(fill_after_barrier_launch(module, config, strcmp(mistake, "buffer-in-fiber") ? data : short_data,
                                      strcmp(mistake, "private") ? 3 : 4, strcmp(mistake, "shared") ? 3 : 4, false),
            GPU_SUCCESS);
    require(gpu_context_synchronize(context), GPU_SUCCESS);
    gpu_context_close(context);
    return 0;
}
