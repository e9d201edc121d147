// An initializer may hold an address less a constant.
#include <stdint.h>
#include <stdio.h>

int cells[4] = {10, 20, 30, 40};
volatile uintptr_t biased[] = {(uintptr_t)cells - sizeof(int), 7};

int main(void) { printf("%d %d\n", *(int *)(biased[0] + 2 * sizeof(int)), (int)biased[1]); }
