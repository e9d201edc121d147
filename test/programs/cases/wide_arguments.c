// 128-bit integers and a large struct cross real calls, direct and through pointers. The callee's copy is its own.
#include <stdio.h>

volatile long seed = -3;

__attribute__((noinline)) __int128 cube(char shift, __int128 x) { return x * x * x * ((__int128)1 << shift); }
__int128 (*volatile cube_pointer)(char, __int128) = cube;

struct row {
    short cells[300];
} row;

__attribute__((noinline)) int spoil(struct row copy, long at) { return ++copy.cells[at] + copy.cells[299]; }

int main(void) {
    printf("%ld %ld\n", (long)(cube(70, seed) >> 64), (long)(cube_pointer(66, seed) >> 64));
    row.cells[299] = 40;
    int spoiled = spoil(row, -seed);
    printf("%d %d\n", spoiled, row.cells[3]);
}
