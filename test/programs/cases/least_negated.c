// The negation of the least integer wraps, also where it is then shifted and added.
#include <stdint.h>
#include <stdio.h>

uint64_t inputs[] = {0x80000000, 0};
volatile int64_t sum;

int main(void) {
    sum = ((int32_t)-(uint32_t)(inputs[0] | inputs[1]) >> 24) + (int32_t)inputs[1];
    printf("%ld\n", sum);
}
