// A program's own function is called, even where the compiler knows the library's result.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int calls;

size_t strlen(const char *text) { return 100 + (size_t)*text; }
int abs(int x) { return ++calls + x; }
void *memset(void *start, int value, size_t size) { return (char *)start + value + size; }

int main(void) {
    char bytes[8] = "abc";
    long moved = (char *)memset(bytes, 1, 2) - bytes;
    int first = abs(-5), second = abs(-5);
    printf("%zu %d %d %ld %s\n", strlen("A"), first, second, moved, bytes);
}
