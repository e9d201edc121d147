// The carry out of `(a + b) + carry` must not count an overflow of `a + b`, which has already wrapped.
#include <stdint.h>
#include <stdio.h>

volatile uint32_t most = UINT32_MAX, one = 1, two = 2;
uint32_t words[2];

__attribute__((noinline)) static uint32_t add(uint32_t a, uint32_t b, uint32_t c, uint32_t d, uint32_t *out) {
    uint32_t low = c + d, sum = a + b, high = sum + (low < c);
    out[0] = low;
    out[1] = high;
    return high < sum;
}

int main(void) {
    uint32_t carry = add(most, two, one, two, words);
    printf("%u %u %u\n", words[0], words[1], carry);
}
