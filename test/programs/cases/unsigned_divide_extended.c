// A negative short converted to unsigned is a large number, and divides as one, at -O0 too.
#include <stdint.h>
#include <stdio.h>

volatile int16_t minus_two = -2;
volatile uint8_t six = 6;

__attribute__((noinline)) static uint32_t quotient(int16_t a, uint8_t b) { return (uint32_t)a / (b + 1u); }
__attribute__((noinline)) static uint32_t rest(uint32_t b) { return 0xfffffffdu % ((b & 1023) + 1u); }

int main(void) { printf("%u %u\n", quotient(minus_two, six), rest(six)); }
