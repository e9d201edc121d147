// Kernels have no operating system. The names are here so that code which mentions them compiles.
#pragma once

#include <__hosted.h>
#include <sys/types.h>

#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2

ssize_t read(int, void *, size_t) __CGPU_NO_FILES;
ssize_t write(int, const void *, size_t) __CGPU_NO_FILES;
off_t lseek(int, off_t, int) __CGPU_NO_FILES;
int close(int) __CGPU_NO_FILES;
pid_t fork(void) __CGPU_NO_PROCESS;
pid_t getpid(void) __CGPU_NO_PROCESS;
unsigned sleep(unsigned) __CGPU_NO_CLOCK;
int usleep(unsigned) __CGPU_NO_CLOCK;
