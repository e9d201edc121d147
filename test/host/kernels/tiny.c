// Quick to load, though it must be registered with the context.
#include <gpu.h>

GPU_KERNEL void touch(GPU_SLICE(float) data) { gpu_at(data, 3) = 3; }
