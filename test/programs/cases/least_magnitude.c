// A magnitude that wraps is negative for the least integer.
#include <stdint.h>
#include <stdio.h>

volatile int32_t words[] = {INT32_MIN, -5};
volatile int64_t longs[] = {INT64_MIN, -5};

int main(void) {
    for (int i = 0; i < 2; i++) {
        int32_t word = words[i], sum;
        int64_t wide = longs[i];
        word = (int32_t)(word < 0 ? -(uint32_t)word : (uint32_t)word);
        wide = (int64_t)(wide < 0 ? -(uint64_t)wide : (uint64_t)wide);
        printf("%d %d %ld\n", __builtin_add_overflow(words[1], word, &sum), (word >> 31) * 10, (wide >> 63) * 10);
    }
}
