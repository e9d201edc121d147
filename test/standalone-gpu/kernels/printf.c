#include "printf.h"

#include <gpu.h>
#include <stdio.h>

GPU_KERNEL void print_values(GPU_SLICE(const struct values) values, const char *string_format) {
    uint32_t thread = (uint32_t)gpu_global_id(GPU_X);
    if (thread >= values.length) return;
    const struct values *given = &values.data[thread];
    printf(INTEGER_LINE(thread, given));
    printf(REAL_LINE(thread, given));
    printf(string_format, STRING_ARGUMENTS(thread, given));
    if (thread == 0) fprintf(stderr, "%zu threads\n", values.length);
}

GPU_KERNEL void flood(uint32_t *dropped) {
    if (printf("line %08zu\n", gpu_global_id(GPU_X)) < 0) gpu_atomic_add(dropped, 1);
}
