// The smallest whole program: copy two vectors to the device, add them there, and check the sum.
#include "add.gpu.h"
#include "example.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    uint32_t count = 1000003;
    const struct option options[] = {{"--count", "elements in each vector", .number = &count, .most = 1 << 30}, {0}};
    read_options(argc, argv, "Adds two vectors on the best device.", options);

    float *a = allocate(count, sizeof *a), *b = allocate(count, sizeof *b), *sum = allocate(count, sizeof *sum);
    for (uint32_t i = 0; i < count; i++) {
        a[i] = (float)i;
        b[i] = 1 / (float)(i + 1);
    }

    gpu_module *module;
    gpu_context *context = open_device(NULL, add_image(), &module);
    gpu_buffer *device_a, *device_b, *device_sum;
    CHECK(GPU_BUFFER_ALLOC(context, float, count, &device_a));
    CHECK(GPU_BUFFER_ALLOC(context, float, count, &device_b));
    CHECK(GPU_BUFFER_ALLOC(context, float, count, &device_sum));
    CHECK(gpu_buffer_copy_from_host(device_a, a, count));
    CHECK(gpu_buffer_copy_from_host(device_b, b, count));
    CHECK(add_launch(module, gpu_launch_linear(count, 256), device_sum, device_a, device_b, count));
    CHECK(gpu_context_synchronize(context));
    CHECK(gpu_buffer_copy_to_host(device_sum, sum, count));
    gpu_context_close(context); // This frees the module and the buffers too.

    for (uint32_t i = 0; i < count; i++)
        if (sum[i] != a[i] + b[i]) die("element %u is %.9g, not %.9g", i, sum[i], a[i] + b[i]);
    printf("All %u sums equal the host's.\n", count);
    free(a);
    free(b);
    free(sum);
    return 0;
}
