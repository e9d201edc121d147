// Compiles kernels as their first launch would, for scripts/mesa-compile.py, which sets up the driver and passes its
// options on. Each line of input is FILE, KERNEL, THREADS and SECONDS, parted by tabs. Each line of output is "ok" and
// the statistics, or "refused" or "failed" and the reason. SIGPROF ends the process if a kernel takes too long.
#include "host/vulkan/modules/module.h"
#include "host/vulkan/pipelines/natives.h"
#include "test/mesa/idle_device.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>

enum { PATH_SIZE = 4096, NAME_SIZE = 1024 };

struct options {
    struct idle_options idle;
    uint32_t exact_routines;
    size_t stack_size;
};

static struct options read_options(int count, char **arguments) {
    static const struct option known[] = {
        {"fused32", no_argument, NULL, 'f'},          {"fused64", no_argument, NULL, 'd'},
        {"free-width", no_argument, NULL, 'w'},       {"listings", no_argument, NULL, 'l'},
        {"stack-size", required_argument, NULL, 's'}, {0}};
    struct options options = {0};
    for (int letter; (letter = getopt_long(count, arguments, "", known, NULL)) != -1;) {
        switch (letter) {
        case 'f': options.exact_routines |= ROUTINE_BIT(SPIRV_FMA32); break;
        case 'd': options.exact_routines |= ROUTINE_BIT(SPIRV_FMA64); break;
        case 'w': options.idle.frees_width = true; break;
        case 'l': options.idle.lists_code = true; break;
        case 's': options.stack_size = strtoul(optarg, NULL, 10); break;
        default: exit(EXIT_FAILURE);
        }
    }
    return options;
}

static gpu_status open_context(const struct options *options, gpu_context **context) {
    gpu_driver *driver;
    gpu_device *device;
    TRY(gpu_driver_open(GPU_BACKEND_VULKAN, &driver));
    TRY(gpu_driver_device(driver, 0, &device));
    idle_device_prepare(adapter_of(device), options->idle);
    TRY(gpu_context_open(&(gpu_context_desc){.device = device, .stack_size = options->stack_size}, context));
    idle_device_assume(vulkan_context(*context), options->exact_routines);
    return GPU_SUCCESS;
}

/// Keeps the latest module, since a file's kernels come together.
static gpu_status load(gpu_context *context, const char *path, gpu_module **module) {
    static char loaded_path[PATH_SIZE];
    static gpu_module *loaded;
    if (!loaded || strcmp(path, loaded_path) != 0) {
        gpu_module_unload(loaded);
        loaded = NULL;
        TRY(gpu_module_load_file(context, path, NULL, &loaded));
        snprintf(loaded_path, sizeof loaded_path, "%s", path);
    }
    *module = loaded;
    return GPU_SUCCESS;
}

/// A kernel that has a fixed block gets that, and another at most `threads`. It is refused if it needs a feature that
/// the device lacks.
static gpu_status compile(gpu_context *context, const char *path, const char *name, uint32_t threads,
                          bool *is_refused) {
    gpu_module *module;
    gpu_function *function;
    TRY(load(context, path, &module));
    const struct manifest_kernel *kernel = manifest_find_kernel(&module->manifest, name);
    *is_refused =
        kernel && kernel->features & ~(context->device->properties.features | MANIFEST_FEATURE_PRIVATE_BUFFER);
    clock_t start = clock();
    TRY(gpu_module_function(module, name, &function));
    const gpu_function_properties *properties = gpu_function_get_properties(function);
    struct launch launch = {.grid = {1, 1, 1}, .block = properties->block};
    if (!launch.block.x) launch.block = (gpu_dim3){(uint32_t)smaller(threads, properties->max_block_threads), 1, 1};
    threads = launch.block.x * launch.block.y * launch.block.z;
    if (threads > properties->max_block_threads)
        return fail(GPU_ERROR_INVALID_VALUE, "its block of %u threads exceeds the limit of %u", threads,
                    properties->max_block_threads);
    struct variant *variant;
    TRY(vulkan_find_variant((struct vulkan_function *)function, &launch, &variant));
    printf("ok\tmilliseconds=%ld\tthreads=%u", (clock() - start) / (CLOCKS_PER_SEC / 1000), threads);
    idle_device_report(vulkan_context(context), variant->pipeline);
    return GPU_SUCCESS;
}

int main(int count, char **arguments) {
    struct options options = read_options(count, arguments);
    gpu_context *context;
    if (open_context(&options, &context) != GPU_SUCCESS) {
        fprintf(stderr, "%s\n", gpu_error_message());
        return EXIT_FAILURE;
    }
    char path[PATH_SIZE], name[NAME_SIZE], threads[NAME_SIZE], seconds[NAME_SIZE];
    while (scanf(" %4095[^\t]\t%1023[^\t]\t%1023[0-9]\t%1023[0-9]", path, name, threads, seconds) == 4) {
        setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = strtol(seconds, NULL, 10)}, NULL);
        bool is_refused = false;
        gpu_status status = compile(context, path, name, (uint32_t)strtoul(threads, NULL, 10), &is_refused);
        if (status != GPU_SUCCESS) {
            const char *message = gpu_error_message();
            printf("%s\t", is_refused ? "refused" : "failed");
            for (; *message; message++) putchar(*message == '\n' ? ' ' : *message);
        }
        putchar('\n');
        fflush(stdout);
    }
    // The shims cannot be trusted to shut a device down.
    _Exit(EXIT_SUCCESS);
}
