#ifdef _WIN32
#include "host/os.h"

#define WIN32_LEAN_AND_MEAN
#include <process.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

_Static_assert(sizeof(os_mutex) == sizeof(SRWLOCK), "an os_mutex is an SRWLOCK");

void os_lock(os_mutex *mutex) { AcquireSRWLockExclusive((SRWLOCK *)mutex); }

void os_unlock(os_mutex *mutex) { ReleaseSRWLockExclusive((SRWLOCK *)mutex); }

void *os_open_library(const char *name, char *reason, size_t reason_size) {
    // The working directory is not searched: a driver must not be taken from wherever the program was started.
    HMODULE library = LoadLibraryExA(name, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    if (!library) snprintf(reason, reason_size, "%s: cannot be loaded (error %lu)", name, GetLastError());
    return library;
}

void *os_find_loaded_library(const char *name) {
    HMODULE library;
    return GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_PIN, name, &library) ? library : NULL;
}

os_function *os_find_function(void *library, const char *name) { return (os_function *)GetProcAddress(library, name); }

// Drivers hold handles, which have nothing to do with the C library's descriptors.
void os_reserve_standard_descriptors(void) {}

bool os_can_map(uint64_t size) {
    void *memory = VirtualAlloc(NULL, size, MEM_RESERVE, PAGE_NOACCESS);
    return memory && VirtualFree(memory, 0, MEM_RELEASE);
}

uint64_t os_thread_footprint(void) {
    enum { USUAL_STACK_SIZE = 1 << 20 };
    return USUAL_STACK_SIZE;
}

double os_seconds(void) {
    LARGE_INTEGER now, frequency;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&frequency);
    return (double)now.QuadPart / (double)frequency.QuadPart;
}

/// Sleep waits for the system's next tick, which comes every 15.6 ms. Windows 10 has had a finer timer since 2018.
void os_sleep(double seconds) {
    enum { HIGH_RESOLUTION = 2, TICKS_PER_SECOND = 10000000 };
    HANDLE timer = CreateWaitableTimerExW(NULL, NULL, HIGH_RESOLUTION, TIMER_MODIFY_STATE | SYNCHRONIZE);
    LARGE_INTEGER from_now = {.QuadPart = -(LONGLONG)(seconds * TICKS_PER_SECOND)};
    if (timer && SetWaitableTimer(timer, &from_now, 0, NULL, NULL, FALSE))
        WaitForSingleObject(timer, INFINITE);
    else
        Sleep((DWORD)(seconds * 1000 + 0.999));
    if (timer) CloseHandle(timer);
}

uint32_t os_processor_count(void) {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwNumberOfProcessors;
}

uint32_t os_fork_generation(void) { return 1; }

bool os_wait_at_exit(void (*run)(void)) {
    static const char inside;
    HMODULE own;
    if (!GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN, &inside, &own))
        return false;
    return own != GetModuleHandleA(NULL) || atexit(run) == 0;
}

bool os_run_first_at_exit(void (*run)(void *unused)) {
    (void)run;
    return false;
}

void os_run_at_exit(void (*run)(int status, void *unused)) { (void)run; }

struct os_thread {
    HANDLE handle;
    void (*run)(void *data);
    void *data;
};

static unsigned __stdcall run_thread(void *data) {
    const os_thread *thread = data;
    thread->run(thread->data);
    return 0;
}

os_thread *os_start_thread(void (*run)(void *data), void *data) {
    os_thread *thread = malloc(sizeof *thread);
    if (!thread) return NULL;
    *thread = (os_thread){.run = run, .data = data};
    thread->handle = (HANDLE)_beginthreadex(NULL, 0, run_thread, thread, 0, NULL);
    if (thread->handle) return thread;
    free(thread);
    return NULL;
}

void os_join_thread(os_thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
    free(thread);
}

static bool fits(int length, size_t size) { return length >= 0 && (size_t)length < size; }

bool os_cache_path(const char *name, char *path, size_t path_size) {
    const char *root = getenv("LOCALAPPDATA");
    if (!root || !fits(snprintf(path, path_size, "%s\\cgpu", root), path_size)) return false;
    if (!CreateDirectoryA(path, NULL) && GetLastError() != ERROR_ALREADY_EXISTS) return false;
    return fits(snprintf(path, path_size, "%s\\cgpu\\%s", root, name), path_size);
}

bool os_replace_file(const char *path, const void *bytes, size_t size) {
    char temporary[MAX_PATH];
    if (!fits(snprintf(temporary, sizeof temporary, "%s.%lu", path, GetCurrentThreadId()), sizeof temporary))
        return false;
    FILE *file = fopen(temporary, "wb");
    if (!file) return false;
    bool written = fwrite(bytes, 1, size, file) == size;
    if (fclose(file) == 0 && written && MoveFileExA(temporary, path, MOVEFILE_REPLACE_EXISTING)) return true;
    DeleteFileA(temporary);
    return false;
}
#endif
