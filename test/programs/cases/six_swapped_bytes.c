// A swap of eight bytes, of which two are known to be zero.
#include <stdint.h>
#include <stdio.h>

volatile uint64_t input = 0x1122334455667788;

int main(void) {
    uint64_t shifted_first = __builtin_bswap64(input << 16), swapped_first = __builtin_bswap64(input) >> 16;
    printf("%lx %lx\n", shifted_first, swapped_first);
}
