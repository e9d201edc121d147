// An int that follows a long through an ellipsis, read after the pointer has been rounded up for the long.
#include <stdarg.h>
#include <stdio.h>

static long digest(int rounds, ...) {
    va_list list;
    va_start(list, rounds);
    long sum = 0;
    while (rounds--) {
        sum = sum * 128 + va_arg(list, long);
        sum = sum * 128 + va_arg(list, int);
    }
    va_end(list);
    return sum;
}

volatile int five = 5, rounds = 2;
int main(void) {
    printf("%ld\n", digest(1, 7L, five));
    if (five == 0) printf("%ld\n", digest(rounds, 1L, 2, 3L, 4));
}
