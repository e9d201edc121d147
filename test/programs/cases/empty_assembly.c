// Assembly with no text hands back each tied operand whole, whatever its constraint and type.
#include <stdint.h>
#include <stdio.h>

volatile uint64_t seed = 0xfedcba9876543210;
int cell = 3;

int main(void) {
    uint64_t wide = seed, copy;
    uint8_t byte = (uint8_t)seed;
    double real = 2.5;
    int *pointer = &cell;
    __asm__("" : "+r"(wide), "+r"(byte), "+r"(pointer));
    __asm__ volatile("" : "=g"(copy) : "0"(wide), "i"(4));
    __asm__ volatile(" \n" : "+m"(cell), "+r"(real) : "g"(&cell) : "memory");
    __asm__ volatile("" ::: "memory");
    uint32_t halves[2] = {1, 2};
    __asm__("" : "=g"(halves[0]) : "0"(wide));
    printf("%x %x\n", halves[0], halves[1]);
    printf("%lx %lx %x %g %d\n", wide, copy, byte, real, *pointer);
}
