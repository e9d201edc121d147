// A program that ends awkwardly, and must still exit with status 0. It opens libcgpu at run time, so that it can close
// it.
//
// usage: host-lifetime LIBRARY BUNDLE BACKEND idle|live|handler|dlclose
#include <dlfcn.h>
#include <gpu/host.h>
#include <stdio.h>
#include <stdlib.h>

enum { SKIPPED = 77 };

static void *library;
static gpu_context *context;
static gpu_module *module;
static gpu_buffer *buffer;

#define CALL(name) ((__typeof__(&(name)))dlsym(library, #name))

static void check(gpu_status status) {
    if (status == GPU_SUCCESS) return;
    fprintf(stderr, "%s\n", CALL(gpu_error_message)());
    exit(status == GPU_ERROR_DRIVER_NOT_FOUND || status == GPU_ERROR_NO_DEVICE || status == GPU_ERROR_NO_IMAGE
             ? SKIPPED
             : EXIT_FAILURE);
}

static void release(void) {
    CALL(gpu_buffer_free)(buffer);
    CALL(gpu_module_unload)(module);
    CALL(gpu_context_close)(context);
}

static void use(const char *bundle, const char *backend) {
    gpu_context_desc desc = {0};
    check(CALL(gpu_backend_from_name)(backend, &desc.backend));
    check(CALL(gpu_context_open)(&desc, &context));
    check(CALL(gpu_module_load_file)(context, bundle, NULL, &module));
    check(CALL(gpu_buffer_alloc)(context, GPU_ELEMENT(float), 4096, &buffer));
    check(CALL(gpu_module_launch)(module, "add", CALL(gpu_launch_linear)(4096, 64), GPU_ARGS(buffer, 1.f, 4096)));
}

int main(int argc, char **argv) {
    if (argc != 5) return EXIT_FAILURE;
    const char *way = argv[4];
    // It runs last, after whatever the library and the driver register.
    if (strcmp(way, "handler") == 0 && atexit(release) != 0) return EXIT_FAILURE;
    for (int round = 0; round < (strcmp(way, "dlclose") == 0 ? 3 : 1); round++) {
        library = dlopen(argv[1], RTLD_NOW);
        if (!library) {
            fprintf(stderr, "%s\n", dlerror());
            return EXIT_FAILURE;
        }
        if (strcmp(way, "idle") == 0) return CALL(gpu_version)()[0] == '\0';
        use(argv[2], argv[3]);
        if (strcmp(way, "dlclose") != 0) break;
        if (round == 0) release();
        dlclose(library);
    }
    return EXIT_SUCCESS;
}
