// os.h on Windows. Built with IN_LIBRARY, this is a DLL whose exit handler joins a thread. Built without, it is a
// program that frees that DLL, which must neither hang nor unmap the thread's code.
#include "host/os.h"

#include <stdatomic.h>
#include <stdio.h>

static os_thread *thread;
static atomic_bool stopping;

static void run(void *unused) {
    (void)unused;
    while (!stopping) os_sleep(0.0002);
}

static void stop(void) {
    stopping = true;
    os_join_thread(thread);
    puts("joined");
}

bool start(void) { return (thread = os_start_thread(run, NULL)) && os_wait_at_exit(stop); }

#ifndef IN_LIBRARY
int FreeLibrary(void *library);

int main(void) {
    char reason[256];
    if (os_find_loaded_library("threads.dll")) return 1;
    void *library = os_open_library("threads.dll", reason, sizeof reason);
    if (!library || !((bool (*)(void))os_find_function(library, "start"))()) return 1;
    FreeLibrary(library);
    if (os_find_loaded_library("threads.dll") != library || !start()) return 1;
    printf("freed, and then ");
    return 0;
}
#endif
