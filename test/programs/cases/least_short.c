// The negation and the magnitude of -32768 wrap in 16 bits.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

volatile int16_t inputs[] = {INT16_MIN, -9, INT16_MAX};

#define REAL_CALL __attribute__((noinline))
REAL_CALL int negated(int i) { return (int16_t)-inputs[i]; }
REAL_CALL int magnitude(int i) { return (int16_t)abs(inputs[i]); }
REAL_CALL int negation_is_positive(int i) { return (int16_t)-inputs[i] > 0; }
REAL_CALL int16_t saturated_magnitude(int i) {
    int size = abs(inputs[i]);
    return (int16_t)(size > INT16_MAX ? INT16_MAX : size);
}

int main(void) {
    for (int i = 0; i < 3; i++)
        printf("%d %d %d %d\n", negated(i), magnitude(i), negation_is_positive(i), saturated_magnitude(i));
}
