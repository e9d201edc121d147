// Globals of 16-bit reals start with their initializers, alone and beside a pointer.
#include <stdio.h>

_Float16 alone = 0.375f16, row[3] = {1, -2, 65504.0f16};
struct {
    _Float16 weight;
    _Float16 *next;
} node = {-7, &alone};

int main(void) {
    printf("%g %g %g %g %g\n", (float)alone, (float)row[1], (float)row[2], (float)node.weight, (float)*node.next);
}
