// Swapping the bytes of a 64-bit value must take all 32 bits of each half.
#include <stdint.h>
#include <stdio.h>

volatile uint64_t values[] = {0x0102030405060708, 0x7fffffff, 0xfedcba9800000000};

int main(void) {
    for (int i = 0; i < 3; i++) {
        uint64_t value = values[i];
        printf("%016llx %04x\n", (unsigned long long)__builtin_bswap64(value), __builtin_bswap16((uint16_t)value));
    }
}
