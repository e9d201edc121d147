// Factors that are masked to 24 bits must stay masked when their product joins a 64-bit sum.
#include <stdint.h>
#include <stdio.h>

volatile uint32_t first = 0xff000003, second = 0x80000005;
volatile uint64_t start = 100;

__attribute__((noinline)) static uint64_t multiply_add(uint32_t a, uint32_t b, uint64_t sum) {
    return (uint64_t)(a & 0xffffff) * (b & 0xffffff) + sum;
}

int main(void) { printf("%llu\n", (unsigned long long)multiply_add(first, second, start)); }
