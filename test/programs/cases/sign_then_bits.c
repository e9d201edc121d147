// The result of copysign can be tested as an integer.
#include <math.h>
#include <stdint.h>
#include <stdio.h>

float size = 3, sign = -1;
double wide_size = 0, wide_sign = 1;

int main(void) {
    union {
        float value;
        uint32_t bits;
    } single = {copysignf(size, sign)};
    union {
        double value;
        uint64_t bits;
    } wide = {copysign(wide_size, wide_sign)};
    if (single.bits) puts("the float has bits");
    if (!wide.bits) puts("the double has none");
    printf("%g %g %g\n", copysignf(2, sign), copysignf(size, -0.0f), copysign(-5, wide_sign));
}
