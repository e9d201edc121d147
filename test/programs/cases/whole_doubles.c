// Doubles round to whole numbers at every size.
#include <math.h>
#include <stdio.h>

volatile double inputs[] = {-0.25, 2.5, 2147483648.5, -2147483649.5, 0x1.fffffffffffffp51, 0x1.0000000000001p52};

int main(void) {
    for (int i = 0; i < 6; i++) printf("%.1f %.1f %.1f\n", trunc(inputs[i]), rint(inputs[i]), round(inputs[i]));
}
