// Every function of <math.h>, written once for both widths. float.c and double.c each include this with their
// REAL_WIDTH, which chooses the type `real` and the polynomials.
//
// Two rules keep the bits the same on every backend. The code uses only operations that every target rounds correctly
// (those in real.h, and + - * /). And no normal result depends on a subnormal intermediate, which some devices flush.
//
// A function's usual arguments take a short path with few branches, since a warp pays for every side of one. The rest
// go to one shared RARE function. The bound is one ulp, so a pair is used only where a rounding would break that.
//
// Literals are integers or floats, so that the float functions need no double.
#pragma once

#include "device/math/generic/basic.h"
#include "device/math/generic/erf.h"
#include "device/math/generic/exp.h"
#include "device/math/generic/gamma.h"
#include "device/math/generic/hyperbolic.h"
#include "device/math/generic/inverse_trigonometry.h"
#include "device/math/generic/log.h"
#include "device/math/generic/power.h"
#include "device/math/generic/remainder.h"
#include "device/math/generic/trigonometry.h"
