// The barrier kernels of kernels/compute.c, in OpenCL C.
#define TILE 16
#define THREADS 256

kernel void tiled_matmul(global float *restrict c, global const float *restrict a, global const float *restrict b,
                         uint n) {
    local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    uint x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (uint first = 0; first < n; first += TILE) {
        a_tile[y][x] = a[row * n + first + x];
        b_tile[y][x] = b[(first + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint i = 0; i < TILE; i++) sum += a_tile[y][i] * b_tile[i][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}

kernel void block_reduce(global float *restrict sums, global const float *restrict values, uint n) {
    local float partial[THREADS];
    uint thread = get_local_id(0);
    size_t i = get_global_id(0);
    partial[thread] = i < n ? values[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint span = THREADS / 2; span > 0; span /= 2) {
        if (thread < span) partial[thread] += partial[thread + span];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (thread == 0) sums[get_group_id(0)] = partial[0];
}
