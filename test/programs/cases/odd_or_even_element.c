// An index of `n % 2` picks the right element where its size is no power of two.
#include <stdint.h>
#include <stdio.h>

struct record {
    uint64_t fields[6];
} records[2] = {{{10}}, {{11}}};
volatile uint64_t numbers[] = {0, 1, 0x2400000002, 0xffffffffffffffff};

int main(void) {
    for (int i = 0; i < 4; i++) printf("%lu %lu\n", records[(uint32_t)numbers[i] % 2].fields[0], numbers[i] % 2 * 40);
}
