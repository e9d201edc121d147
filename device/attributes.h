// How the device library's functions are placed in a kernel.
#pragma once

/// Always merged into the caller, in unoptimized kernels too.
#define INLINE __attribute__((always_inline))
/// One shared copy, for code that is large or seldom runs.
#define OUTLINE __attribute__((noinline))
