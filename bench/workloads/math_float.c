// The float functions of math.h.
#define REAL float
#define CONTENTS FLOATS
#define TOLERANCE 2e-5
#define OUTLIERS 0
#define C(name) name##f
#define KERNEL(name) math_##name##f

#include "math_functions.h"
