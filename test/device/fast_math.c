// Under -ffast-math, the float functions keep to their wider bounds.
#include "test/device/kernels/fast_math.h"

#include "fast_math.gpu.h"
#include "test/device/rig.h"
#include "test/support/random.h"
#include "unfused.gpu.h"

#include <float.h>
#include <math.h>

enum { THREADS = 100, BLOCKS = 200, COUNT = THREADS * BLOCKS };

#define ANGLE_ERROR \
    (rig.device->backend == GPU_BACKEND_CUDA || rig.device->backend == GPU_BACKEND_HIP ? 0x1p-20 : 0x1p-11)

struct truth {
    double value, allowed;
};

#define DEFINE_TRUTH(name, call, reference, least, most, relative, absolute)         \
    static struct truth true_##name(double x, double y) {                            \
        (void)y;                                                                     \
        return (struct truth){reference, fabs(reference) * (relative) + (absolute)}; \
    }
FAST_FUNCTIONS(DEFINE_TRUTH)

static const struct {
    const char *kernel;
    struct truth (*truth)(double x, double y);
    double least, most;
} functions[] = {
#define ROW(name, call, reference, least, most, ...) {"fast_" #name, true_##name, least, most},
    FAST_FUNCTIONS(ROW)};

/// Of ordinary size, of any size, or beside -1, 0 or 1; and then brought into the range.
static float sample(uint64_t *seed, double least, double most) {
    double sign = random_below(seed, 2) ? 1 : -1, x;
    switch (random_below(seed, 8)) {
    case 0: x = rint(random_between(seed, -3, 3)); break;
    case 1: x = sign * exp2(random_between(seed, -120, 128)); break;
    case 2: x = rint(random_between(seed, -1.5, 1.5)) + sign * exp2(random_between(seed, -24, 0)); break;
    case 3: x = random_between(seed, least, most); break;
    default: x = random_between(seed, fmax(least, -5), fmin(most, 5));
    }
    return (float)fmin(fmax(x, least), most);
}

static void check_bounds(void) {
    float (*arguments)[2] = scratch(COUNT * sizeof *arguments);
    gpu_buffer *results = zeroed(COUNT * sizeof(float));
    uint64_t seed = 8;
    for (size_t f = 0; f < COUNT_OF(functions); f++) {
        for (size_t i = 0; i < COUNT; i++) {
            arguments[i][0] = sample(&seed, functions[f].least, functions[f].most);
            arguments[i][1] = sample(&seed, -8, 8);
        }
        RUN(functions[f].kernel, shape(BLOCKS, THREADS), results, upload(arguments, COUNT * sizeof *arguments));
        const float *got = download(results);
        for (size_t i = 0; i < COUNT; i++) {
            struct truth truth = functions[f].truth(arguments[i][0], arguments[i][1]);
            if (fabs(truth.value) < FLT_MAX && !(fabs(got[i] - truth.value) <= truth.allowed + FLT_MIN))
                ck_abort_msg("%s(%a, %a) is %a, not within %g of %a", functions[f].kernel, arguments[i][0],
                             arguments[i][1], got[i], truth.allowed, truth.value);
        }
    }
}

START_TEST(functions_keep_to_their_bounds) {
    rig_start(_i, fast_math_image());
    check_bounds();
}

START_TEST(the_bounds_hold_where_nothing_is_fused) {
    rig_start(_i, unfused_image());
    check_bounds();
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, rig_stop);
    add_device_test(tests, functions_keep_to_their_bounds);
    add_backend_test(tests, the_bounds_hold_where_nothing_is_fused, GPU_BACKEND_CPU);
}
