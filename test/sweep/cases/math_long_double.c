#define REAL LONG_DOUBLE
#define SUFFIX l
#define HOST_SUFFIX
#define REALS doubles
#define MAKE_COMPLEX CMPLXL
#include "test/sweep/cases/math_template.h"
