// A pointer that is either null or in shared or private memory is null exactly when it should be.
#include <gpu.h>
#include <stdio.h>

volatile int chosen;

__attribute__((noinline)) int read_or(const int *pointer, int otherwise) { return pointer ? *pointer : otherwise; }

int main(void) {
    GPU_SHARED int shared[2];
    int own[2] = {3, 4};
    shared[1] = 2;
    for (chosen = 0; chosen < 2; chosen++)
        printf("%d %d\n", read_or(chosen ? shared + chosen : NULL, -1), read_or(chosen ? own + chosen : NULL, -2));
}
