// Matrix products of every type, layout and path.
#include "own_gemms.gpu.h"
#include "own_gemms.h"
#include "products.h"

#include <math.h>
#include <stdlib.h>

#define F32 GPU_TYPE_FLOAT32
#define F16 GPU_TYPE_FLOAT16
#define BF16 GPU_TYPE_BFLOAT16
#define I8 GPU_TYPE_INT8
#define I32 GPU_TYPE_INT32

enum { LAYOUTS = 4, ALIGNED = 16 };

struct sizes {
    size_t m, n, k;
};

/// One row, one column, a few of either, edges of tiles and slices, and a K that is long enough to be split.
static const struct sizes usual_sizes[] = {{1, 1, 1},      {1, 80, 112},   {1, 37, 45},    {2, 272, 16}, {48, 1, 160},
                                           {1, 16, 9008},  {1, 3, 36000},  {16, 48, 2064}, {9, 11, 3},   {64, 64, 64},
                                           {70, 132, 100}, {131, 67, 129}, {0, 4, 8},      {4, 0, 8},    {5, 300, 0}};
/// These reach the larger tiles.
static const struct sizes large_sizes[] = {
    {1, 3400, 512}, {1000, 1401, 136}, {2047, 2040, 200}, {120, 2056, 1032}, {40, 12000, 136}};

static gpu_type random_output(struct fixture *fixture, gpu_type input) {
    static const gpu_type reals[] = {F32, F16, BF16}, of_bytes[] = {I32, I32, I32, I8, F32, BF16};
    return input == I8 ? of_bytes[random_below(&fixture->random, COUNT_OF(of_bytes))]
                       : reals[random_below(&fixture->random, COUNT_OF(reals))];
}

static struct product_case random_case(struct fixture *fixture, gpu_type input, struct sizes sizes, uint64_t layout,
                                       bool is_aligned) {
    uint64_t *random = &fixture->random;
    struct product_case made = {input, random_output(fixture, input), sizes.m, sizes.n, sizes.k, .flags = layout};
    made.alpha = input == I8 ? -3 : 0.75;
    if (random_below(random, 2) && (input != I8 || made.output == I32)) made.beta = input == I8 ? 2 : -1.5;
    made.unit = is_aligned ? ALIGNED : 1;
    made.gap = is_aligned ? random_below(random, 2) * ALIGNED : random_below(random, 3);
    made.offset = is_aligned ? 0 : random_below(random, 2);
    if (random_below(random, 3) == 0 && sizes.m * sizes.n * sizes.k < 1 << 19) {
        made.batches = 3;
        made.flags |= random_below(random, 3) * GPU_GEMM_SHARE_A;
        made.side_by_side = random_below(random, 2);
    }
    return made;
}

static void check_sizes(int device, gpu_type input) {
    struct fixture fixture = open_fixture(device, false);
    for (size_t i = 0; i < COUNT_OF(usual_sizes); i++) {
        // Aligned operands have paths of their own for A's usual layout. The others are copied, or read by elements.
        check_product(&fixture, random_case(&fixture, input, usual_sizes[i], 0, true));
        check_product(&fixture, random_case(&fixture, input, usual_sizes[i], GPU_GEMM_TRANSPOSE_B, true));
        check_product(&fixture, random_case(&fixture, input, usual_sizes[i],
                                            GPU_GEMM_TRANSPOSE_A | i % 2 * GPU_GEMM_TRANSPOSE_B, true));
        check_product(&fixture, random_case(&fixture, input, usual_sizes[i], (i + input) % LAYOUTS, false));
    }
    for (size_t i = 0; i < COUNT_OF(large_sizes) && fixture.is_gpu; i++)
        check_product(&fixture,
                      random_case(&fixture, input, large_sizes[i], (i + input) % 2 * GPU_GEMM_TRANSPOSE_B, true));
    close_fixture(&fixture);
}

START_TEST(floats_multiply) { check_sizes(_i, F32); }
START_TEST(halves_multiply) { check_sizes(_i, F16); }
START_TEST(bfloats_multiply) { check_sizes(_i, BF16); }
START_TEST(bytes_multiply_exactly) { check_sizes(_i, I8); }

START_TEST(factors_at_their_extremes) {
    struct fixture fixture = open_fixture(_i, false);
    // With an alpha of 0, A and B hold NaNs.
    check_product(&fixture, (struct product_case){F32, F32, 20, 30, 40, .alpha = 0, .beta = 2});
    check_product(&fixture, (struct product_case){I8, I32, 20, 32, 48, .alpha = INT32_MAX, .beta = INT32_MIN});
    check_product(&fixture, (struct product_case){I8, F16, 20, 32, 2, .alpha = 1});
    close_fixture(&fixture);
}

