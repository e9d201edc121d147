#pragma once

#define MATH_FUNCTIONS(X) X(sin) X(cos) X(tan) X(exp) X(exp2) X(log) X(log2) X(log10)

#define FUNCTION_CONSTANT(name) FUNCTION_##name,
enum { MATH_FUNCTIONS(FUNCTION_CONSTANT) FUNCTION_COUNT };
