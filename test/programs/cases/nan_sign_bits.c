// Integer operations on a float's sign bit must keep every other bit, those of a NaN too.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

volatile union {
    uint32_t bits;
    float value;
} input = {0xffc12345};

static uint32_t bits_of(float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

__attribute__((noinline)) static uint32_t magnitude(float x) { return bits_of(x) & 0x7fffffff; }
__attribute__((noinline)) static uint32_t flipped(float x) { return bits_of(x) ^ 0x80000000; }

int main(void) { printf("%x %x\n", magnitude(input.value), flipped(input.value)); }