START_TEST(a_batch_may_be_longer_than_a_grid) {
    struct fixture fixture = open_fixture(_i, false);
    if (fixture.is_gpu) check_product(&fixture, (struct product_case){F16, F32, 3, 5, 2, .batches = 66000, .alpha = 1});
    check_product(&fixture,
                  (struct product_case){F32, F32, 1, 1, 1, .batches = fixture.is_gpu ? 66000 : 66, .alpha = 1});
    close_fixture(&fixture);
}

/// It adds in the order of K, so the host's fmaf gives the same bits.
static void check_chains(struct fixture fixture) {
    enum { MAX_ELEMENTS = 1 << 17 };
    static float a[MAX_ELEMENTS], b[MAX_ELEMENTS], c[MAX_ELEMENTS];
    static const struct {
        uint32_t m, n, k, offset;
    } cases[] = {{1, 1, 1, 0},  {0, 4, 8, 0},      {5, 4, 0, 0},    {128, 256, 16, 0}, {130, 260, 48, 0},
                 {3, 4, 16, 0}, {129, 259, 19, 0}, {64, 64, 16, 1}, {200, 3, 100, 0}};
    const float alpha = 1.3f;
    for (size_t round = 0; round < 2 * COUNT_OF(cases); round++) {
        size_t turn = round / 2, transposed = round % 2;
        uint32_t m = cases[turn].m, n = cases[turn].n, k = cases[turn].k;
        for (size_t i = 0; i < m * k; i++) a[i] = (float)random_between(&fixture.random, -1, 1);
        for (size_t i = 0; i < k * n; i++) b[i] = (float)random_between(&fixture.random, -1, 1);
        for (size_t at = 0; at < m * n; at++) {
            c[at] = 0;
            for (size_t i = 0; i < k; i++)
                c[at] = fmaf(a[at / n * k + i], b[transposed ? at % n * k + i : i * n + at % n], c[at]);
            c[at] *= alpha;
        }
        gpu_buffer *on_a = make_guarded(&fixture, GPU_ELEMENT(float), a, m * k, cases[turn].offset);
        gpu_buffer *on_b = make_guarded(&fixture, GPU_ELEMENT(float), b, k * n, 0);
        gpu_buffer *on_c = make_guarded(&fixture, GPU_ELEMENT(float), NULL, m * n, 0);
        gpu_gemm_desc desc = {sizeof desc, m, n, k, .flags = GPU_GEMM_NEVER_SPLIT | transposed * GPU_GEMM_TRANSPOSE_B};
        REQUIRE_OK(gpu_gemm(fixture.algorithms, on_c, alpha, on_a, on_b, 0, &desc));
        expect_contents(&fixture, on_c, c, m * n, "a product");
    }
    close_fixture(&fixture);
}

START_TEST(floats_that_are_not_split_are_a_chain_of_fmas) { check_chains(open_fixture(_i, false)); }

START_TEST(the_short_loop_for_slow_fmas_gives_the_same_chain) {
    struct fixture fixture = open_fixture(_i, false);
    pretend_fma_is_unfused(fixture.context);
    check_chains(fixture);
}

START_TEST(a_split_gives_the_same_bits_each_time) {
    enum { M = 12, N = 16, K = 2048, RUNS = 4 };
    static float values[(M + N) * K];
    float first[M * N];
    struct fixture fixture = open_fixture(_i, false);
    for (size_t i = 0; i < COUNT_OF(values); i++) values[i] = (float)random_between(&fixture.random, -1, 1);
    gpu_buffer *operands = make_guarded(&fixture, GPU_ELEMENT(float), values, COUNT_OF(values), 0);
    for (int run = 0; run < RUNS; run++) {
        gpu_buffer *c = make_guarded(&fixture, GPU_ELEMENT(float), NULL, M * N, 0);
        gpu_gemm_desc desc = {sizeof desc, .m = M, .n = N, .k = K};
        REQUIRE_OK(gpu_gemm(fixture.algorithms, c, 1, operands, GPU_PART(operands, M * K, N * K), 0, &desc));
        if (run == 0) REQUIRE_OK(gpu_buffer_copy_to_host(c, first, M * N));
        expect_contents(&fixture, c, first, M * N, "a repeated product");
    }
    close_fixture(&fixture);
}

