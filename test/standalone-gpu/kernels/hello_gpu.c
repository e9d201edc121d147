#include <gpu.h>
#include <stdio.h>

uint32_t greetings = 40;

GPU_KERNEL void greet(char mark) {
    printf("Hello, GPU%c This is greeting %u", mark, ++greetings);
    putchar('.');
    puts("");
}

GPU_KERNEL void introduce(const char *name) {
    printf("%s (%u,%u,%u) of block (%u,%u,%u) is number %u of %u\n", name, gpu_thread_idx(GPU_X), gpu_thread_idx(GPU_Y),
           gpu_thread_idx(GPU_Z), gpu_block_idx(GPU_X), gpu_block_idx(GPU_Y), gpu_block_idx(GPU_Z),
           gpu_flat_thread_idx(),
           gpu_flat_block_dim() * gpu_grid_dim(GPU_X) * gpu_grid_dim(GPU_Y) * gpu_grid_dim(GPU_Z));
}
