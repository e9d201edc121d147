// Kernels have no clock. The types are here so that code which mentions them compiles.
#pragma once

#include <__hosted.h>
#include <stddef.h>

#define CLOCKS_PER_SEC 1000000L
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1
#define TIME_UTC 1

typedef long time_t;
typedef long clock_t;
typedef int clockid_t;

struct timespec {
    time_t tv_sec;
    long tv_nsec;
};

struct tm {
    int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;
};

time_t time(time_t *) __CGPU_NO_CLOCK;
clock_t clock(void) __CGPU_NO_CLOCK;
int clock_gettime(clockid_t, struct timespec *) __CGPU_NO_CLOCK;
int timespec_get(struct timespec *, int) __CGPU_NO_CLOCK;
int nanosleep(const struct timespec *, struct timespec *) __CGPU_NO_CLOCK;
double difftime(time_t, time_t) __CGPU_NO_CLOCK;
time_t mktime(struct tm *) __CGPU_NO_CLOCK;
struct tm *gmtime(const time_t *) __CGPU_NO_CLOCK;
struct tm *localtime(const time_t *) __CGPU_NO_CLOCK;
size_t strftime(char *__restrict, size_t, const char *__restrict, const struct tm *__restrict) __CGPU_NO_CLOCK;
