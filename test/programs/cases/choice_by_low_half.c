// A choice between two longs by their low halves takes the whole of one. Arguments are the same in every lane.
#include <gpu.h>
#include <stdio.h>

int64_t chosen[2];

GPU_KERNEL void choose(int64_t a, int64_t b) {
    chosen[0] = (int32_t)a < (int32_t)b ? b : a;
    chosen[1] = (uint32_t)a < (uint32_t)b ? a : b;
}

int main(void) { printf("%lx %lx\n", chosen[0], chosen[1]); }
