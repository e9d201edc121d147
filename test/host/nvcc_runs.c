// PTX from nvcc, on a real device.
#include "test/host/checks.h"

extern const char foreign_ptx[];
__asm__(".pushsection .rodata\nforeign_ptx: .incbin \"" FOREIGN_PTX "\"\n.byte 0\n.popsection");

START_TEST(ptx_from_nvcc_runs) {
    gpu_context *context = open_device(_i, NULL);
    gpu_module *module;
    gpu_buffer *data;
    float values[] = {1, 2, 3};
    struct {
        float slope;
        double offset;
    } line = {10, 0.5};
    REQUIRE_OK(gpu_module_load(context, (gpu_image){foreign_ptx, strlen(foreign_ptx)}, NULL, &module));
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, float, 3, &data));
    REQUIRE_OK(gpu_buffer_copy_from_host(data, values, 3));
    REQUIRE_OK(gpu_module_launch(module, "scale", gpu_launch_linear(3, 32), GPU_ARGS(data, GPU_VALUE(line), 2)));
    REQUIRE_OK(gpu_module_launch(module, "_Z4bareIiEvv", ONE_THREAD, NULL, 0));
    REQUIRE_OK(gpu_buffer_copy_to_host(data, values, 3));
    REQUIRE_BYTES(values, ((float[]){10.5f, 20.5f, 3}), sizeof values);
    gpu_context_close(context);
}

void add_tests(TCase *tests) { add_backend_test(tests, ptx_from_nvcc_runs, GPU_BACKEND_CUDA); }
