// In each turn of a loop, remainders of four different longs index one table.
#include <stdint.h>
#include <stdio.h>

volatile uint64_t seed = 1;

static char next_letter(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return "abcde"[(bits ^ bits >> 31) % 5];
}

int main(void) {
    char text[49] = {0};
    uint64_t state = seed;
    for (size_t i = 0; i < sizeof text - 1; i += 4)
        for (size_t j = 0; j < 4; j++) text[i + j] = next_letter(&state);
    puts(text);
}
