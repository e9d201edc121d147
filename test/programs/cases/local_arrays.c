// Loops that are unrolled to keep a local array in registers: triangular, backward, and through a table.
#include <stdint.h>
#include <stdio.h>

static volatile uint32_t seed = 12345;
static const uint8_t order[] = {7, 3, 11, 0, 9, 5, 1, 10, 4, 8, 2, 6};

static uint32_t mix(uint32_t a, uint32_t b) { return (a ^ a >> 15) * 2246822519u + b / (a % 7 + 1); }

int main(void) {
    uint32_t triangle[8][8], row[48], sum = seed;
    for (int i = 0; i < 8; i++) {
        for (int j = 0; j <= i; j++) {
            for (int k = 0; k < j; k++) sum += triangle[i][k] * triangle[j][k];
            triangle[i][j] = sum = mix(sum, j);
        }
    }
    for (int i = 0; i < 48; i++) row[i] = sum = mix(sum, i);
    for (int i = 46; i >= 0; i--) row[i] = mix(row[i], row[i + 1]);
    for (int i = 0; i < 12; i++) {
        sum = mix(sum, row[4 * order[i]]);
    }
    printf("%u %u\n", sum, triangle[7][3]);
}
