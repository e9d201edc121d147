#include <gpu.h>
#include <gpu/allocator.h>
#include <stdlib.h>

// NOLINTBEGIN(clang-analyzer-unix.Malloc): these faults are the point.
GPU_KERNEL void misuse(uint32_t line) {
    char *freed = malloc(40), *live = malloc(40);
    free(freed);
#line 100
    if (line == 100) free(freed);
    if (line == 101) free(live + line % 16);
    if (line == 102) live = realloc(freed, 80);
    if (line == 103) gpu_allocator_free(gpu_heap_allocator(), freed, 40);
    if (line == 104) gpu_allocator_resize(gpu_fixed_allocator(&(gpu_fixed){0}), live, 40, 80, 1);
    free(live);
}
// NOLINTEND(clang-analyzer-unix.Malloc)
