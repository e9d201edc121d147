// <math.h> for double.
#define REAL_WIDTH 64
#include "device/math/generic/functions.h"
