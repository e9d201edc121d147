// A vector of three elements has the size of four in a global's initializer too, so what follows it must not move up.
#include <stdio.h>

typedef int int3 __attribute__((ext_vector_type(3)));

struct {
    int3 position;
    int weight;
} particle = {{1, 2, 3}, 4};
int3 corners[2] = {{5, 6, 7}, {8, 9, 10}};

int main(void) {
    const int *volatile weight = &particle.weight;
    const int3 *volatile second = &corners[1];
    printf("%d %d %d %d\n", *weight, second->x, second->y, second->z);
}
