// The kernels of gpu/fold.h at -O0, against a loop.
#include "test/collectives/affine.h"
#include "test/support/devices.h"
#include "test/support/random.h"

#include <gpu/algorithms.h>

struct counters {
    _Alignas(64) uint64_t each[8];
};

#include "own_folds.gpu.h"

enum { LENGTH = 10007 };

static gpu_buffer *upload(gpu_context *context, const void *elements, size_t size) {
    gpu_buffer *buffer;
    REQUIRE_OK(gpu_buffer_alloc(context, (gpu_element){GPU_TYPE_OTHER, size}, LENGTH, &buffer));
    REQUIRE_OK(gpu_buffer_copy_from_host(buffer, elements, LENGTH));
    return buffer;
}

/// `totals` has the identity, and then each element combined with those before it.
static void check_fold(gpu_context *context, gpu_module *module, const char *name, const void *elements,
                       const void *totals, size_t size) {
    static char got[LENGTH * sizeof(struct counters)];
    gpu_fold fold = {module, name, totals};
    for (int never_wait = 0; never_wait < 2; never_wait++) {
        gpu_algorithms *algorithms;
        REQUIRE_OK(gpu_algorithms_create(context, &(gpu_algorithms_desc){.never_wait = never_wait}, &algorithms));
        gpu_buffer *input = upload(context, elements, size), *output = upload(context, elements, size);
        REQUIRE_OK(gpu_reduce_with(algorithms, output, input, fold));
        REQUIRE_OK(gpu_buffer_copy_to_host(output, got, 1));
        ck_assert_msg(memcmp(got, (const char *)totals + LENGTH * size, size) == 0, "the reduce of %s", name);
        REQUIRE_OK(gpu_scan_with(algorithms, output, input, fold, GPU_EXCLUSIVE));
        REQUIRE_OK(gpu_buffer_copy_to_host(output, got, LENGTH));
        ck_assert_msg(memcmp(got, totals, LENGTH * size) == 0, "the scan of %s", name);
        gpu_algorithms_destroy(algorithms);
    }
}

START_TEST(unoptimized_folds_match_a_loop) {
    static struct affine maps[LENGTH], composed[LENGTH + 1];
    static struct counters counts[LENGTH], sums[LENGTH + 1];
    uint64_t seed = 1;
    composed[0] = AFFINE_IDENTITY;
    for (size_t i = 0; i < LENGTH; i++) {
        maps[i] = affine_of(random_next(&seed));
        composed[i + 1] = compose(composed[i], maps[i]);
        for (int j = 0; j < 8; j++) sums[i + 1].each[j] = sums[i].each[j] + (counts[i].each[j] = random_next(&seed));
    }
    gpu_context *context = open_device(_i, NULL);
    gpu_module *module;
    REQUIRE_OK(gpu_module_load(context, own_folds_image(), NULL, &module));
    check_fold(context, module, "maps", maps, composed, sizeof *maps);
    check_fold(context, module, "counters", counts, sums, sizeof *counts);
    gpu_context_close(context);
}
END_TEST

void add_tests(TCase *tests) { add_device_test(tests, unoptimized_folds_match_a_loop); }
