#define REAL double
#define SUFFIX
#define HOST_SUFFIX
#define REALS doubles
#define MAKE_COMPLEX CMPLX
#include "test/sweep/cases/math_template.h"
