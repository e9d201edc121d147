#define REAL float
#define SUFFIX f
#define HOST_SUFFIX f
#define REALS floats
#define MAKE_COMPLEX CMPLXF
#include "test/sweep/cases/math_template.h"
