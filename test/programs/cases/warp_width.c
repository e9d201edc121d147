// A ballot has one bit for each lane of this device's warps, and narrow arguments arrive with their signs.
#include <gpu.h>
#include <stdio.h>

GPU_KERNEL void count_lanes(signed char step, long long start) {
    int lanes = __builtin_popcountll(gpu_ballot(true));
    if (gpu_global_id(GPU_X) == 127) printf("%d lanes, %lld\n", lanes, start + step * lanes);
}
