// A float is rounded to a half and widened again, with nothing in between.
#include <stdio.h>

volatile float floats[] = {0x1.003p0f, -0x1.ffffp15f, 0x1.8p-24f};

int main(void) {
    for (int i = 0; i < 3; i++) printf("%a\n", (double)(float)(_Float16)floats[i]);
}
