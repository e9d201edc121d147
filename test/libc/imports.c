// What the code under test takes from other parts of the device library, supplied by the host.
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

enum { LARGEST_ALLOCATION = 1000 };

// A small limit lets a test see exhaustion.
void *device_malloc(size_t size) { return size <= LARGEST_ALLOCATION ? malloc(size) : NULL; }

// As on the twin, which converts halves in software.
uint32_t device___cgpu_architecture(void) { return 0; }

#define DEFINE_IMPORTS(real, suffix)                                                                 \
    real device_atan2##suffix(real y, real x) { return atan2##suffix(y, x); }                        \
    real device_fmax##suffix(real a, real b) { return fmax##suffix(a, b); }                          \
    real device_hypot##suffix(real a, real b) { return hypot##suffix(a, b); }                        \
    real device_scalbn##suffix(real value, int exponent) { return scalbn##suffix(value, exponent); } \
    int device_ilogb##suffix(real value) { return ilogb##suffix(value); }

DEFINE_IMPORTS(float, f)
DEFINE_IMPORTS(double, )
