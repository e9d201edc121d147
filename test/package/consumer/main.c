#include "weigh.gpu.h"

#include <digits.h>
#include <stdio.h>

enum { NUMBER = 12345 };

int main(void) {
    gpu_context *context;
    gpu_module *module;
    gpu_buffer *buffer;
    uint32_t result;
    if (gpu_context_open(&(gpu_context_desc){.image = weigh_image()}, &context) ||
        gpu_module_load(context, weigh_image(), NULL, &module) || GPU_BUFFER_ALLOC(context, uint32_t, 1, &buffer) ||
        weigh_launch(module, gpu_launch_linear(1, 1), buffer, NUMBER) || gpu_context_synchronize(context) ||
        gpu_buffer_copy_to_host(buffer, &result, 1)) {
        fprintf(stderr, "%s\n", gpu_error_message());
        return 1;
    }
    printf("copied %u, host %u\n", result, digit_sum(NUMBER));
    gpu_context_close(context);
    return 0;
}
