// A signed bit-field whose top bit is set compares as negative.
#include <stdint.h>
#include <stdio.h>

struct fields {
    int64_t small : 3, rest : 61;
} wide[] = {{-4, 1}, {3, -1}, {0, 5}};
struct {
    int32_t small : 3, rest : 29;
} narrow[] = {{-4, 1}, {3, -1}, {0, 5}};
volatile int count = 3;

int main(void) {
    for (int i = 0; i < count; i++) printf("%d %d\n", wide[i].small > 0, narrow[i].small > 0);
}
