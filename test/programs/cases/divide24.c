// Division of numbers that are known to fit in 24 bits must be exact just below a multiple of the divisor.
#include <stdint.h>
#include <stdio.h>

volatile uint32_t pairs[][2] = {{16777214, 3}, {16777211, 6}, {16777214, 7}, {16777210, 11}};

__attribute__((noinline)) static uint32_t quotient(uint32_t a, uint32_t b) { return (a & 0xffffff) / (b & 0xffffff); }
__attribute__((noinline)) static uint32_t rest(uint32_t a, uint32_t b) { return (a & 0xffffff) % (b & 0xffffff); }

int main(void) {
    for (int i = 0; i < 4; i++) printf("%u %u\n", quotient(pairs[i][0], pairs[i][1]), rest(pairs[i][0], pairs[i][1]));
}
