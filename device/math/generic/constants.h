// The generated constants and polynomials of the width being compiled.
#pragma once

#if REAL_WIDTH == 32
#include "device/math/constants_float.h"
#else
#include "device/math/constants_double.h"
#endif
