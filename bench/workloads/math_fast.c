// The float functions of math.h, which are built with -ffast-math and --use_fast_math.
#define REAL float
#define CONTENTS FLOATS
#define TOLERANCE 2e-3
#define OUTLIERS 0.05
#define C(name) name##f
#define KERNEL(name) fast_##name##f

#include "math_functions.h"
