// An integer rounds to __bf16 once. Each input is one past a tie, which a float in between would hide.
#include <stdint.h>
#include <stdio.h>

volatile int32_t word = (1 << 30) + (1 << 22) + 1;
volatile int64_t wide = (INT64_C(1) << 50) + (INT64_C(1) << 42) + 1;
volatile __int128 widest = ((__int128)1 << 100) + ((__int128)1 << 92) + 1;
__bf16 start = (__bf16)0.75f;

static unsigned bits(__bf16 x) { return __builtin_bit_cast(uint16_t, x); }

int main(void) {
    printf("%x %x %x %x\n", bits(word), bits(-word), bits((uint32_t)word * 2), bits((double)word));
    printf("%x %x %x\n", bits(wide), bits(-wide), bits((uint64_t)wide << 13));
    printf("%x %x %x\n", bits(widest), bits(-widest), bits((unsigned __int128)widest << 27));
    printf("%x %x %x\n", bits(word - 1), bits(1 - wide), bits(start));
}
