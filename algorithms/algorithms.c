// The object that holds the algorithms' kernels and scratch memory.
#include "algorithms/algorithms.h"

#include "algorithm_kernels.gpu.h"

#include <stdlib.h>

/// The kernels keep one total for each warp of a block, and have room for warps this narrow.
enum { MIN_WARP_SIZE = 8 };

gpu_image gpu_algorithms_image(void) { return algorithm_kernels_image(); }

gpu_status gpu_algorithms_create(gpu_context *context, const gpu_algorithms_desc *desc, gpu_algorithms **algorithms) {
    if (!context || !algorithms) return fail(GPU_ERROR_INVALID_VALUE, "%s is NULL", context ? "algorithms" : "context");
    uint32_t warp_size = gpu_context_warp_size(context);
    if (warp_size < MIN_WARP_SIZE)
        return fail(GPU_ERROR_UNSUPPORTED, "the algorithms need warps of at least %d lanes, and this device's have %u",
                    MIN_WARP_SIZE, warp_size);
    gpu_algorithms_desc options = desc ? *desc : (gpu_algorithms_desc){0};
    gpu_algorithms *made = calloc(1, sizeof *made);
    if (!made) return fail_out_of_host_memory();
    made->context = context;
    made->stream = options.stream;
    made->may_wait = !options.never_wait && gpu_device_get_properties(gpu_context_device(context))->forward_progress;
    gpu_status status = gpu_module_load(context, algorithm_kernels_image(), NULL, &made->module);
    if (status != GPU_SUCCESS) {
        free(made);
        return status;
    }
    *algorithms = made;
    return GPU_SUCCESS;
}

void gpu_algorithms_destroy(gpu_algorithms *algorithms) {
    if (!algorithms) return;
    gpu_module_unload(algorithms->module);
    for (int which = 0; which < LAZY_COUNT; which++) gpu_module_unload(algorithms->lazy_modules[which]);
    gpu_buffer_free(algorithms->counters);
    for (int use = 0; use < SCRATCH_COUNT; use++) gpu_buffer_free(algorithms->scratch[use]);
    free(algorithms);
}

gpu_status algorithms_zero(gpu_algorithms *algorithms, gpu_buffer *buffer, size_t bytes) {
    return gpu_buffer_zero_async(GPU_PART(buffer, 0, bytes), algorithms->stream);
}

gpu_launch_config algorithms_grid(const gpu_algorithms *algorithms, size_t blocks) {
    gpu_launch_config config = gpu_launch_linear(blocks * BLOCK_THREADS, BLOCK_THREADS);
    config.stream = algorithms->stream;
    return config;
}

static size_t divide_up(size_t dividend, size_t divisor) { return (dividend + divisor - 1) / divisor; }

size_t algorithms_tiles(size_t length, size_t tile) { return length ? divide_up(length, tile) : 1; }

struct segments algorithms_split(size_t length, size_t tile, size_t max_segments) {
    size_t tiles = algorithms_tiles(length, tile);
    size_t tiles_each = divide_up(tiles, max_segments);
    return (struct segments){.count = divide_up(tiles, tiles_each), .length = tiles_each * tile};
}
