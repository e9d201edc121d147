// A float converted to a one-bit integer is truncated, as for any other width.
#include <stdio.h>

volatile float inputs[] = {0.0f, 0.75f, 1.0f, 1.5f};

__attribute__((noinline)) static int bit_of(float x) { return (unsigned _BitInt(1))x; }

int main(void) {
    for (int i = 0; i < 4; i++) printf("%d\n", bit_of(inputs[i]));
}
