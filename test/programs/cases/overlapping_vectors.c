// A vector is read whole before it is written, however large it is and wherever it goes.
#include <stdio.h>

typedef short block __attribute__((vector_size(256), aligned(2), may_alias));

short cells[140];
volatile int distance = 3;

__attribute__((noinline)) void move(short *to, const short *from) { *(block *)to = *(const block *)from; }

int main(void) {
    for (short i = 0; i < 140; i++) cells[i] = i;
    move(cells + distance, cells);
    printf("%d %d %d %d\n", cells[3], cells[6], cells[70], cells[130]);
}
