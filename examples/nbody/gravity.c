// Gravity between every pair of bodies, advanced by leapfrog steps.
#include "body.h"

#include <gpu.h>
#include <math.h>

/// Changes each velocity by the pull of all the bodies, which a block reads into shared memory a tile at a time.
GPU_KERNEL GPU_BLOCK_SIZE(TILE) void kick(velocity *velocities, const body *bodies, uint32_t count, float time) {
    GPU_SHARED body tile[TILE];
    size_t i = gpu_global_id(GPU_X);
    uint32_t thread = gpu_thread_idx(GPU_X);
    // Threads past the end stay, to load their share of each tile.
    body self = bodies[i < count ? i : 0];
    float pull_x = 0, pull_y = 0, pull_z = 0;
    for (uint32_t first = 0; first < count; first += TILE) {
        tile[thread] = first + thread < count ? bodies[first + thread] : (body){0};
        gpu_sync_threads();
        for (int j = 0; j < TILE; j++) {
            float x = tile[j].x - self.x, y = tile[j].y - self.y, z = tile[j].z - self.z;
            float inverse = gpu_fast_rsqrt(x * x + y * y + z * z + SOFTENING);
            float strength = tile[j].mass * inverse * inverse * inverse;
            pull_x += x * strength;
            pull_y += y * strength;
            pull_z += z * strength;
        }
        gpu_sync_threads();
    }
    if (i >= count) return;
    velocities[i].x += pull_x * time;
    velocities[i].y += pull_y * time;
    velocities[i].z += pull_z * time;
}

GPU_KERNEL void drift(body *bodies, const velocity *velocities, uint32_t count, float time) {
    size_t i = gpu_global_id(GPU_X);
    if (i >= count) return;
    bodies[i].x += velocities[i].x * time;
    bodies[i].y += velocities[i].y * time;
    bodies[i].z += velocities[i].z * time;
}
