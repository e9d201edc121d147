// The SGEMM example at sizes on and off its tiles. It adds in the order of K, so the host's fmaf gives the same bits.
#include "examples/sgemm/launch.h"
#include "fixture.h"

#include <math.h>

#define ALPHA 1.3f
enum { MAX_ELEMENTS = 1 << 17 };

static float a[MAX_ELEMENTS], b[MAX_ELEMENTS], c[MAX_ELEMENTS];

START_TEST(any_sizes_multiply) {
    static const struct {
        uint32_t m, n, k, offset;
    } cases[] = {{1, 1, 1, 0},  {0, 4, 8, 0},      {5, 4, 0, 0},    {128, 256, 16, 0}, {130, 260, 48, 0},
                 {3, 4, 16, 0}, {129, 259, 19, 0}, {64, 64, 16, 1}, {200, 3, 100, 0}};
    struct fixture fixture = open_fixture(_i, false);
    gpu_module *module;
    REQUIRE_OK(sgemm_load(fixture.context, &module));
    for (size_t turn = 0; turn < COUNT_OF(cases); turn++) {
        uint32_t m = cases[turn].m, n = cases[turn].n, k = cases[turn].k;
        for (size_t i = 0; i < m * k; i++) a[i] = (float)random_between(&fixture.random, -1, 1);
        for (size_t i = 0; i < k * n; i++) b[i] = (float)random_between(&fixture.random, -1, 1);
        for (size_t at = 0; at < m * n; at++) {
            c[at] = 0;
            for (size_t i = 0; i < k; i++) c[at] = fmaf(a[at / n * k + i], b[i * n + at % n], c[at]);
            c[at] *= ALPHA;
        }
        gpu_buffer *on_a = make_guarded(&fixture, GPU_ELEMENT(float), a, m * k, cases[turn].offset);
        gpu_buffer *on_b = make_guarded(&fixture, GPU_ELEMENT(float), b, k * n, 0);
        gpu_buffer *on_c = make_guarded(&fixture, GPU_ELEMENT(float), NULL, m * n, 0);
        REQUIRE_OK(sgemm(module, NULL, on_c, ALPHA, on_a, on_b, m, n, k));
        expect_contents(&fixture, on_c, c, m * n, "a product");
    }
    close_fixture(&fixture);
}

void add_sgemm_tests(TCase *tests) { add_device_test(tests, any_sizes_multiply); }
