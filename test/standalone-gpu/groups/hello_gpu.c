#include "run.h"

static void check_greetings(void) {
    LAUNCH(greet, blocks_of(1, 1), (char)'!');
    LAUNCH(greet, blocks_of(1, 1), (char)'?');
    const char *text = take_text(GPU_STDOUT);
    EXPECT(strcmp(text, "Hello, GPU! This is greeting 41.\nHello, GPU? This is greeting 42.\n") == 0, "'%s'", text);
    gpu_buffer *global;
    MUST(gpu_module_global(run.module, "greetings", &global));
    EXPECT_EQUAL(0, *(uint32_t *)download(global), 42);
    gpu_buffer_free(global);
}

static void check_introductions(gpu_dim3 grid, gpu_dim3 block) {
    static const char name[] = "Thread";
    gpu_launch_config config = {.grid = grid, .block = block};
    LAUNCH(introduce, config, UPLOAD(name, sizeof name));
    const char *text = take_text(GPU_STDOUT);
    uint32_t block_size = block.x * block.y * block.z, count = block_size * grid.x * grid.y * grid.z;
    size_t length = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t t = i % block_size, b = i / block_size;
        char line[128];
        length += (size_t)snprintf(line, sizeof line, "Thread (%u,%u,%u) of block (%u,%u,%u) is number %u of %u\n",
                                   t % block.x, t / block.x % block.y, t / block.x / block.y, b % grid.x,
                                   b / grid.x % grid.y, b / grid.x / grid.y, t, count);
        EXPECT(strstr(text, line), "missing: %s", line);
    }
    EXPECT_EQUAL(0, strlen(text), length);
}

void test_hello_gpu(void) {
    check_greetings();
    check_introductions((gpu_dim3){scaled(4, 1), scaled(3, 1), 2}, (gpu_dim3){5, 2, 3});
}
