// Inlining attributes for the device library's functions.
#pragma once

/// Always inlined, in unoptimized kernels too.
#define INLINE __attribute__((always_inline))
/// One shared copy, for code that is large or seldom runs.
#define NOINLINE __attribute__((noinline))
