#include "launch.h"

#include "sgemm.gpu.h"
#include "sgemm_tile.h"

gpu_status sgemm_load(gpu_context *context, gpu_module **module) {
    return gpu_module_load(context, sgemm_image(), NULL, module);
}

gpu_status sgemm(gpu_module *module, gpu_stream *stream, gpu_buffer *c, float alpha, const gpu_buffer *a,
                 const gpu_buffer *b, uint32_t m, uint32_t n, uint32_t k) {
    size_t tiles = (size_t)((m + SGEMM_TILE_M - 1) / SGEMM_TILE_M) * ((n + SGEMM_TILE_N - 1) / SGEMM_TILE_N);
    if (tiles == 0) return GPU_SUCCESS;
    gpu_launch_config config = gpu_launch_linear(tiles * SGEMM_THREADS, SGEMM_THREADS);
    config.stream = stream;
    uint64_t addresses = gpu_buffer_ptr(a).address | gpu_buffer_ptr(b).address | gpu_buffer_ptr(c).address;
    bool aligned = addresses % sizeof(gpu_float4) == 0 && n % 4 == 0 && k > 0 && k % SGEMM_TILE_K == 0;
    return aligned ? sgemm_aligned_launch(module, config, c, alpha, a, b, m, n, k)
                   : sgemm_any_launch(module, config, c, alpha, a, b, m, n, k);
}
