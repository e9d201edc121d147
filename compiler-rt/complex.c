// What clang calls for * and / on complex values.
#include "device/attributes.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

#define REAL float
#define MAX_EXPONENT FLT_MAX_EXP
#define MULTIPLY __mulsc3
#define DIVIDE __divsc3
#define NAME(name) name##f
#include "compiler-rt/complex_template.h"

#define REAL double
#define MAX_EXPONENT DBL_MAX_EXP
#define MULTIPLY __muldc3
#define DIVIDE __divdc3
#define NAME(name) name
#include "compiler-rt/complex_template.h"
