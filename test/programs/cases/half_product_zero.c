// A product of floats that is -0 stays -0 when it is rounded to _Float16.
#include <stdio.h>

volatile float minus_one = -1, zero = 0;

__attribute__((noinline)) static _Float16 product(float a, float b) { return (_Float16)(a * b); }

int main(void) { printf("%g\n", (double)product(minus_one, zero)); }
