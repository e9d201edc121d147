// Built as device code, so that newton.c can call what the layers inline.
#include "device/math/newton.h"

float test_refine_float(float x, float estimate) { return refine_float_reciprocal(x, estimate); }
double test_refine_double(double x, double estimate) { return refine_double_reciprocal(x, estimate); }
float test_refine_root(float x, float inverse) { return refine_float_root(x, inverse); }
