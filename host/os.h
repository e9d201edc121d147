// Everything that the host library asks of the operating system, the cpu backend aside.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
typedef struct {
    void *opaque;
} os_mutex;
#define OS_MUTEX_INITIALIZER {NULL}
#else
#include <pthread.h>
typedef pthread_mutex_t os_mutex;
#define OS_MUTEX_INITIALIZER PTHREAD_MUTEX_INITIALIZER
#endif

/// A mutex starts as `(os_mutex)OS_MUTEX_INITIALIZER`, and needs no destroying.
void os_lock(os_mutex *mutex);
void os_unlock(os_mutex *mutex);

/// Opens a shared library by name, privately and for the rest of the process: drivers do not survive unloading.
/// On failure returns NULL, with the system's reason in `reason`.
void *os_open_library(const char *name, char *reason, size_t reason_size);
/// The library of this name, if the process has loaded it, which then stays loaded. Otherwise NULL.
void *os_find_loaded_library(const char *name);
typedef void os_function(void);
os_function *os_find_function(void *library, const char *name);

/// Fills each of the descriptors 0 to 2 that is closed with one that fails every use. Call it before anything that may
/// open a file, which would otherwise take that number and receive what is printed.
void os_reserve_standard_descriptors(void);

/// Whether the process's limits leave room to map `size` more bytes.
bool os_can_map(uint64_t size);
/// The address space that a new thread takes: its stack, and the arena that malloc reserves for it.
uint64_t os_thread_footprint(void);

/// A monotonic clock.
double os_seconds(void);
void os_sleep(double seconds);
/// The processors that this process may use.
uint32_t os_processor_count(void);
/// Changes in the child of a fork. It makes no system call.
uint32_t os_fork_generation(void);

/// As atexit, for a handler that waits for threads or for a driver. Windows would run a DLL's under the loader's lock,
/// where those waits never end. So there the DLL stays loaded instead, and the end of the process ends its threads.
bool os_wait_at_exit(void (*run)(void));
/// Where it can, has `run` called when this thread ends the process, ahead of every atexit handler, even later ones.
/// That is on glibc's main thread, and it keeps this library loaded. False elsewhere.
bool os_run_first_at_exit(void (*run)(void *unused));
/// On glibc, has `run` called with the exit status, ahead of the handlers that there are so far, and keeps this library
/// loaded for it.
void os_run_at_exit(void (*run)(int status, void *unused));

/// Starts a thread that takes no signals. Returns NULL if it cannot.
typedef struct os_thread os_thread;
os_thread *os_start_thread(void (*run)(void *data), void *data);
/// Waits for the thread to return, and frees it.
void os_join_thread(os_thread *thread);

/// Calls `work(data, i)` for each `i` below `count`, on threads of their own where it can, and waits for all.
void os_run_in_parallel(void (*work)(void *data, size_t index), void *data, size_t count);

/// The path of `name` in cgpu's folder of the user's cache, which this creates. False if there is no such folder.
bool os_cache_path(const char *name, char *path, size_t path_size);
/// Replaces a file whole or not at all.
bool os_replace_file(const char *path, const void *bytes, size_t size);
