// The parts of os.h that are the same on every system.
#include "host/os.h"

#include <stdlib.h>

struct task {
    void (*work)(void *data, size_t index);
    void *data;
    size_t index;
    os_thread *thread;
};

static void run_task(void *data) {
    const struct task *task = data;
    task->work(task->data, task->index);
}

void os_run_in_parallel(void (*work)(void *data, size_t index), void *data, size_t count) {
    struct task *tasks = count > 1 ? calloc(count, sizeof *tasks) : NULL;
    for (size_t i = 1; tasks && i < count; i++) {
        tasks[i] = (struct task){work, data, i, NULL};
        tasks[i].thread = os_start_thread(run_task, &tasks[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (!tasks || !tasks[i].thread) work(data, i);
    for (size_t i = 1; tasks && i < count; i++)
        if (tasks[i].thread) os_join_thread(tasks[i].thread);
    free(tasks);
}
