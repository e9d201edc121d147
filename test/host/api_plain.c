// The host API as it is shipped, with the tests that a sanitizer would disturb or that need a vendor's driver.
#include "api.gpu.h"
#include "test/host/api.h"
#include "tiny.gpu.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static long resident_bytes(void) {
    malloc_trim(0); // Pages that are free do not count. glibc 2.36 piles them up under lavapipe's aligned buffers.
    struct text numbers = {0};
    ck_assert(text_append_file(&numbers, "/proc/self/statm", 4096) == 0);
    long pages = strtol(strchr(numbers.data, ' '), NULL, 10);
    text_free(&numbers);
    return pages * sysconf(_SC_PAGESIZE);
}

static long growth_over(gpu_context *context, int cycles) {
    long before = resident_bytes();
    for (int cycle = 0; cycle < cycles; cycle++) {
        gpu_module *module;
        gpu_buffer *buffer;
        REQUIRE_OK(gpu_module_load(context, tiny_image(), NULL, &module));
        REQUIRE_OK(GPU_BUFFER_ALLOC(context, float, 10000, &buffer));
        REQUIRE_OK(touch_launch(module, ONE_THREAD, buffer));
        gpu_buffer_free(buffer);
        gpu_module_unload(module);
    }
    return resident_bytes() - before;
}

/// Each run is twice as long as the last. A driver's warming up comes to an end, while a leak doubles.
START_TEST(cycles_do_not_grow_memory) {
    enum { FIRST_RUN = 80, LONGEST_RUN = 64 * FIRST_RUN, NOISE = 256 << 10 };
    gpu_context *context = open_device(_i, NULL);
    struct text history = {0};
    long growth = 0;
    for (int cycles = FIRST_RUN; cycles <= LONGEST_RUN; cycles *= 2) {
        growth = growth_over(context, cycles);
        text_printf(&history, " %ld bytes in %d cycles;", growth, cycles);
    }
    printf("resident memory grew by%s\n", history.data);
    ck_assert_int_lt(growth, NOISE);
    text_free(&history);
    gpu_context_close(context);
}

static double seconds_of(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

START_TEST(a_sleeping_wait_leaves_its_core_free) {
    gpu_context *context = open_device(_i, &(gpu_context_desc){.sleep_while_waiting = true});
    gpu_module *module;
    gpu_buffer *state;
    REQUIRE_OK(gpu_module_load(context, api_image(), NULL, &module));
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, uint32_t, 1, &state));
    gpu_launch_config config = ONE_THREAD;
    REQUIRE_OK(gpu_stream_create(context, &config.stream));
    double waited = 0, busy = 0;
    for (uint32_t steps = 1 << 16; waited < 0.5 && steps; steps *= 2) {
        REQUIRE_OK(spin_launch(module, config, state, steps));
        waited = -seconds_of(CLOCK_MONOTONIC), busy = -seconds_of(CLOCK_PROCESS_CPUTIME_ID);
        REQUIRE_OK(gpu_context_synchronize(context));
        waited += seconds_of(CLOCK_MONOTONIC), busy += seconds_of(CLOCK_PROCESS_CPUTIME_ID);
    }
    ck_assert_double_lt(busy / waited, 0.1);
    gpu_context_close(context);
}

START_TEST(the_drivers_compiler_explains_a_rejection) {
    gpu_context *context = open_device(_i, NULL);
    static const char ptx[] = ".version 7.0\n.target sm_70\n.address_size 64\n.entry k() {\nnonsense;\n}\n";
    char log[512];
    gpu_module *module;
    REQUIRE_ERROR(gpu_module_load(context, (gpu_image){ptx, sizeof ptx}, &(gpu_module_desc){log, sizeof log}, &module),
                  GPU_ERROR_INVALID_IMAGE, "line 5");
    ck_assert_ptr_nonnull(strstr(log, "nonsense"));
    REQUIRE_OK(gpu_module_load(context, api_image(), NULL, &module));
    gpu_context_close(context);
}

void add_tests(TCase *tests) {
    add_api_tests(tests);
    add_device_test(tests, cycles_do_not_grow_memory);
    add_backend_test(tests, a_sleeping_wait_leaves_its_core_free, GPU_BACKEND_CUDA);
    add_backend_test(tests, a_sleeping_wait_leaves_its_core_free, GPU_BACKEND_HIP);
    add_backend_test(tests, the_drivers_compiler_explains_a_rejection, GPU_BACKEND_CUDA);
}
