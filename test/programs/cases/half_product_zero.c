// A product of floats that is -0 stays -0 when it is rounded to _Float16.
#include <stdio.h>

volatile float minus_one = -1, zero = 0;

__attribute__((noinline)) static _Float16 product(float a, float b) { return (_Float16)(a * b); }

// These products are the same in every lane, which takes another path through a back end.
float common_zero = 0;
__attribute__((noinline)) static _Float16 common_half(void) { return (_Float16)(common_zero * -3); }
__attribute__((noinline)) static __bf16 common_bfloat(void) { return (__bf16)(common_zero * -3); }

int main(void) {
    printf("%g %g %g\n", (double)product(minus_one, zero), (double)common_half(), (double)common_bfloat());
}
