// Sums of products of bytes: a product that is shifted, masked or flipped first, and a sum wider than 32 bits.
#include <stdint.h>
#include <stdio.h>

volatile uint32_t first = 0x0405c803, second = 0x0607fa02, key = 0x5555;
volatile uint64_t start = 0x500000000;

static uint32_t product(uint32_t a, uint32_t b, int byte) { return (a >> 8 * byte & 255) * (b >> 8 * byte & 255); }

__attribute__((noinline)) static uint32_t shifted(uint32_t a, uint32_t b) {
    return product(a, b, 0) + (product(a, b, 1) >> 4);
}

__attribute__((noinline)) static uint32_t masked(uint32_t a, uint32_t b) {
    return product(a, b, 0) + (product(a, b, 1) & 1023);
}

__attribute__((noinline)) static uint32_t flipped(uint32_t a, uint32_t b, uint32_t bits) {
    return product(a, b, 0) + (product(a, b, 1) ^ bits);
}

__attribute__((noinline)) static uint64_t wide(uint32_t a, uint32_t b, uint64_t sum) {
    uint64_t x = a, y = b;
    return (x & 255) * (y & 255) + (x >> 8 & 255) * (y >> 8 & 255) + (x >> 16 & 255) * (y >> 16 & 255) +
           (x >> 24) * (y >> 24) + sum;
}

int main(void) {
    printf("%u %u %u %llu\n", shifted(first, second), masked(first, second), flipped(first, second, key),
           (unsigned long long)wide(first, second, start));
}
