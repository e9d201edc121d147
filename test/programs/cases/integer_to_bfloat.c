// An integer rounds to __bf16 once. Each input is one past a tie, which a float in between would hide.
#include <stdint.h>
#include <stdio.h>

volatile int32_t word = (1 << 30) + (1 << 22) + 1;
volatile int64_t wide = (INT64_C(1) << 50) + (INT64_C(1) << 42) + 1;
volatile __int128 widest = ((__int128)1 << 100) + ((__int128)1 << 92) + 1;
__bf16 start = (__bf16)0.75f;

static unsigned bits(__bf16 x) { return __builtin_bit_cast(uint16_t, x); }
#define ROUNDED(x) bits((__bf16)(x))

int main(void) {
    printf("%x %x %x %x\n", ROUNDED(word), ROUNDED(-word), ROUNDED((uint32_t)word * 2), ROUNDED((double)word));
    printf("%x %x %x\n", ROUNDED(wide), ROUNDED(-wide), ROUNDED((uint64_t)wide << 13));
    printf("%x %x %x\n", ROUNDED(widest), ROUNDED(-widest), ROUNDED((unsigned __int128)widest << 27));
    printf("%x %x %x\n", ROUNDED(word - 1), ROUNDED(1 - wide), bits(start));
}
