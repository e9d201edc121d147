// The lowest set bit of an argument, found after widening it.
#include <gpu.h>
#include <stdio.h>

int64_t lowest;

GPU_KERNEL void find(uint64_t argument) {
    int32_t value = (int32_t)argument, negated = (int32_t)-(uint32_t)value;
    int64_t bit = (int64_t)negated & (int64_t)value;
    lowest = (uint32_t)bit ? bit : 28;
}

int main(void) { printf("%ld\n", lowest); }
