// A bundle of format 1, which every later release must load and run. If this fails, mend the library.
#include "test/host/checks.h"

#define EMBED(name)                                                                                 \
    extern const char name##_start[], name##_end[];                                                 \
    __asm__(".pushsection .rodata\n" #name "_start: .incbin \"" FIXTURES "/" #name ".gpu\"\n" #name \
            "_end:\n.popsection")
#define IMAGE(name) ((gpu_image){name##_start, (uintptr_t)name##_end - (uintptr_t)name##_start})
EMBED(version_1);
EMBED(version_1_heap);

static struct text printed[2];

START_TEST(it_loads_and_runs) {
    gpu_context *context = open_device(_i, &(gpu_context_desc){.print = collect_text, .print_user_data = printed});
    gpu_module *module;
    gpu_buffer *data;
    int values[] = {1, 2, 3};
    struct {
        char small;
        int64_t large;
    } by = {10, INT64_C(5) << 32};
    REQUIRE_OK(gpu_module_load(context, IMAGE(version_1), NULL, &module));
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, int, 3, &data));
    REQUIRE_OK(gpu_buffer_copy_from_host(data, values, 3));
    REQUIRE_OK(gpu_module_launch(module, "reverse", gpu_launch_linear(3, 3), GPU_ARGS(data, GPU_VALUE(by))));
    REQUIRE_OK(gpu_module_launch(module, "report", ONE_THREAD, GPU_ARGS(1.5f)));
    REQUIRE_OK(gpu_context_synchronize(context));
    REQUIRE_OK(gpu_buffer_copy_to_host(data, values, 3));
    REQUIRE_BYTES(values, ((int[]){35, 25, 15}), sizeof values);
    ck_assert_str_eq(printed[GPU_STDOUT].data, "total 3 1.50\n");
    REQUIRE_OK(gpu_module_launch(module, "reverse", gpu_launch_linear(4, 4), GPU_ARGS(data, GPU_VALUE(by))));
    REQUIRE_ERROR(gpu_context_synchronize(context), GPU_ERROR_ASSERT,
                  "version_1.c:15: out of bounds: index 3, length 3");
    gpu_context_close(context);
}

START_TEST(its_heap_is_understood) {
    gpu_context *context = open_device(_i, NULL);
    gpu_module *module;
    REQUIRE_OK(gpu_module_load(context, IMAGE(version_1_heap), NULL, &module));
    static const uint32_t sizes[] = {64, 1 << 20, 1 << 30};
    for (size_t i = 0; i < 3; i++) REQUIRE_OK(gpu_module_launch(module, "keep", ONE_THREAD, GPU_ARGS(sizes[i])));
    gpu_context_usage usage;
    REQUIRE_OK(gpu_context_get_usage(context, &usage));
    ck_assert(usage.heap_used == 64 + (1 << 20) && usage.heap_failures == 1);
    gpu_context_close(context);
}

void add_tests(TCase *tests) {
    add_device_test(tests, it_loads_and_runs);
    add_backend_test(tests, its_heap_is_understood, GPU_BACKEND_CPU);
}
