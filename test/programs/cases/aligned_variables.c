// Variables in each memory get the alignment that they ask for, up to what every backend keeps.
#include <gpu.h>
#include <stdio.h>

enum { MOST = 256, PAGE = 4096 };

char before[3] = {1};
_Alignas(MOST) char initialized[5] = {1}, zeroed[5];
static const _Alignas(MOST) char constant[5] = {1, 2};

static unsigned misalignment(const void *volatile pointer, unsigned alignment) {
    return (uintptr_t)pointer % alignment;
}

__attribute__((noinline)) static unsigned in_callee(void) {
    _Alignas(PAGE) char local[3] = {0};
    return misalignment(local, PAGE);
}

int main(void) {
    GPU_SHARED char odd[3];
    GPU_SHARED _Alignas(MOST) char shared[5];
    _Alignas(PAGE) char local[5] = {0};
    printf("%u %u %u %u %u %u %u\n", misalignment(initialized, MOST), misalignment(zeroed, MOST),
           misalignment(constant, MOST), misalignment(odd, 1), misalignment(shared, MOST), misalignment(local, PAGE),
           in_callee());
}
