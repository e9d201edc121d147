// A conversion to float rounds, even where another conversion follows at once.
#include <stdint.h>
#include <stdio.h>

volatile double real = 33554433;
volatile int32_t word = 33554433;
volatile uint64_t wide = 0x1122334455667788;

int main(void) {
    printf("%d %ld %.1f\n", (int)(float)real, (long)(float)real, (double)(float)real);
    printf("%d %ld %.1f\n", (int)(float)word, (long)(float)word, (double)(float)word);
    printf("%lx %lx %x\n", (uint64_t)(float)wide, (uint64_t)(double)wide, __builtin_bswap16((uint16_t)wide));
}
