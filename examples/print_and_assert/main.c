// A kernel prints, then fails an assert, then reads past a buffer. Each failure says where, and the context lives on.
#include "example.h"
#include "roots.gpu.h"

#include <stdio.h>

enum { COUNT = 4 };

static void run(const char *title, gpu_module *module, gpu_buffer *buffer, const float *numbers, uint32_t threads) {
    gpu_context *context = gpu_buffer_context(buffer);
    printf("%s\n", title);
    fflush(stdout);
    CHECK(gpu_buffer_copy_from_host(buffer, numbers, COUNT));
    CHECK(print_roots_launch(module, gpu_launch_linear(threads, threads), buffer));
    gpu_status status = gpu_context_synchronize(context); // The kernel's text and any report appear here.
    if (status != GPU_ERROR_ASSERT) {
        CHECK(status);
        return;
    }
    gpu_failure failure = gpu_context_failure(context);
    printf("The host sees that thread %u of %s stopped at line %u.\n", failure.thread.x, failure.kernel, failure.line);
}

int main(int argc, char **argv) {
    read_options(argc, argv, "Shows a kernel's printf, and two failures on purpose.", (const struct option[]){{0}});
    gpu_module *module;
    gpu_context *context = open_device(NULL, roots_image(), &module);
    gpu_buffer *buffer;
    CHECK(GPU_BUFFER_ALLOC(context, float, COUNT, &buffer));

    const float good[COUNT] = {1, 2, 9, 100}, bad[COUNT] = {1, 2, -9, 100};
    run("With a negative number:", module, buffer, bad, COUNT);
    run("\nWith one thread too many:", module, buffer, good, COUNT + 1);
    run("\nWith neither:", module, buffer, good, COUNT);
    gpu_context_close(context);
    return 0;
}
