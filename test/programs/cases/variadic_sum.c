// va_arg in a loop of unknown length.
#include <stdarg.h>
#include <stdio.h>

static long total(int count, ...) {
    va_list list;
    va_start(list, count);
    long sum = 0;
    for (int i = 0; i < count; i++) sum += va_arg(list, int);
    va_end(list);
    return sum;
}

int count = 4;

int main(void) { printf("%ld\n", total(count, 1, 20, 300, 4000)); }
