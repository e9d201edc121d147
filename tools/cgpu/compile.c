// Runs the cgpu-cc that lies beside this program. No argument passes through a shell.
#include "common/image.h"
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
#include <limits.h>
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

static gpu_status run_program(char *const *command) {
    pid_t child;
    int status, error = posix_spawn(&child, command[0], NULL, NULL, command, environ);
    if (error) return fail(GPU_ERROR_NOT_FOUND, "cannot run %s: %s", command[0], strerror(error));
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR) return fail(GPU_ERROR_INVALID_IMAGE, "cannot wait for cgpu-cc: %s", strerror(errno));
    if (WIFSIGNALED(status)) return fail(GPU_ERROR_INVALID_IMAGE, "cgpu-cc ended: %s", strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) == 0 ? GPU_SUCCESS : fail(GPU_ERROR_INVALID_IMAGE, "the build failed");
}

/// Leaves the option empty where the backend has one architecture.
static void choose_architecture(const gpu_device_properties *device, char *option, size_t size) {
    if (device->backend == GPU_BACKEND_HIP) snprintf(option, size, "--amdgpu-arch=%s", device->architecture);
    if (device->backend != GPU_BACKEND_CUDA) return;
    // The one that a default bundle would run, since the card may be newer than the compiler.
    unsigned card = device->compute_major * 10 + device->compute_minor;
    snprintf(option, size, "--cuda-arch=sm_%u", card >= 90 ? 90 : card >= 80 ? 80 : card);
}

static gpu_status compile_to(char *output, char *compiler, const gpu_device_properties *device,
                             char *const *arguments) {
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
    *next++ = output;
    memcpy(next, arguments, count * sizeof *arguments);
    gpu_status status = run_program(command);
    free(command);
    return status;
}

static gpu_status compile_in_folder(char *compiler, const gpu_device_properties *device, char *const *arguments,
                                    struct text *bundle) {
    const char *root = getenv("TMPDIR");
    if (!root || !*root) root = "/tmp";
    char folder[PATH_MAX], output[PATH_MAX + sizeof "/run.gpu"];
    snprintf(folder, sizeof folder, "%s/cgpu-XXXXXX", root);
    if (!mkdtemp(folder)) return fail(GPU_ERROR_NOT_FOUND, "cannot make a folder in %s: %s", root, strerror(errno));
    snprintf(output, sizeof output, "%s/run.gpu", folder);
    gpu_status status = compile_to(output, compiler, device, arguments);
    if (status == GPU_SUCCESS) status = image_read_file(output, bundle);
    unlink(output);
    rmdir(folder);
    return status;
}

gpu_status compile_for(const gpu_device_properties *device, char *const *arguments, struct text *bundle) {
    struct text compiler = {0};
    gpu_status status = path_beside_program("cgpu-cc", &compiler);
    if (status == GPU_SUCCESS) status = compile_in_folder(compiler.data, device, arguments, bundle);
    text_free(&compiler);
    return status;
}
#endif
