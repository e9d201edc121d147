#include <gpu.h>
#include <stdlib.h>

GPU_KERNEL void take(void **block, uint32_t size) { *block = malloc(size); }

GPU_KERNEL void give(void **block) { free(*block); }
