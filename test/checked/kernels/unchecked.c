// Built without --checked, to share a context with a module that is.
#include <gpu.h>
#include <stdlib.h>

int theirs[40];

GPU_KERNEL void give_own_addresses(int **out) {
    out[0] = theirs;
    out[1] = malloc(40 * sizeof(int));
}
