// A count of a long's leading zeros keeps the value that the program chose for zero.
#include <stdint.h>
#include <stdio.h>

volatile uint64_t inputs[] = {0, 1};
volatile uint32_t counts[2];

int main(void) {
    for (int i = 0; i < 2; i++) {
        uint64_t value = inputs[i];
        counts[i] = value ? (uint32_t)__builtin_clzll(value) : 32;
    }
    printf("%u %u\n", counts[0], counts[1]);
}
