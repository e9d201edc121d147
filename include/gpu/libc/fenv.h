// Kernels round to nearest and keep no exception flags. The names are here so that code which mentions them compiles.
#pragma once

#include <__hosted.h>

typedef int fenv_t, fexcept_t;

// C defines the macro of a mode or an exception only where it is supported.
#define FE_TONEAREST 0
#define FE_ALL_EXCEPT 0

int fegetround(void) __CGPU_NO_MODES;
int fesetround(int) __CGPU_NO_MODES;
int feclearexcept(int) __CGPU_NO_MODES;
int feraiseexcept(int) __CGPU_NO_MODES;
int fetestexcept(int) __CGPU_NO_MODES;
int fegetenv(fenv_t *) __CGPU_NO_MODES;
int fesetenv(const fenv_t *) __CGPU_NO_MODES;
