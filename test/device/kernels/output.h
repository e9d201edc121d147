#pragma once

#include <stddef.h>

#define TEN_FORMATS "%d %d %d %d %d %d %d %d %d %d "
#define TEN_FROM(n) (n), (n) + 1, (n) + 2, (n) + 3, (n) + 4, (n) + 5, (n) + 6, (n) + 7, (n) + 8, (n) + 9

/// The kernel and the host both print these, from values that no compiler can fold.
#define PRINT_ALL(print, n, x, text, format)                                                                         \
    print("%zu %lld %hhd %*d %a %%\n", (size_t)(n) << 33, -((long long)(n) << 40), (n) + 200, (n), 5, x);            \
    print("%+05d|%-6u|%#x|%#o|%hu|%c|%.*s|%8.3s|\n", n, n, n, n, -(n), 'a' + (n), n, text, text);                    \
    print("%f %.0f %12.4e %g %G %#.3g %-*.*f|\n", x, x, x, (x) * 1e20, (x) * 1e-20, x, 2 * (n), n, (float)(x));      \
    print(TEN_FORMATS TEN_FORMATS TEN_FORMATS TEN_FORMATS "\n", TEN_FROM(n), TEN_FROM((n) + 10), TEN_FROM((n) + 20), \
          TEN_FROM((n) + 30));                                                                                       \
    print("<%s>\n", text);                                                                                           \
    print(format, n, text, x)
