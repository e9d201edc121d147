// A function with an over-aligned local finds its frame again after a callee that uses many scalar registers.
#include <stdio.h>

volatile int one = 1;

__attribute__((noinline)) static void increase(int *x) { *x += one; }

#define EIGHT(use, name) \
    use(name##0) use(name##1) use(name##2) use(name##3) use(name##4) use(name##5) use(name##6) use(name##7)
#define FORTY(use) EIGHT(use, a) EIGHT(use, b) EIGHT(use, c) EIGHT(use, d) EIGHT(use, e)
#define DECLARE(name) int name = x;
#define INCREASE(name) increase(&(name));
#define ADD(name) x += (name);

__attribute__((noinline)) static int many_locals(int x) {
    FORTY(DECLARE)
    FORTY(INCREASE)
    FORTY(INCREASE)
    FORTY(ADD)
    return x;
}

__attribute__((noinline)) static int aligned(int x) {
    _Alignas(128) volatile int values[2] = {x, many_locals(x)};
    return values[0] + values[1];
}

int main(void) { printf("%d\n", aligned(aligned(one))); }
