// The double functions of math.h.
#define REAL double
#define CONTENTS DOUBLES
#define TOLERANCE 1e-13
#define OUTLIERS 0
#define C(name) name
#define KERNEL(name) math_##name

#include "math_functions.h"
