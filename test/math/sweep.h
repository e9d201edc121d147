// The error of a float function of one argument, over every float.
#pragma once

#include "reference.h"

/// Calls the device's function on all 2^32 encodings. An estimate in double precision finds the inputs that may be the
/// worst so far, and MPFR settles each of those.
worst_case measure_every_float(const math_function *function);
