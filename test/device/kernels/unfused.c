// The library's fast functions as a device with no fused multiply-add runs them. They replace the library's own.
#include <math.h>

#pragma clang diagnostic ignored "-Wnan-infinity-disabled"
#pragma clang fp contract(off) reassociate(off)
#define __builtin_fmaf(x, y, z) ((x) * (y) + (z))
// Under -ffast-math, the fast functions' calls of the exact ones would come back to them.
#define hypotf(x, y) ((float)hypot(x, y))
#define atan2f(y, x) ((float)atan2(y, x))

#include "device/math/fast/functions.c" // NOLINT(bugprone-suspicious-include)
