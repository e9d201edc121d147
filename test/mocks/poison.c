// A library that must never be loaded, as when two vendors' compilers register the same option.
#include <stdio.h>
#include <stdlib.h>

__attribute__((constructor)) static void refuse(void) {
    fputs("a library was loaded that should not have been\n", stderr);
    abort();
}
