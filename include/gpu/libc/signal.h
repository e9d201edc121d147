// Kernels have no signals. The names are here so that code which mentions them compiles.
#pragma once

#include <__hosted.h>

typedef int sig_atomic_t;

#define SIGINT 2
#define SIGILL 4
#define SIGABRT 6
#define SIGFPE 8
#define SIGSEGV 11
#define SIGTERM 15
#define SIG_ERR ((void (*)(int))(-1))
#define SIG_DFL ((void (*)(int))0)
#define SIG_IGN ((void (*)(int))1)

void (*signal(int, void (*)(int)))(int) __CGPU_NO_PROCESS;
int raise(int) __CGPU_NO_PROCESS;
