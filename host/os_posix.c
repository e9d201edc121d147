#ifndef _WIN32
#include "host/os.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void os_lock(os_mutex *mutex) { pthread_mutex_lock(mutex); }

void os_unlock(os_mutex *mutex) { pthread_mutex_unlock(mutex); }

void *os_open_library(const char *name, char *reason, size_t reason_size) {
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!library) snprintf(reason, reason_size, "%s", dlerror());
    return library;
}

void *os_find_loaded_library(const char *name) {
    return dlopen(name, RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD | RTLD_NODELETE);
}

os_function *os_find_function(void *library, const char *name) {
    void *address = dlsym(library, name);
    os_function *function;
    memcpy(&function, &address, sizeof function);
    return function;
}

void os_reserve_standard_descriptors(void) {
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; number++) {
        if (fcntl(number, F_GETFD) >= 0) continue;
        int file = open("/dev/null", number == STDIN_FILENO ? O_WRONLY : O_RDONLY);
        if (file > STDERR_FILENO) close(file); // Another thread was first.
    }
}

/// Writable, so that it counts against the limit on data too. No page is used until it is touched.
static void *map_memory(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

bool os_can_map(uint64_t size) {
    void *memory = map_memory(size);
    return memory && munmap(memory, size) == 0;
}

static size_t default_stack_size(void) {
    pthread_attr_t attributes;
    size_t size = 0;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_destroy(&attributes);
    return size;
}

uint64_t os_thread_footprint(void) {
    enum { MALLOC_ARENA_SIZE = 64 << 20 };
    return default_stack_size() + MALLOC_ARENA_SIZE;
}

double os_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void os_sleep(double seconds) {
    struct timespec left = {.tv_sec = (time_t)seconds};
    left.tv_nsec = (long)((seconds - (double)left.tv_sec) * 1e9);
    while (nanosleep(&left, &left) != 0 && errno == EINTR) continue;
}

uint32_t os_processor_count(void) {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return (uint32_t)CPU_COUNT(&allowed);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (uint32_t)online : 1;
}

static atomic_uint fork_generation; // Zero until the handler is in place.

static void count_fork(void) { fork_generation++; }

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, count_fork);
    fork_generation = 1;
}

uint32_t os_fork_generation(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (fork_generation == 0) pthread_once(&once, watch_forks);
    return fork_generation;
}

bool os_wait_at_exit(void (*run)(void)) { return atexit(run) == 0; }

#ifdef __GLIBC__
// What C++ registers a thread_local's destructor with. For the main thread, those are the first thing that exit runs.
int __cxa_thread_atexit_impl(void (*run)(void *data), void *data, void *address_in_library);

bool os_run_first_at_exit(void (*run)(void *unused)) {
    return syscall(SYS_gettid) == getpid() && __cxa_thread_atexit_impl(run, NULL, &fork_generation) == 0;
}

void os_run_at_exit(void (*run)(int status, void *unused)) {
    Dl_info library;
    if (dladdr(&fork_generation, &library)) dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    on_exit(run, NULL);
}
#else
bool os_run_first_at_exit(void (*run)(void *unused)) {
    (void)run;
    return false;
}

void os_run_at_exit(void (*run)(int status, void *unused)) { (void)run; }
#endif

/// Gives the earlier mask. A fault must still reach a debugger or a sanitizer.
static sigset_t block_signals(void) {
    sigset_t blocked, before;
    sigfillset(&blocked);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    return before;
}

struct os_thread {
    pthread_t id;
    void (*run)(void *data);
    void *data;
    void *stack; ///< NULL if the C library provides it.
    size_t stack_size;
};

static void *run_thread(void *data) {
    const os_thread *thread = data;
    thread->run(thread->data);
    return NULL;
}

/// In the child of a fork, glibc gives a new thread the stack, and so the pthread_t, of one that the parent had. Mesa
/// joins the parent's threads at exit, and would wait for ours forever. A stack of our own avoids that.
static bool create_thread(os_thread *thread) {
    enum { GUARD_SIZE = 64 << 10 };
    if (os_fork_generation() == 1) return pthread_create(&thread->id, NULL, run_thread, thread) == 0;
    thread->stack_size = default_stack_size() + GUARD_SIZE;
    thread->stack = map_memory(thread->stack_size);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    bool created = thread->stack && mprotect(thread->stack, GUARD_SIZE, PROT_NONE) == 0 &&
                   pthread_attr_setstack(&attributes, thread->stack, thread->stack_size) == 0 &&
                   pthread_create(&thread->id, &attributes, run_thread, thread) == 0;
    pthread_attr_destroy(&attributes);
    return created;
}

static void free_thread(os_thread *thread) {
    if (thread->stack) munmap(thread->stack, thread->stack_size);
    free(thread);
}

os_thread *os_start_thread(void (*run)(void *data), void *data) {
    os_thread *thread = malloc(sizeof *thread);
    if (!thread) return NULL;
    *thread = (os_thread){.run = run, .data = data};
    sigset_t before = block_signals(); // The program's signals are for its own threads.
    bool created = create_thread(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (created) return thread;
    free_thread(thread);
    return NULL;
}

void os_join_thread(os_thread *thread) {
    pthread_join(thread->id, NULL);
    free_thread(thread);
}

static bool fits(int length, size_t size) { return length >= 0 && (size_t)length < size; }

static bool make_folder(const char *path) { return mkdir(path, S_IRWXU) == 0 || errno == EEXIST; }

bool os_cache_path(const char *name, char *path, size_t path_size) {
    const char *root = getenv("XDG_CACHE_HOME"), *below = "";
    if (!root || root[0] != '/') {
        root = getenv("HOME");
        below = "/.cache";
    }
    if (!root || root[0] != '/') return false;
    return fits(snprintf(path, path_size, "%s%s", root, below), path_size) && make_folder(path) &&
           fits(snprintf(path, path_size, "%s%s/cgpu", root, below), path_size) && make_folder(path) &&
           fits(snprintf(path, path_size, "%s%s/cgpu/%s", root, below, name), path_size);
}

static bool write_all(int file, const char *bytes, size_t size) {
    while (size > 0) {
        ssize_t written = write(file, bytes, size);
        if (written < 0 && errno == EINTR) continue;
        if (written <= 0) return false;
        bytes += written;
        size -= (size_t)written;
    }
    return true;
}

static bool replace_through_temporary(const char *path, const void *bytes, size_t size) {
    char temporary[PATH_MAX];
    if (!fits(snprintf(temporary, sizeof temporary, "%s.XXXXXX", path), sizeof temporary)) return false;
    int file = mkstemp(temporary);
    if (file < 0) return false;
    bool written = write_all(file, bytes, size);
    if (close(file) == 0 && written && rename(temporary, path) == 0) return true;
    unlink(temporary);
    return false;
}

bool os_replace_file(const char *path, const void *bytes, size_t size) {
    // An interrupt waits until there is no temporary file to leave behind.
    sigset_t before = block_signals();
    bool replaced = replace_through_temporary(path, bytes, size);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return replaced;
}
#endif
