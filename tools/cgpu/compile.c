// Runs the cgpu-cc that lies beside this program. No argument passes through a shell.
#include "tools/cgpu/cgpu.h"

#ifdef _WIN32
gpu_status path_beside_program(const char *name, struct text *path) {
    (void)path;
    return fail(GPU_ERROR_UNSUPPORTED, "%s does not run on Windows: build a bundle on Linux, and run that", name);
}

gpu_status compile_for(const gpu_device_properties *device, char *const *arguments, struct text *bundle) {
    (void)device;
    (void)arguments;
    return path_beside_program("cgpu-cc", bundle);
}
#else
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

gpu_status path_beside_program(const char *name, struct text *path) {
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        return fail(GPU_ERROR_NOT_FOUND, "cannot find this program's own folder: %s", strerror(errno));
    text_printf(path, "%.*s/%s", (int)(strrchr(self, '/') - self), self, name);
    return path->failed ? fail_out_of_host_memory() : GPU_SUCCESS;
}

// A signal that would end this program goes to the compiler first, which is waited for while it removes its files.
// A second one ends this program at once.

static const int ending_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
static volatile sig_atomic_t compiler_process, caught_signal;

static void forward_signal(int number) {
    int error = errno;
    caught_signal = number;
    if (compiler_process) kill(compiler_process, number);
    errno = error;
}

/// A signal that is ignored, as under nohup, stays so.
static void replace_handlers(void (*from)(int), void (*to)(int)) {
    for (size_t i = 0; i < sizeof ending_signals / sizeof *ending_signals; i++) {
        struct sigaction current;
        if (sigaction(ending_signals[i], NULL, &current) == 0 && current.sa_handler == from)
            sigaction(ending_signals[i], &(struct sigaction){.sa_handler = to, .sa_flags = SA_RESETHAND}, NULL);
    }
}

static void forward_signals_to(pid_t child) {
    compiler_process = child;
    if (caught_signal) kill(child, caught_signal);
}

static int start_program(char *const *command, int output, pid_t *child) {
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error) return error;
    error = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!error) error = posix_spawn(child, command[0], &actions, NULL, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static int read_to_end(int file, struct text *text) {
    enum { STEP = 64 << 10 };
    while (text_reserve(text, STEP)) {
        ssize_t size = read(file, text->data + text->length, STEP);
        if (size == 0 || (size < 0 && errno != EINTR)) return size ? errno : 0;
        if (size > 0) text->length += (size_t)size;
    }
    return ENOMEM;
}

static gpu_status wait_for_compiler(pid_t child) {
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR) return fail(GPU_ERROR_INVALID_IMAGE, "cannot wait for cgpu-cc: %s", strerror(errno));
    if (WIFSIGNALED(status)) return fail(GPU_ERROR_INVALID_IMAGE, "cgpu-cc ended: %s", strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) == 0 ? GPU_SUCCESS : fail(GPU_ERROR_INVALID_IMAGE, "the build failed");
}

static gpu_status run_compiler(char *const *command, struct text *output) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return fail(GPU_ERROR_OUT_OF_MEMORY, "cannot make a pipe: %s", strerror(errno));
    pid_t child;
    int start_error = start_program(command, ends[1], &child);
    if (!start_error) forward_signals_to(child);
    close(ends[1]);
    int read_error = start_error ? 0 : read_to_end(ends[0], output);
    close(ends[0]);
    if (start_error) return fail(GPU_ERROR_NOT_FOUND, "cannot run %s: %s", command[0], strerror(start_error));
    gpu_status status = wait_for_compiler(child);
    compiler_process = 0;
    return read_error ? fail(GPU_ERROR_INVALID_IMAGE, "cannot read from cgpu-cc: %s", strerror(read_error)) : status;
}

/// Leaves the option empty where the backend has one architecture.
static void choose_architecture(const gpu_device_properties *device, char *option, size_t size) {
    if (device->backend == GPU_BACKEND_HIP) snprintf(option, size, "--amdgpu-arch=%s", device->architecture);
    if (device->backend == GPU_BACKEND_CPU && strncmp(device->architecture, "x86_64-v", strlen("x86_64-v")) == 0) {
        char level = device->architecture[strlen("x86_64-v")];
        snprintf(option, size, "--cpu-arch=x86_64-linux-gnu%s", level >= '4' ? "+avx512" : level == '3' ? "+avx2" : "");
    }
    if (device->backend != GPU_BACKEND_CUDA) return;
    // The one that a default bundle would run, since the card may be newer than the compiler.
    unsigned card = device->compute_major * 10 + device->compute_minor;
    snprintf(option, size, "--cuda-arch=sm_%u", card >= 90 ? 90 : card >= 80 ? 80 : card);
}

static gpu_status compile_with(char *compiler, const gpu_device_properties *device, char *const *arguments,
                               struct text *bundle) {
    enum { OWN_WORDS = 6, OPTION_SIZE = 128 };
    char target[OPTION_SIZE], architecture[OPTION_SIZE] = "";
    snprintf(target, sizeof target, "--target=%s", gpu_backend_name(device->backend));
    choose_architecture(device, architecture, sizeof architecture);
    size_t count = 0;
    while (arguments[count]) count++;
    char **command = calloc(count + OWN_WORDS, sizeof *command), **next = command;
    if (!command) return fail_out_of_host_memory();
    *next++ = compiler;
    *next++ = target;
    if (*architecture) *next++ = architecture;
    *next++ = "-o";
    *next++ = "-";
    memcpy(next, arguments, count * sizeof *arguments);
    replace_handlers(SIG_DFL, forward_signal);
    gpu_status status = run_compiler(command, bundle);
    replace_handlers(forward_signal, SIG_DFL);
    if (caught_signal) raise(caught_signal);
    free(command);
    return status;
}

gpu_status compile_for(const gpu_device_properties *device, char *const *arguments, struct text *bundle) {
    struct text compiler = {0};
    gpu_status status = path_beside_program("cgpu-cc", &compiler);
    if (status == GPU_SUCCESS) status = compile_with(compiler.data, device, arguments, bundle);
    text_free(&compiler);
    return status;
}
#endif
