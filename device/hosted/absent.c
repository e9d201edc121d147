// Under -fhosted, the calls that need an operating system. Each reports failure in the way that C or POSIX gives it.
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <gpu.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#pragma clang diagnostic ignored "-Wc23-extensions" // A parameter that is not read has no name.

// These have no way to fail, or can be answered truly.

pid_t getpid(void) { return 1; }
double difftime(time_t end, time_t start) {
    return end < start ? -(double)((uint64_t)start - (uint64_t)end) : (double)((uint64_t)end - (uint64_t)start);
}

pthread_t pthread_self(void) {
    pthread_t number = 0;
    for (int axis = GPU_Z; axis >= GPU_X; axis--) number = number * gpu_global_dim(axis) + gpu_global_id(axis);
    return number + 1;
}

// There is one rounding mode, and the set of exceptions is empty.

int fegetround(void) { return FE_TONEAREST; }
int fesetround(int mode) { return mode != FE_TONEAREST; }
int feclearexcept(int exceptions) { return exceptions != 0; }
int feraiseexcept(int exceptions) { return exceptions != 0; }
int fetestexcept(int exceptions) { return exceptions & FE_ALL_EXCEPT; }
int fesetenv(const fenv_t *environment) { return fesetround(*environment); }

int fegetenv(fenv_t *environment) {
    *environment = FE_TONEAREST;
    return 0;
}

// The rest fail.

#define FAILS_WITH(result) \
    {                      \
        errno = ENOSYS;    \
        return result;     \
    }
/// The calls of pthread.h return their error.
#define RETURNS_ERROR  \
    {                  \
        return ENOSYS; \
    }

// clang-format off
// NOLINTBEGIN(readability-named-parameter)
FILE *fopen(const char *restrict, const char *restrict) FAILS_WITH(NULL)
FILE *freopen(const char *restrict, const char *restrict, FILE *restrict) FAILS_WITH(NULL)
FILE *fdopen(int, const char *) FAILS_WITH(NULL)
FILE *tmpfile(void) FAILS_WITH(NULL)
char *tmpnam(char *) FAILS_WITH(NULL)
int remove(const char *) FAILS_WITH(-1)
int rename(const char *, const char *) FAILS_WITH(-1)

int open(const char *, int, ...) FAILS_WITH(-1)
int creat(const char *, mode_t) FAILS_WITH(-1)
int fcntl(int, int, ...) FAILS_WITH(-1)
int stat(const char *restrict, struct stat *restrict) FAILS_WITH(-1)
int fstat(int, struct stat *) FAILS_WITH(-1)
int mkdir(const char *, mode_t) FAILS_WITH(-1)
int chmod(const char *, mode_t) FAILS_WITH(-1)
void *mmap(void *, size_t, int, int, int, off_t) FAILS_WITH(MAP_FAILED)
int munmap(void *, size_t) FAILS_WITH(-1)
int mprotect(void *, size_t, int) FAILS_WITH(-1)
ssize_t read(int, void *, size_t) FAILS_WITH(-1)
ssize_t write(int, const void *, size_t) FAILS_WITH(-1)
off_t lseek(int, off_t, int) FAILS_WITH(-1)
int close(int) FAILS_WITH(-1)
int unlink(const char *) FAILS_WITH(-1)
int access(const char *, int) FAILS_WITH(-1)
int ftruncate(int, off_t) FAILS_WITH(-1)
int isatty(int) FAILS_WITH(0)

char *getenv(const char *) FAILS_WITH(NULL)
/// A null command asks whether there is a shell.
int system(const char *command) FAILS_WITH(command ? -1 : 0)
int atexit(void (*)(void)) FAILS_WITH(-1)
pid_t fork(void) FAILS_WITH(-1)
void (*signal(int, void (*)(int)))(int) FAILS_WITH(SIG_ERR)
int raise(int) FAILS_WITH(-1)

time_t time(time_t *now) FAILS_WITH(now ? (*now = -1) : -1)
clock_t clock(void) FAILS_WITH(-1)
int clock_gettime(clockid_t, struct timespec *) FAILS_WITH(-1)
int timespec_get(struct timespec *, int) FAILS_WITH(0)
int nanosleep(const struct timespec *, struct timespec *) FAILS_WITH(-1)
unsigned sleep(unsigned seconds) FAILS_WITH(seconds)
int usleep(unsigned) FAILS_WITH(-1)
time_t mktime(struct tm *) FAILS_WITH(-1)
struct tm *gmtime(const time_t *) FAILS_WITH(NULL)
struct tm *localtime(const time_t *) FAILS_WITH(NULL)
size_t strftime(char *restrict, size_t, const char *restrict, const struct tm *restrict) FAILS_WITH(0)

int pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *) RETURNS_ERROR
int pthread_join(pthread_t, void **) RETURNS_ERROR
int pthread_detach(pthread_t) RETURNS_ERROR
int pthread_once(pthread_once_t *, void (*)(void)) RETURNS_ERROR
int pthread_mutex_init(pthread_mutex_t *, const pthread_mutexattr_t *) RETURNS_ERROR
int pthread_mutex_destroy(pthread_mutex_t *) RETURNS_ERROR
int pthread_mutex_lock(pthread_mutex_t *) RETURNS_ERROR
int pthread_mutex_unlock(pthread_mutex_t *) RETURNS_ERROR
int pthread_cond_init(pthread_cond_t *, const pthread_condattr_t *) RETURNS_ERROR
int pthread_cond_destroy(pthread_cond_t *) RETURNS_ERROR
int pthread_cond_wait(pthread_cond_t *, pthread_mutex_t *) RETURNS_ERROR
int pthread_cond_signal(pthread_cond_t *) RETURNS_ERROR
int pthread_cond_broadcast(pthread_cond_t *) RETURNS_ERROR
// NOLINTEND(readability-named-parameter)
