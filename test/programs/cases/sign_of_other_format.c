// A __bf16 takes its sign from a _Float16, and the other way round.
#include <stdio.h>

volatile __bf16 wide = 3;
volatile _Float16 narrow = -2;

int main(void) {
    printf("%g %g\n", (double)(__bf16)__builtin_copysignf(wide, narrow),
           (double)(_Float16)__builtin_copysignf(narrow, wide));
}
