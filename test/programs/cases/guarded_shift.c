// A shift that is guarded against a large count must see all 64 bits of that count.
#include <stdint.h>
#include <stdio.h>

volatile uint64_t value = 0xf0, counts[] = {4, 64, 0x100000004};

__attribute__((noinline)) static uint64_t left(uint64_t x, uint64_t n) { return n < 64 ? x << n : 0; }
__attribute__((noinline)) static uint64_t right(uint64_t x, uint64_t n) { return n > 63 ? 0 : x >> n; }
__attribute__((noinline)) static uint32_t narrow(uint32_t x, uint64_t n) { return n < 32 ? x >> n : 0; }

int main(void) {
    for (int i = 0; i < 3; i++)
        printf("%llx %llx %x\n", (unsigned long long)left(value, counts[i]),
               (unsigned long long)right(value, counts[i]), narrow(value, counts[i]));
}
