// A function takes a struct by value, needs its address, and has an array from alloca.
#include <stdint.h>
#include <stdio.h>

struct pair {
    uint32_t parts[2];
};

__attribute__((noinline)) static void spread(uint32_t *row, int count, struct pair *pair) {
    for (int i = 0; i < count; i++) row[i] = pair->parts[i % 2]++;
}

__attribute__((noinline)) static uint32_t nest(int depth, struct pair pair) {
    uint32_t *row = __builtin_alloca((size_t)(depth + 2) * sizeof *row);
    spread(row, depth + 2, &pair);
    uint32_t inner = depth ? nest(depth - 1, pair) : 0;
    return inner * 10 + row[depth + 1] + pair.parts[depth % 2];
}

static volatile int levels = 3;

int main(void) { printf("%u\n", nest(levels, (struct pair){{1, 20}})); }
