// Loads an image, which is a shared object, from a file that exists only in memory.
#include "host/cpu/cpu.h"

#ifdef TWIN_TRIPLE
#include "host/os.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PATH_SIZE = 64 };

static gpu_status fail_system_call(const char *what) {
    int error = errno;
    bool exhausted = error == ENOMEM || error == ENOSPC || error == EMFILE || error == ENFILE;
    return fail_with_code(exhausted ? GPU_ERROR_OUT_OF_MEMORY : GPU_ERROR_DRIVER, error, "%s: %s", what,
                          strerror(error));
}

static gpu_status write_code(int file, gpu_image code) {
    for (size_t done = 0; done < code.size;) {
        ssize_t written = write(file, (const char *)code.data + done, code.size - done);
        if (written < 0 && errno != EINTR) return fail_system_call("cannot copy the image into a memory file");
        if (written > 0) done += (size_t)written;
    }
    return GPU_SUCCESS;
}

/// Debuggers and symbolizers open this path too, from their own processes, so it cannot say "self".
/// dlopen would hand back whatever it has loaded under the same path, so the file may have to move to another number.
static gpu_status find_unused_path(int *file, char path[PATH_SIZE]) {
    char self[24] = "";
    if (readlink("/proc/self", self, sizeof self - 1) < 0)
        return fail_system_call("the twin loads images through /proc/self");
    long process = strtol(self, NULL, 10); // In a container this need not be what getpid gives.
    for (;;) {
        snprintf(path, PATH_SIZE, "/proc/%ld/fd/%d", process, *file);
        // NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): the path holds only numbers.
        void *loaded = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
        if (!loaded) return GPU_SUCCESS;
        dlclose(loaded);
        int moved = fcntl(*file, F_DUPFD_CLOEXEC, *file + 1);
        if (moved < 0) return fail_system_call("each module of the twin needs a file descriptor");
        close(*file);
        *file = moved;
    }
}

/// Roughly what loading the image maps. dlopen gives no code by which to tell a lack of memory from a bad file.
static uint64_t mapped_size(const struct manifest *manifest, gpu_image code) {
    enum { SEGMENT_GAPS_SIZE = 1 << 20 };
    uint64_t size = code.size + SEGMENT_GAPS_SIZE;
    for (size_t i = 0; i < manifest->global_count; i++) size += manifest->globals[i].size;
    return size;
}

static gpu_status open_library(struct cpu_module *module, gpu_image code, struct text *log) {
    char path[PATH_SIZE];
    TRY(write_code(module->file, code));
    TRY(find_unused_path(&module->file, path));
    // NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): the path holds only numbers.
    module->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!module->library) {
        const char *reason = dlerror();
        text_printf(log, "%s", reason);
        if (strstr(reason, "__asan_"))
            return fail(GPU_ERROR_UNSUPPORTED, "the image was built with -fsanitize=address, and the program was not");
        if (!os_can_map(mapped_size(&module->base.manifest, code)))
            return fail(GPU_ERROR_OUT_OF_MEMORY, "the process has no address space left for the image: %s", reason);
        return fail(GPU_ERROR_INVALID_IMAGE, "the system cannot load the image: %s", reason);
    }
    module->link = dlsym(module->library, WIRE_LINK_SYMBOL);
    if (module->link && manifest_find_global(&module->base.manifest, WIRE_LINK_SYMBOL)) return GPU_SUCCESS;
    dlclose(module->library);
    return fail(GPU_ERROR_INVALID_IMAGE, "the image has no %s, through which the twin reports", WIRE_LINK_SYMBOL);
}

gpu_status cpu_load_module(gpu_module *base, gpu_image code, struct text *log) {
    struct cpu_module *module = (struct cpu_module *)base;
    module->file = memfd_create("cgpu-module", MFD_CLOEXEC);
    if (module->file < 0) return fail_system_call("each module of the twin needs a file descriptor");
    gpu_status status = open_library(module, code, log);
    if (status != GPU_SUCCESS) close(module->file);
    return status;
}

void cpu_unload_module(gpu_module *base) {
    struct cpu_module *module = (struct cpu_module *)base;
    dlclose(module->library);
    close(module->file);
}

gpu_status cpu_find_global(gpu_module *module, const char *name, uint64_t *address, size_t *size) {
    const struct manifest_global *global = manifest_find_global(&module->manifest, name);
    void *found = global ? dlsym(((struct cpu_module *)module)->library, name) : NULL;
    if (!found) return fail(GPU_ERROR_NOT_FOUND, "the module has no global '%s'", name);
    *address = (uintptr_t)found;
    *size = global->size;
    return GPU_SUCCESS;
}

static gpu_status find_entry(const gpu_function *function, const char *prefix, os_function **entry) {
    struct text name = {0};
    text_printf(&name, "%s%s", prefix, function->kernel->name);
    *entry = name.failed ? NULL : os_find_function(((struct cpu_module *)function->module)->library, name.data);
    gpu_status status = *entry        ? GPU_SUCCESS
                        : name.failed ? fail_out_of_host_memory()
                                      : fail(GPU_ERROR_INVALID_IMAGE, "the image lacks the symbol %s", name.data);
    text_free(&name);
    return status;
}

static gpu_status find_gangs(struct cpu_function *function) {
    // Vectors that hold one or two threads save less on barriers than they may lose on arithmetic.
    enum { LEAST_USEFUL_SPAN = 4 };
    const char *form = getenv("CGPU_CPU_FORM");
    bool is_chosen = form && *form;
    if (is_chosen && strcmp(form, "fibers") == 0) return GPU_SUCCESS;
    if (is_chosen && strcmp(form, "gangs") != 0)
        return fail(GPU_ERROR_INVALID_VALUE, "CGPU_CPU_FORM is '%s', and must be gangs or fibers", form);
    function->least_span = is_chosen ? 1 : LEAST_USEFUL_SPAN;
    struct text name = {0};
    text_printf(&name, TWIN_GANGS_PREFIX "%s", function->base.kernel->name);
    if (name.failed) return fail_out_of_host_memory();
    function->gangs = dlsym(((struct cpu_module *)function->base.module)->library, name.data);
    text_free(&name);
    return GPU_SUCCESS;
}

gpu_status cpu_open_function(gpu_function *base) {
    struct cpu_function *function = (struct cpu_function *)base;
    os_function *run, *declare = NULL;
    TRY(find_entry(base, TWIN_RUN_PREFIX, &run));
    if (base->module->manifest.checked) TRY(find_entry(base, TWIN_DECLARE_PREFIX, &declare));
    function->run = (twin_run *)run;
    function->declare = (twin_declare *)declare;
    return find_gangs(function);
}
#endif
