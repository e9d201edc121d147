// A global vector of booleans holds one bit for each element.
#include <stdio.h>

typedef _Bool bool8 __attribute__((ext_vector_type(8)));

bool8 mask = {1, 0, 1, 1, 0, 0, 0, 1};

int main(void) {
    const unsigned char *volatile bits = (const unsigned char *)&mask;
    printf("%x\n", *bits);
}