/// As a factorization does, this updates one block of a matrix from two others.
START_TEST(c_may_lie_between_the_rows_of_a) {
    float matrix[] = {9, 1, 2, 3, 10, 20, 4, 30, 40};
    const float expected[] = {9, 1, 2, 3, 7, 14, 4, 26, 32};
    struct fixture fixture = open_fixture(_i, false);
    gpu_buffer *whole = make_guarded(&fixture, GPU_ELEMENT(float), matrix, 9, 0);
    gpu_gemm_desc desc = {sizeof desc, .m = 2, .n = 2, .k = 1, .a_stride = 3, .b_stride = 3, .c_stride = 3};
    REQUIRE_OK(gpu_gemm(fixture.algorithms, GPU_PART(whole, 4, 5), -1, GPU_PART(whole, 3, 4), GPU_PART(whole, 1, 2), 1,
                        &desc));
    expect_contents(&fixture, whole, expected, 9, "an updated matrix");
    close_fixture(&fixture);
}

START_TEST(epilogues_see_each_element_once) {
    static const struct sizes sizes[] = {{1, 80, 112},  {48, 1, 160},  {1, 3, 36000}, {16, 48, 2064},
                                         {70, 132, 20}, {131, 67, 17}, {3, 5, 0}};
    struct fixture fixture = open_fixture(_i, false);
    gpu_module *module;
    REQUIRE_OK(gpu_module_load(fixture.context, own_gemms_image(), NULL, &module));
    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        struct product_case marked = random_case(&fixture, i % 2 ? I8 : F32, sizes[i / 2], i / 2 % LAYOUTS, true);
        marked.marking = module;
        check_product(&fixture, marked);
    }
    close_fixture(&fixture);
}

/// The very first call loads kernels and makes scratch memory while the stream records.
START_TEST(products_can_be_recorded) {
    struct fixture fixture = open_fixture(_i, false);
    struct product_case copied_and_split = {F32, F32, 10, 13, 1501, .alpha = 1, .beta = 1, .record = fixture.stream};
    check_product(&fixture, copied_and_split);
    copied_and_split.record = NULL;
    check_product(&fixture, copied_and_split);
    close_fixture(&fixture);
}

