// Kernels cannot jump between functions. The type is here so that code which mentions it compiles.
#pragma once

#include <__hosted.h>

typedef long jmp_buf[1];

int setjmp(jmp_buf) __CGPU_ABSENT("kernels cannot jump between functions: return an error, or call exit");
void longjmp(jmp_buf, int) __attribute__((__noreturn__))
__CGPU_ABSENT("kernels cannot jump between functions: return an error, or call exit");
