// On each device, ten times the input costs about ten times the work.
#include "test/host/rig.h"

#include <stdio.h>
#include <stdlib.h>

/// From 1,000 keys to 10,000, the steps to fill a balanced tree grow 14 times, and to fill a sorted array 100 times.
enum { SORTING_GROWTH = 15 };

static void hold_pinned(gpu_context *context, unsigned count) {
    void **blocks = calloc(count, sizeof(void *));
    for (unsigned i = 0; i < count; i++) REQUIRE_OK(gpu_pinned_alloc(context, 16, &blocks[i]));
    for (unsigned i = 0; i < count; i++) gpu_pinned_free(context, blocks[i * 7 % count]);
    free(blocks);
}

/// Every other buffer makes way for one that does not fit in its place.
static void leave_gaps(gpu_context *context, unsigned count) {
    gpu_buffer **buffers = calloc(count, sizeof(gpu_buffer *));
    for (unsigned i = 0; i < count; i++) REQUIRE_OK(GPU_BUFFER_ALLOC(context, char, 1, &buffers[i]));
    for (unsigned i = 0; i < count; i += 2) gpu_buffer_free(buffers[i]);
    for (unsigned i = 0; i < count; i += 2) REQUIRE_OK(GPU_BUFFER_ALLOC(context, char, 300, &buffers[i]));
    for (unsigned i = 0; i < count; i++) gpu_buffer_free(buffers[i]);
    free(buffers);
}

static void open_kernels(gpu_context *context, unsigned count) {
    char path[sizeof BUNDLES + 32], name[16];
    gpu_module *module;
    gpu_function *function;
    snprintf(path, sizeof path, BUNDLES "/many-%u.gpu", count);
    REQUIRE_OK(gpu_module_load_file(context, path, NULL, &module));
    for (unsigned i = 0; i < count; i++) {
        snprintf(name, sizeof name, "k%u", 100 + i);
        REQUIRE_OK(gpu_module_function(module, name, &function));
    }
    gpu_module_unload(module);
}

static double growth_of(int device, void (*job)(gpu_context *, unsigned), unsigned few) {
    gpu_context *context = open_device(device, NULL);
    uint64_t start = work_done();
    job(context, few);
    uint64_t middle = work_done();
    job(context, 10 * few);
    double growth = (double)(work_done() - middle) / (double)(middle - start);
    ck_assert_uint_ge(middle - start, few);
    gpu_context_close(context);
    return growth;
}

START_TEST(pinned_memory_costs_in_proportion) { ck_assert_double_le(growth_of(_i, hold_pinned, 1000), SORTING_GROWTH); }

START_TEST(gaps_do_not_slow_allocation) { ck_assert_double_le(growth_of(_i, leave_gaps, 1000), SORTING_GROWTH); }

/// Each is cut out of the module when it is first used.
START_TEST(a_kernel_opens_as_quickly_among_many) { ck_assert_double_le(growth_of(_i, open_kernels, 20), 12); }

void add_api_scaling_tests(TCase *tests) {
    add_device_test(tests, pinned_memory_costs_in_proportion);
    add_device_test(tests, gaps_do_not_slow_allocation);
    add_backend_test(tests, a_kernel_opens_as_quickly_among_many, GPU_BACKEND_VULKAN);
}
