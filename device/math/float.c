// <math.h> for float.
#define REAL_WIDTH 32
#include "device/math/generic/functions.h"
