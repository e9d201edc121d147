// The shape of the work, which the kernels and their launcher share.
#pragma once

enum {
    // A block computes one tile of C, stepping through K.
    SGEMM_TILE_M = 128,
    SGEMM_TILE_N = 128,
    SGEMM_TILE_K = 16,
    // A thread keeps this much of the tile in registers.
    SGEMM_THREAD_M = 8,
    SGEMM_THREAD_N = 8,
    SGEMM_THREADS = SGEMM_TILE_M / SGEMM_THREAD_M * (SGEMM_TILE_N / SGEMM_THREAD_N),
    SGEMM_RESIDENT_BLOCKS = 2,
};
