// Has the compiler check a function's format, at parameter `position`, against the arguments from `first`.
#pragma once

// To mingw-w64's gcc, plain `printf` is Microsoft's old dialect. The build links its C99 functions instead.
#if defined(__MINGW32__) && !defined(__clang__)
#define PRINTF_LIKE(position, first) __attribute__((format(gnu_printf, position, first)))
#else
#define PRINTF_LIKE(position, first) __attribute__((format(printf, position, first)))
#endif
