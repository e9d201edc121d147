// A real that is too large for a word is converted to a long, of which only part is kept.
#include <stdint.h>
#include <stdio.h>

volatile float floats[] = {0x1.8p32f, -0x1.8p32f};
volatile double doubles[] = {0x1.00000005p32, -0x1.00000005p32};

int main(void) {
    printf("%x %x\n", (uint32_t)(uint64_t)floats[0], (uint32_t)(int64_t)floats[1]);
    printf("%x %x\n", (uint32_t)(uint64_t)doubles[0], (uint32_t)(int64_t)doubles[1]);
    printf("%x %x\n", (uint8_t)(uint64_t)floats[0], (uint16_t)(int64_t)doubles[1]);
}
