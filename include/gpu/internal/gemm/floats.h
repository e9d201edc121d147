// A template of gpu/gemm.h: the kernel for floats.
#include <gpu/internal/gemm/floats_product.h>

GEMM_HELPER_ void GEMM_(floats_tile)(void *c, const float *a, const float *b, struct __cgpu_gemm_problem problem,
                                     GPU_GEMM_ARGUMENTS arguments, union __cgpu_floats_shared *shared, bool by_steps) {
    struct __cgpu_gemm_region tile = __cgpu_gemm_tile(&problem, __CGPU_GEMM_FLOATS_M, __CGPU_GEMM_FLOATS_N);
    __cgpu_floats_sums sums = {0};
    __cgpu_floats_multiply(sums, a + gpu_block_idx(GPU_Z) * problem.a_batch_stride,
                           b + gpu_block_idx(GPU_Z) * problem.b_batch_stride, &problem, tile, shared->stages, by_steps);

    GEMM_(output) output = {c, problem, arguments, 0};
    GEMM_(load_biases)(&output, tile);
    float alpha = __builtin_bit_cast(float, problem.alpha), *staged = (float *)shared->staged;
    gpu_sync_threads();
    __cgpu_floats_stage_band(shared, sums, alpha, 0);
    GPU_UNROLL_BY(1)
    for (uint32_t turn = 0; GEMM_(take_turn)(&output, tile, turn, __cgpu_floats_bands, staged, &shared->is_last, 1);
         turn++) {
        GPU_UNROLL
        for (uint32_t band = 1; band < __cgpu_floats_bands; band++)
            if (band == turn + 1) __cgpu_floats_stage_band(shared, sums, alpha, band);
    }
}

GPU_KERNEL GPU_BLOCK_SIZE(__CGPU_GEMM_FLOATS_THREADS)
    GPU_LAUNCH_BOUNDS(__CGPU_GEMM_FLOATS_THREADS, 2) void GEMM_KERNEL_(floats, restrict) {
    GPU_SHARED union __cgpu_floats_shared shared;
    if (!__CGPU_GEMM_HAS_TILES()) return;
    // The two ways share no code. If their sums met, NVIDIA's driver would give the usual one worse registers.
    if (gpu_target_backend() == GPU_BACKEND_VULKAN && __cgpu_has_slow_fmaf())
        GEMM_(floats_tile)(c, a, b, problem, arguments, &shared, true);
    else
        GEMM_(floats_tile)(c, a, b, problem, arguments, &shared, false);
}
