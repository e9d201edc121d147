// The processor time that cgpu-cc and nvcc take over the same sources, each up to the code that a driver is given.
#include "../bench.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum { RUNS = 3, PATH_SIZE = PATH_MAX + NOTE_SIZE };

static const char *const files[] = {EVERYDAY_FILES};

struct paths {
    char compiler[PATH_SIZE], names[PATH_SIZE], source[PATH_SIZE];
};

static struct process_times compile_into(const char *output, const struct paths *paths, gpu_backend backend) {
    bool is_cuda = backend == GPU_BACKEND_CUDA;
    const char *ours[] = {paths->compiler,
                          "-O3",
                          "-ffp-contract=fast",
                          paths->source,
                          "-o",
                          output,
                          is_cuda ? "--target=cuda" : "--target=vulkan",
                          is_cuda ? "--cuda-arch=sm_90" : NULL,
                          NULL};
    const char *theirs[] = {NVCC, "-O3",  "-std=c++17", "--ptx",      "-arch=compute_90",
                            "-x", "cu",   "-I",         paths->names, paths->source,
                            "-o", output, NULL};
    return process_run(backend == GPU_BACKEND_ANY ? theirs : ours, NULL, NULL, 0);
}

/// GPU_BACKEND_ANY stands for nvcc. Gives 0 if the compiler is not there.
static double time_compiler(struct trial *trial, const struct paths *paths, gpu_backend backend) {
    char output[] = "/tmp/cgpu-bench-XXXXXX";
    int file = mkstemp(output);
    if (file < 0) trial_fail(trial, "cannot make a file in /tmp");
    close(file);
    struct process_times times = compile_into(output, paths, backend);
    remove(output);
    if (times.started && !times.succeeded) trial_fail(trial, "a compiler failed on %s", paths->source);
    return times.processor;
}

static struct part time_file(struct trial *trial, struct paths *paths, const char *name) {
    snprintf(paths->source, PATH_SIZE, "%s/%s.c", peer_file("sources/workloads"), name);
    if (access(paths->source, R_OK) != 0) trial_skip(trial, "the sources are not on this machine");
    double ours[RUNS], theirs[RUNS];
    size_t runs = trial->small ? 1 : RUNS;
    for (size_t run = 0; run < runs; run++) {
        ours[run] = time_compiler(trial, paths, trial->row->backend);
        if (ours[run] == 0) trial_skip(trial, "cgpu-cc is not beside this program");
        theirs[run] = trial->options->no_peers ? 0 : time_compiler(trial, paths, GPU_BACKEND_ANY);
    }
    struct part part = {.ours = median(ours, runs), .peer = median(theirs, runs)};
    snprintf(part.name, sizeof part.name, "%s", name);
    return part;
}

void measure_compile(struct trial *trial) {
    static struct paths paths;
    snprintf(paths.compiler, PATH_SIZE, "%s", peer_file("../../bin/cgpu-cc"));
    snprintf(paths.names, PATH_SIZE, "%s", peer_file("sources/peers/cuda_names"));
    const char *wanted = trial->options->part;
    size_t count = 0;
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        if (!wanted || strstr(files[i], wanted)) trial->parts[count++] = time_file(trial, &paths, files[i]);
    average_parts(trial, count);
    trial->part_count = count;
    trial_note(trial, "processor time for each file");
    if (trial->peer == 0) trial_note(trial, "no peer: %s", trial->options->no_peers ? "peers are off" : "no nvcc");
}
