// cgpu-time-workloads: prints the name and the seconds of each workload in a bundle, for check-cost.sh.
// CGPU_BACKEND chooses the device. A number after the bundle divides the threads, for a slow device.
#include "buffers.h"
#include "host/backend.h"
#include "host/os.h"
#include "kernels/shapes.h"

#include <stdio.h>
#include <stdlib.h>

enum { SAMPLES = 3, MOST_ARGUMENTS = MAX_INPUTS + 2 };
static const double SAMPLE_SECONDS = 0.002;

static void must(gpu_status status) {
    if (status == GPU_SUCCESS) return;
    fprintf(stderr, "cgpu-time-workloads: %s\n", gpu_error_message());
    exit(EXIT_FAILURE);
}

static gpu_buffer *make_buffer(gpu_module *module, struct buffer_shape shape, uint32_t threads, uint32_t seed) {
    uint32_t words = (uint32_t)words_in_buffer(shape, threads), contents = shape.contents;
    gpu_buffer *buffer;
    must(gpu_buffer_alloc(module->context, GPU_BYTES, words * sizeof(uint32_t), &buffer));
    if (seed)
        must(gpu_module_launch(module, "fill_input", gpu_launch_linear(words, THREADS),
                               GPU_ARGS(buffer, words, contents, seed, threads)));
    else
        must(gpu_buffer_zero(buffer));
    return buffer;
}

static double time_launches(gpu_module *module, const char *name, gpu_launch_config config, const gpu_arg *args,
                            size_t count, int launches) {
    double start = os_seconds();
    for (int i = 0; i < launches; i++) must(gpu_module_launch(module, name, config, args, count));
    must(gpu_context_synchronize(module->context));
    return (os_seconds() - start) / launches;
}

/// The least of a few samples. The first launch may compile the kernel, and the second sizes the samples.
static double time_workload(gpu_module *module, const char *name, const struct workload *workload, uint32_t divisor) {
    uint32_t n = workload->n / divisor, least = workload->is_square ? TILE : THREADS;
    n = n < least ? least : n / least * least;
    uint32_t threads = workload->is_square ? n * n : n, count = 1;
    gpu_buffer *buffers[MOST_ARGUMENTS] = {make_buffer(module, workload->output, threads, 0)};
    for (; count <= MAX_INPUTS && workload->inputs[count - 1].contents != NO_BUFFER; count++)
        buffers[count] = make_buffer(module, workload->inputs[count - 1], threads, count);
    gpu_arg args[MOST_ARGUMENTS];
    for (uint32_t i = 0; i < count; i++) args[i] = GPU_ARG(buffers[i]);
    args[count] = GPU_ARG(n);
    gpu_launch_config square = {.grid = {n / TILE, n / TILE, 1}, .block = {TILE, TILE, 1}};
    gpu_launch_config config = workload->is_square ? square : gpu_launch_linear(n, THREADS);

    time_launches(module, name, config, args, count + 1, 1);
    double best = time_launches(module, name, config, args, count + 1, 1);
    int launches = (int)(SAMPLE_SECONDS / best);
    for (int i = 0; i < SAMPLES && launches > 0; i++) {
        double seconds = time_launches(module, name, config, args, count + 1, launches);
        if (seconds < best) best = seconds;
    }
    for (uint32_t i = 0; i < count; i++) gpu_buffer_free(buffers[i]);
    return best;
}

int main(int argc, char **argv) {
    uint32_t divisor = argc == 3 ? (uint32_t)strtoul(argv[2], NULL, 10) : 1;
    if (argc < 2 || argc > 3 || !divisor) {
        fputs("usage: cgpu-time-workloads BUNDLE [DIVISOR]\n", stderr);
        return EXIT_FAILURE;
    }
    gpu_context *context;
    gpu_module *module;
    must(gpu_context_open(NULL, &context));
    must(gpu_module_load_file(context, argv[1], NULL, &module));
    for (size_t i = 0; i < module->manifest.kernel_count; i++) {
        const char *name = module->manifest.kernels[i].name;
        char global[256];
        snprintf(global, sizeof global, "%s_workload", name);
        gpu_buffer *description;
        if (gpu_module_global(module, global, &description) != GPU_SUCCESS) continue;
        struct workload workload;
        must(gpu_buffer_copy_to_host(description, &workload, sizeof workload));
        gpu_buffer_free(description);
        printf("%s %g\n", name, time_workload(module, name, &workload, divisor));
        fflush(stdout);
    }
    gpu_context_close(context);
    return EXIT_SUCCESS;
}
