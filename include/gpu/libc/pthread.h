// Kernels cannot start or block threads. The types are here so that code which mentions them compiles.
#pragma once

#include <__hosted.h>
#include <time.h>

typedef unsigned long pthread_t;
typedef struct {
    int __unused;
} pthread_attr_t, pthread_mutex_t, pthread_mutexattr_t, pthread_cond_t, pthread_condattr_t, pthread_once_t;

#define PTHREAD_MUTEX_INITIALIZER {0}
#define PTHREAD_COND_INITIALIZER {0}
#define PTHREAD_ONCE_INIT {0}

int pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *) __CGPU_NO_THREADS;
int pthread_join(pthread_t, void **) __CGPU_NO_THREADS;
int pthread_detach(pthread_t) __CGPU_NO_THREADS;
pthread_t pthread_self(void) __CGPU_NO_THREADS;
int pthread_once(pthread_once_t *, void (*)(void)) __CGPU_NO_THREADS;
int pthread_mutex_init(pthread_mutex_t *, const pthread_mutexattr_t *) __CGPU_NO_THREADS;
int pthread_mutex_destroy(pthread_mutex_t *) __CGPU_NO_THREADS;
int pthread_mutex_lock(pthread_mutex_t *) __CGPU_NO_THREADS;
int pthread_mutex_unlock(pthread_mutex_t *) __CGPU_NO_THREADS;
int pthread_cond_init(pthread_cond_t *, const pthread_condattr_t *) __CGPU_NO_THREADS;
int pthread_cond_destroy(pthread_cond_t *) __CGPU_NO_THREADS;
int pthread_cond_wait(pthread_cond_t *, pthread_mutex_t *) __CGPU_NO_THREADS;
int pthread_cond_signal(pthread_cond_t *) __CGPU_NO_THREADS;
int pthread_cond_broadcast(pthread_cond_t *) __CGPU_NO_THREADS;
