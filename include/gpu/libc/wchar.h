// Wide characters, which printf takes as %lc and %ls. Kernels have none of this header's functions.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef __WINT_TYPE__ wint_t;
typedef struct {
    int __unused[2];
} mbstate_t;

#define WEOF ((wint_t)(-1))
