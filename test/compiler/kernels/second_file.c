#include <gpu.h>

void require_positive(int value);

static int compare(int a, int b) { return a - b; }
GPU_KERNEL void fail_second(int *io) { require_positive(compare(io[0], io[1])); }
