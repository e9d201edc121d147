// A computed real that is stored in parts, as in a packed struct or a returned pair, keeps its bits.
#include <stdio.h>
#include <string.h>

struct __attribute__((packed)) record {
    char tag;
    double wide;
    float single;
    _Float16 half;
};

struct record record;
volatile double input = 1.7;

__attribute__((noinline)) static void fill(struct record *to, double x) {
    to->wide = x * 3;
    to->single = (float)x + 1;
    to->half = (_Float16)x;
}

struct words {
    unsigned low, other;
};

__attribute__((noinline)) struct words low_word(double x) {
    double square = x * x;
    struct words words = {0, 1};
    memcpy(&words.low, &square, sizeof words.low);
    return words;
}

int main(void) {
    fill(&record, input);
    for (size_t i = 1; i < sizeof record; i++) printf("%02x", ((volatile unsigned char *)&record)[i]);
    printf(" %x\n", low_word(input).low);
}
