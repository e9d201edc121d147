// Kernels have no files. The names are here, with Linux's values, so that code which mentions them compiles.
#pragma once

#include <__hosted.h>
#include <sys/types.h>

typedef unsigned mode_t;
typedef long time_t;

struct stat {
    unsigned long st_dev, st_ino, st_nlink;
    mode_t st_mode;
    unsigned st_uid, st_gid;
    off_t st_size;
    long st_blksize, st_blocks;
    time_t st_atime, st_mtime, st_ctime;
};

#define S_IFMT 0170000
#define S_IFDIR 0040000
#define S_IFREG 0100000
#define S_ISDIR(mode) (((mode) & S_IFMT) == S_IFDIR)
#define S_ISREG(mode) (((mode) & S_IFMT) == S_IFREG)

#define S_IRWXU 0700
#define S_IRUSR 0400
#define S_IWUSR 0200
#define S_IXUSR 0100
#define S_IRWXG 070
#define S_IRGRP 040
#define S_IWGRP 020
#define S_IXGRP 010
#define S_IRWXO 07
#define S_IROTH 04
#define S_IWOTH 02
#define S_IXOTH 01

int stat(const char *__restrict, struct stat *__restrict) __CGPU_NO_FILES;
int fstat(int, struct stat *) __CGPU_NO_FILES;
int mkdir(const char *, mode_t) __CGPU_NO_FILES;
int chmod(const char *, mode_t) __CGPU_NO_FILES;
