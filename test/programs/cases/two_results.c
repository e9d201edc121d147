// Two calls of one function have a result each, where only the low halves are used.
#include <stdint.h>
#include <stdio.h>

uint64_t inputs[] = {1, 0x7fffffff, 0xfffffffffffffff9};

__attribute__((noinline)) static uint64_t either(uint64_t value) {
    if (inputs[0] & 1) return value;
    return 1;
}

__attribute__((noinline)) static int64_t product(void) {
    return (int64_t)(int32_t)either(inputs[1]) * (int32_t)either(inputs[2]);
}

int main(void) { printf("%ld\n", product()); }
