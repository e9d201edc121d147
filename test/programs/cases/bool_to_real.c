// The bits of a real that was a bool survive being widened.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

volatile uint64_t inputs[] = {7, 0};

__attribute__((noinline)) static void add_float(uint64_t *sum, bool flag) {
    float real = flag;
    uint32_t bits;
    memcpy(&bits, &real, sizeof bits);
    *sum = (*sum << 7 | *sum >> 57) + bits;
}

__attribute__((noinline)) static void add_half(uint64_t *sum, bool flag) {
    _Float16 real = flag;
    uint16_t bits;
    memcpy(&bits, &real, sizeof bits);
    *sum = (*sum << 7 | *sum >> 57) + bits;
}

int main(void) {
    static uint64_t sums[2];
    for (int i = 0; i < 2; i++) {
        add_float(&sums[0], inputs[i]);
        add_half(&sums[1], inputs[i]);
    }
    printf("%lx %lx\n", sums[0], sums[1]);
}