START_TEST(wrong_products_are_refused) {
    enum { SIDE = 4, LENGTH = 64 };
    struct fixture fixture = open_fixture(_i, false), other = open_fixture(_i, false);
    gpu_algorithms *algorithms = fixture.algorithms;
    gpu_buffer *c = make_guarded(&fixture, GPU_ELEMENT(float), NULL, LENGTH, 0);
    gpu_buffer *reals = make_guarded(&fixture, GPU_ELEMENT(float), NULL, LENGTH, 0);
    gpu_buffer *bytes = make_guarded(&fixture, GPU_ELEMENT(int8_t), NULL, LENGTH, 0);
    gpu_buffer *words = make_guarded(&fixture, GPU_ELEMENT(int32_t), NULL, LENGTH, 0);
    gpu_buffer *doubles = make_guarded(&fixture, GPU_ELEMENT(double), NULL, LENGTH, 0);
#define DESC(...) &(gpu_gemm_desc){sizeof(gpu_gemm_desc), SIDE, SIDE, SIDE, __VA_ARGS__}
#define PRODUCT(desc) gpu_gemm(algorithms, c, 1, reals, reals, 0, desc)
    const gpu_gemm_desc *plain = DESC(.flags = 0);

    REFUSED(gpu_gemm(NULL, c, 1, reals, reals, 0, plain), "algorithms is NULL");
    REFUSED(gpu_gemm(algorithms, c, 1, reals, NULL, 0, plain), "b is NULL");
    REFUSED(gpu_gemm(other.algorithms, c, 1, reals, reals, 0, plain), "another context");
    REFUSED(gpu_gemm(algorithms, c, 1, doubles, doubles, 0, plain), "a holds float64");
    REFUSED(gpu_gemm(algorithms, c, 1, reals, bytes, 0, plain), "b holds int8");
    REFUSED(gpu_gemm(algorithms, words, 1, reals, reals, 0, plain), "c holds int32");
    REFUSED(gpu_gemm(algorithms, c, 1, bytes, bytes, 1, plain), "beta is not 0");
    REFUSED(gpu_gemm(algorithms, words, 0.5, bytes, bytes, 0, plain), "alpha is 0.5");
    REFUSED(gpu_gemm(algorithms, words, 1, bytes, bytes, NAN, plain), "beta is");
    REFUSED(gpu_gemm(algorithms, c, 1, GPU_PART(reals, 0, 15), reals, 0, plain), "a has 15 elements, but needs 16");
    REFUSED(gpu_gemm(algorithms, c, 1, GPU_PART(c, 15, 16), reals, 0, plain), "c overlaps a");
    REFUSED(gpu_gemm(algorithms, c, 1, reals, GPU_PART(c, 5, 50), 0, DESC(.b_stride = 8, .c_stride = 8)),
            "c overlaps b");
    REFUSED(PRODUCT(NULL), "desc is NULL");
    REFUSED(PRODUCT(&(gpu_gemm_desc){.m = 1}), "desc->size is 0");
    REFUSED(PRODUCT(DESC(.flags = 1 << 20)), "gpu_gemm_flag");
    REFUSED(PRODUCT(DESC(.a_stride = (size_t)1 << 31)), "a_stride is 2147483648");
    REFUSED(PRODUCT(DESC(.b_stride = 3)), "b_stride is 3");
    REFUSED(PRODUCT(DESC(.batches = 5)), "a has 64 elements, but needs 80");
    REFUSED(PRODUCT(DESC(.batches = 3, .b_batch_stride = SIZE_MAX / 2 + 1)), "b has 64 elements");
    REFUSED(PRODUCT(DESC(.batches = 2, .c_batch_stride = 8)), "c_batch_stride is 8");
    REFUSED(PRODUCT(DESC(.flags = GPU_GEMM_SHARE_A, .a_batch_stride = 8)), "a_batch_stride must be 0");
    struct {
        gpu_gemm_desc known;
        size_t newer;
    } grown = {{sizeof grown, .m = 0}, 1};
    REFUSED(PRODUCT(&grown.known), "newer than this library");
    grown.newer = 0;
    REQUIRE_OK(PRODUCT(&grown.known));

    gpu_gemm_epilogue epilogue = {sizeof epilogue, .name = "marked_bytes"};
#define FUSED(epilogue) gpu_gemm_with(algorithms, c, 1, reals, reals, 0, plain, epilogue)
    REFUSED(FUSED(NULL), "epilogue is NULL");
    REFUSED(FUSED(&epilogue), "needs a module");
    REQUIRE_OK(gpu_module_load(fixture.context, own_gemms_image(), NULL, &epilogue.module));
    REFUSED(FUSED(&epilogue), "no GPU_GEMM_NAME marked_bytes whose GPU_GEMM_TYPE is float");
    epilogue.name = "marked_floats";
    REFUSED(FUSED(&epilogue), "arguments");
    epilogue.arguments = &(struct marking){0};
    REFUSED(FUSED(&epilogue), "arguments_size");
    epilogue.arguments_size = sizeof(struct marking);
    gpu_algorithms *on_default_stream;
    REQUIRE_OK(gpu_algorithms_create(other.context, NULL, &on_default_stream));
    gpu_buffer *foreign = make_guarded(&other, GPU_ELEMENT(float), NULL, LENGTH, 0);
    gpu_buffer *foreign_input = GPU_PART(foreign, LENGTH / 2, LENGTH / 2);
    REFUSED(gpu_gemm_with(on_default_stream, foreign, 1, foreign_input, foreign_input, 0, plain, &epilogue),
            "another context");
    gpu_algorithms_destroy(on_default_stream);

    expect_contents(&fixture, c, NULL, 0, "the output of refused calls");
    close_fixture(&other);
    close_fixture(&fixture);
}

void add_tests(TCase *tests) {
    add_device_test(tests, floats_multiply);
    add_device_test(tests, halves_multiply);
    add_device_test(tests, bfloats_multiply);
    add_device_test(tests, bytes_multiply_exactly);
    add_device_test(tests, factors_at_their_extremes);
    add_device_test(tests, a_batch_may_be_longer_than_a_grid);
    add_device_test(tests, floats_that_are_not_split_are_a_chain_of_fmas);
    add_backend_test(tests, the_short_loop_for_slow_fmas_gives_the_same_chain, GPU_BACKEND_VULKAN);
    add_device_test(tests, a_split_gives_the_same_bits_each_time);
    add_device_test(tests, c_may_lie_between_the_rows_of_a);
    add_warp_test(tests, epilogues_see_each_element_once);
    add_device_test(tests, products_can_be_recorded);
    add_device_test(tests, wrong_products_are_refused);
}
