// Kernels cannot map memory. The names are here, with Linux's values, so that code which mentions them compiles.
#pragma once

#include <__hosted.h>
#include <sys/types.h>

#define PROT_NONE 0
#define PROT_READ 1
#define PROT_WRITE 2
#define PROT_EXEC 4

#define MAP_FILE 0
#define MAP_SHARED 1
#define MAP_PRIVATE 2
#define MAP_FIXED 0x10
#define MAP_ANONYMOUS 0x20
#define MAP_ANON MAP_ANONYMOUS
#define MAP_FAILED ((void *)-1)

#define __CGPU_NO_PAGES __CGPU_ABSENT("kernels cannot map memory: use malloc, or pass a buffer")

void *mmap(void *, size_t, int, int, int, off_t) __CGPU_NO_PAGES;
int munmap(void *, size_t) __CGPU_NO_PAGES;
int mprotect(void *, size_t, int) __CGPU_NO_PAGES;
