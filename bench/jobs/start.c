// The time from the start of a process to its first result: open a device, load a module, launch, and read back.
#include "../bench.h"
#include "bench_kernels.gpu.h"

#include <stdlib.h>
#include <unistd.h>

enum { STORED = 42, RUNS = 3 };

int first_result(const char *backend_name) {
    gpu_context_desc desc = {0};
    gpu_context *context = NULL;
    gpu_module *module;
    gpu_buffer *buffer;
    uint32_t result = 0;
    bool failed = gpu_backend_from_name(backend_name, &desc.backend) || gpu_context_open(&desc, &context) ||
                  gpu_module_load(context, bench_kernels_image(), NULL, &module) ||
                  GPU_BUFFER_ALLOC(context, uint32_t, 1, &buffer) ||
                  store_launch(module, gpu_launch_linear(1, 1), buffer, STORED) ||
                  gpu_buffer_copy_to_host(buffer, &result, 1);
    if (failed)
        fprintf(stderr, "cgpu-bench: %s\n", gpu_error_message());
    else
        failed = write(STDOUT_FILENO, &result, sizeof result) != sizeof result;
    gpu_context_close(context);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static double time_process(struct trial *trial) {
    const char *words[] = {"/proc/self/exe", FIRST_RESULT_OPTION, gpu_backend_name(trial->row->backend), NULL};
    uint32_t result = 0;
    struct process_times times = process_run(words, NULL, &result, sizeof result);
    if (!times.succeeded || result != STORED) trial_fail(trial, "the new process gave no result, or a wrong one");
    return times.until_answer;
}

void measure_start(struct trial *trial) {
    double first = time_process(trial), seconds[RUNS];
    for (size_t run = 0; run < RUNS; run++) seconds[run] = time_process(trial);
    trial->ours = median(seconds, RUNS);
    trial_note(trial, "%.0f ms the first time", first * 1e3);
}
