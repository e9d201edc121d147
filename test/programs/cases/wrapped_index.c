// A signed index that wraps in its own narrow type must wrap in the address too, next to a use of the unwrapped one.
#include <stdint.h>
#include <stdio.h>

int table[256];
volatile int8_t last = 127, negative = -100, step = 100;

__attribute__((noinline)) static int with_next(const int *middle, int8_t i) {
    return middle[i] * 1000 + middle[(int8_t)(i + 1)];
}

__attribute__((noinline)) static int with_opposite(const int *middle, int8_t i) {
    return middle[i] * 1000 + middle[(int8_t)(i ^ 0x80)];
}

__attribute__((noinline)) static int with_later(const int *middle, int8_t i, int8_t by) {
    return middle[i] * 1000 + middle[(int8_t)(i + by)];
}

int main(void) {
    for (int i = 0; i < 256; i++) table[i] = i;
    const int *volatile middle = table + 128;
    printf("%d %d %d\n", with_next(middle, last), with_opposite(middle, negative), with_later(middle, last, step));
}
