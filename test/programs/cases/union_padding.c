// Every byte of a union crosses a call, in both directions, though its largest member has padding.
#include <stdio.h>

union cell {
    struct {
        char tag;
        double value;
        short tail;
    } padded;
    unsigned char bytes[24];
};

struct box {
    char label;
    union cell cells[2];
};

volatile int start = 1;

#define REAL_CALL __attribute__((noinline))

REAL_CALL union cell make(int first) {
    union cell cell;
    for (int i = 0; i < 24; i++) cell.bytes[i] = (unsigned char)(first + i);
    return cell;
}

REAL_CALL unsigned digest(union cell cell) {
    unsigned sum = 0;
    for (int i = 0; i < 24; i++) sum = sum * 31 + cell.bytes[i];
    return sum;
}

REAL_CALL unsigned changed(union cell cell, int at) {
    cell.bytes[at]++;
    return digest(cell);
}

REAL_CALL struct box swapped(struct box box) { return (struct box){box.label, {box.cells[1], box.cells[0]}}; }

union cell (*volatile maker)(int) = make;

int main(void) {
    struct box box = swapped((struct box){'b', {make(start), maker(100)}});
    printf("%x %x %x %x\n", digest(make(start)), changed(make(start), start), digest(box.cells[0]),
           digest(box.cells[1]));
}
