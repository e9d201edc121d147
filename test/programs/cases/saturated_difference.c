// A difference of longs that stops at zero, in three spellings.
#include <stdint.h>
#include <stdio.h>

volatile uint64_t firsts[] = {5, 0x100000000, UINT64_MAX, 7}, seconds[] = {3, 1, 0x8000000000000000, 0x10000000000};

static uint64_t guarded(uint64_t a, uint64_t b) { return a > b ? a - b : 0; }
static uint64_t less_least(uint64_t a, uint64_t b) { return a - (a < b ? a : b); }
static uint64_t greatest_less(uint64_t a, uint64_t b) { return (a > b ? a : b) - b; }

int main(void) {
    for (int i = 0; i < 4; i++)
        printf("%lx %lx %lx\n", guarded(firsts[i], seconds[i]), less_least(firsts[i], seconds[i]),
               greatest_less(firsts[i], seconds[i]));
}
