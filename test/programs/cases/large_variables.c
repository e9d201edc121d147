// Large initializers arrive whole, though PTX has them as words, SPIR-V as runs, and an ELF image is packed.
#include <stdint.h>
#include <stdio.h>

enum { SPARSE_COUNT = 140000 };
uint64_t sparse[SPARSE_COUNT] = {1, [31] = 2, [32] = 3, [70000] = UINT64_MAX, [SPARSE_COUNT - 1] = 5};

// Their sizes call for words of one, two, four and eight bytes. The last ends within a word.
unsigned char odd[20001] = {[0 ... 19999] = 200, 7}, even[20002] = {[0 ... 20000] = 201, 8};
unsigned char fours[20004] = {[0 ... 20002] = 202, 9}, cut[40000] = {[0 ... 20000] = 203};

struct {
    uint64_t *first, zeros[30000], *last;
} linked = {.first = &sparse[31], .last = &sparse[32]};

static uint64_t weigh(const unsigned char *bytes, size_t size) {
    uint64_t sum = 0;
    for (size_t i = 0; i < size; i++) sum += bytes[i] * (i + 1);
    return sum;
}

int main(void) {
    for (int i = 0; i < SPARSE_COUNT; i++)
        if (sparse[i]) printf("%d:%llx ", i, (unsigned long long)sparse[i]);
    printf("\n%llu %llu %llu %llu\n", (unsigned long long)weigh(odd, sizeof odd),
           (unsigned long long)weigh(even, sizeof even), (unsigned long long)weigh(fours, sizeof fours),
           (unsigned long long)weigh(cut, sizeof cut));
    printf("%d %d %d\n", (int)*linked.first, (int)linked.zeros[29999], (int)*linked.last);
}
