// Ten times the input costs about ten times the work, and repeated use does not grow memory.
#include "test/host/rig.h"

#include <stdio.h>
#include <stdlib.h>

static uint64_t load_kernels(struct session s, unsigned count) {
    struct text lines = {0};
    for (unsigned i = 0; i < count; i++)
        text_printf(
            &lines,
            "//cgpu kernel \"k%06u\" arguments=0 shared=0 private=0 block=0,0,0 max_threads=0 features=0 services=0\n",
            i);
    gpu_image image = make_image("sm_80", "7.3", lines.data);
    text_free(&lines);
    uint64_t start = work_done();
    REQUIRE_OK(gpu_module_load(s.context, image, NULL, &s.module));
    for (unsigned i = 0; i < count; i++) {
        char name[16];
        snprintf(name, sizeof name, "k%06u", i);
        REQUIRE_OK(gpu_module_launch(s.module, name, ONE_THREAD, NULL, 0));
    }
    gpu_module_unload(s.module);
    return work_done() - start;
}

static uint64_t print_lines(struct session s, unsigned count) {
    REQUIRE_OK(gpu_context_set_limit(s.context, GPU_LIMIT_PRINT_BUFFER_SIZE, 8 << 20));
    // Few enough for one thread, since only this thread's work is counted.
    REQUIRE_OK(gpu_module_launch(s.module, "speak", ONE_THREAD, GPU_ARGS(1, 2 * count)));
    uint64_t start = work_done();
    REQUIRE_OK(gpu_context_synchronize(s.context));
    return work_done() - start;
}

static uint64_t hold_buffers(struct session s, unsigned count) {
    gpu_buffer **buffers = calloc(count, sizeof(gpu_buffer *));
    uint64_t start = work_done();
    for (unsigned i = 0; i < count; i++) REQUIRE_OK(GPU_BUFFER_ALLOC(s.context, int, 1, &buffers[i]));
    for (unsigned i = 0; i < count; i++) gpu_buffer_free(buffers[i * 7 % count]);
    free(buffers);
    return work_done() - start;
}

START_TEST(work_grows_in_proportion) {
    enum { FEW = 1000 };
    static uint64_t (*const jobs[])(struct session, unsigned) = {load_kernels, print_lines, hold_buffers};
    struct session s = open_sample(ON_CUDA, use_vendor(ON_CUDA));
    uint64_t few = jobs[_i](s, FEW), many = jobs[_i](s, 10 * FEW);
    ck_assert_uint_ge(few, FEW);
    ck_assert_uint_le(many, 12 * few);
    gpu_context_close(s.context);
}

START_TEST(ten_thousand_cycles_do_not_grow_memory) {
    struct session s = open_sample(_i, use_vendor(_i));
    gpu_image image =
        make_image(_i == ON_HIP ? "gfx942" : "sm_80", "7.3", strstr(sample_lines, "//cgpu kernel \"speak\""));
    size_t bytes = 0;
    long objects = 0;
    for (int cycle = 0; cycle <= 10000; cycle++) {
        gpu_buffer *buffer;
        REQUIRE_OK(gpu_module_load(s.context, image, NULL, &s.module));
        REQUIRE_OK(GPU_BUFFER_ALLOC(s.context, float, 10, &buffer));
        REQUIRE_OK(gpu_module_launch(s.module, "speak", ONE_THREAD, GPU_ARGS(1, 1)));
        gpu_buffer_free(buffer);
        gpu_module_unload(s.module);
        if (rig.printed[GPU_STDOUT].length != strlen("1 line 0\n")) ck_abort_msg("cycle %d printed wrongly", cycle);
        rig.printed[GPU_STDOUT].length = 0;
        if (cycle == 0) bytes = bytes_allocated(), objects = mock.objects;
    }
    ck_assert(bytes_allocated() == bytes && mock.objects == objects);
    gpu_context_close(s.context);
}

void add_scaling_tests(TCase *tests) {
    tcase_add_loop_test(tests, work_grows_in_proportion, 0, 3);
    add_vendor_test(tests, ten_thousand_cycles_do_not_grow_memory);
}
