// A choice between a number and a zero must give that very zero, whatever the sign of a zero that it was compared with.
#include <stdio.h>

volatile float minus_zero = -0.0f, plus_zero = 0.0f;
volatile double wide_minus_zero = -0.0;

__attribute__((noinline)) static float negative_part(float x) { return x < 0 ? x : 0; }
__attribute__((noinline)) static double wide_negative_part(double x) { return x < 0 ? x : 0; }
__attribute__((noinline)) static float positive_part(float x) { return x > -0.0f ? x : -0.0f; }

int main(void) {
    printf("%g %g %g\n", negative_part(minus_zero), wide_negative_part(wide_minus_zero), positive_part(plus_zero));
}
