// A value that is 0 or -1, shifted into the sign bit and then widened, is negative.
#include <stdint.h>
#include <stdio.h>

volatile int32_t input = -1;

__attribute__((noinline)) void widen_all(int64_t *out, const volatile int32_t *in, int count) {
    for (int i = 0; i < count; i++)
        if (in[i] < 0) out[i] = (int32_t)((uint32_t)(in[i] >> 31) << 31);
}

__attribute__((noinline)) void widen_small(int64_t *out, int32_t x) {
    if (x > -2 && x < 1) *out = x * 0x8000 * 0x10000;
}

int main(void) {
    int64_t wide[2] = {0};
    widen_all(wide, &input, 1);
    widen_small(wide + 1, input);
    printf("%ld %ld\n", wide[0], wide[1]);
    printf("%ld\n", (int64_t)((uint64_t)input << 31));
}
