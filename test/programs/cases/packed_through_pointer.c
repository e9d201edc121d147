// A packed struct reaches a function that is called both by name and through a pointer.
#include <stdint.h>
#include <stdio.h>

struct __attribute__((packed)) quad {
    uint64_t parts[4];
};

__attribute__((noinline)) static int weigh(char start, struct quad quad) {
    return start + (int)(quad.parts[0] + 10 * quad.parts[1] + 100 * quad.parts[2] + 1000 * quad.parts[3]);
}
static int (*volatile pointer)(char, struct quad) = weigh;

int main(void) { printf("%d %d\n", weigh(0, (struct quad){{1, 2, 3, 4}}), pointer(1, (struct quad){{4, 6, 7, 8}})); }
