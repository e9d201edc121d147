// Many blocks that add to one double, as the last step of a dot product does.
#include "workload.h"

GPU_KERNEL void atomic_double(double *total, const double *parts, uint32_t n) {
    if (gpu_thread_idx(GPU_X) == 0 && thread_x() < n) gpu_atomic_add(total, 1 + parts[gpu_block_idx(GPU_X)]);
}
WORKLOAD(atomic_double, 1024 * THREADS, IN_ALL(DOUBLES, 1), {PER_GROUP(DOUBLES, 1, THREADS)}, .accumulates = true,
         .tolerance = 1e-12);
