// A real that is too large for a word is converted to a long, of which only the low half is kept.
#include <stdint.h>
#include <stdio.h>

volatile float floats[] = {0x1.8p32f, -0x1.8p32f};
volatile double doubles[] = {0x1.00000005p32, -0x1.00000005p32};
volatile uint32_t words[4];

int main(void) {
    words[0] = (uint32_t)(uint64_t)floats[0];
    words[1] = (uint32_t)(int64_t)floats[1];
    words[2] = (uint32_t)(uint64_t)doubles[0];
    words[3] = (uint32_t)(int64_t)doubles[1];
    printf("%x %x %x %x\n", words[0], words[1], words[2], words[3]);
}
