// Whether an unsigned product overflows, where nothing uses the product.
#include <stdint.h>
#include <stdio.h>

static volatile uint32_t factors[] = {0, 1, 3, 0xffff, 0x10000, 0x10001, 0x1ffff, 0x55555555, 0x55555556, 0xffffffff};
enum { COUNT = sizeof factors / sizeof *factors };

int main(void) {
    for (int i = 0; i < COUNT; i++) {
        uint32_t row = 0;
        for (int j = 0; j < COUNT; j++) row = row << 1 | __builtin_mul_overflow(factors[i], factors[j], &(uint32_t){0});
        printf("%x\n", row);
    }
}
