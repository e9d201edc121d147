// Products of neighbouring bytes become dot products, and sums that only look like those do not.
#include <stdint.h>
#include <stdio.h>

typedef int8_t bytes8 __attribute__((vector_size(8)));

_Alignas(8) int8_t left[16] = {-128, 127, -3, 77, 5, -90, 0, -1, 19, -128, 64, -64, 33, 2, -7, 101};
_Alignas(8) uint8_t right[16] = {255, 128, 9, 200, 0, 131, 17, 254, 1, 128, 99, 180, 250, 7, 66, 129};
uint64_t long_word = 0x80ff7f01c3a55a3c;
uint32_t word = 0xfe8103b7;
bytes8 vector = {-1, 2, -3, 4, -50, 60, -70, 80};

#define SUM(name, count, term)                           \
    __attribute__((noinline)) int name(int sum) {        \
        for (int i = 0; i < (count); i++) sum += (term); \
        return sum;                                      \
    }
SUM(signed_in_memory, 16, left[i] * (int8_t)right[i])
SUM(unsigned_in_memory, 10, (uint8_t)left[i] * right[i])
SUM(mixed_in_memory, 8, right[i] * left[i + 8])
SUM(squares, 8, left[i] * left[i])
SUM(in_words, 4, (int8_t)(word >> 8 * i) * (uint8_t)(long_word >> (32 + 8 * i)))
SUM(in_a_vector, 8, vector[i] * (int8_t)(long_word >> 8 * i))
SUM(misaligned, 8, left[i + 1] * right[i])
SUM(reversed, 4, left[3 - i] * right[i])
SUM(between_bytes, 4, (uint8_t)(long_word >> (4 + 8 * i)) * right[i])
SUM(of_both_signs, 4, (i == 2 ? (uint8_t)left[i] : left[i]) * right[i])

__attribute__((noinline)) int across_a_store(int8_t *changed) {
    int sum = left[0] * right[0] + left[1] * right[1];
    *changed = 11;
    return sum + left[2] * right[2] + left[3] * right[3];
}

int8_t *volatile third = &left[2];
volatile int8_t zero;

int main(void) {
    // So that the optimizer cannot know them.
    left[zero] = (int8_t)(left[0] + zero);
    right[zero] += zero;
    long_word += zero;
    word += zero;
    vector += zero;
    printf("%d %d %d %d\n", signed_in_memory(1), unsigned_in_memory(2), mixed_in_memory(3), squares(4));
    printf("%d %d %d %d\n", in_words(5), in_a_vector(6), misaligned(7), reversed(8));
    printf("%d %d\n", between_bytes(9), of_both_signs(10));
    printf("%d\n", across_a_store(third));
}
