// Two local arrays are passed by the address of the element before them, and indexed from one.
#include <stdint.h>
#include <stdio.h>

enum { COUNT = 40 };

volatile int count = COUNT;

__attribute__((noinline)) static int sum_from_one(uintptr_t base) {
    int sum = 0;
    for (int i = 1; i <= count; i++) sum += *(const int *)(base + i * sizeof(int));
    return sum;
}

int main(void) {
    int squares[COUNT], cubes[COUNT];
    for (int i = 0; i < COUNT; i++) {
        squares[i] = i * i;
        cubes[i] = i * i * i;
    }
    printf("%d\n", sum_from_one((uintptr_t)squares - sizeof(int)));
    printf("%d\n", sum_from_one((uintptr_t)cubes - sizeof(int)));
}
