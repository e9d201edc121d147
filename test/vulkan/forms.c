// Each form of each routine and accessor gives the host's results.
#include "test/vulkan/harness.h"

#include "form_kernels.gpu.h"
#include "host/vulkan/context.h"
#include "host/vulkan/pipelines/natives.h"
#include "host/vulkan/probes/cases.h"
#include "host/vulkan/probes/probe.h"
#include "test/spirv/fma_cases.h"
#include "test/support/random.h"
#include "test/vulkan/forms.h"

#include <float.h>
#include <gpu/half.h>
#include <math.h>

/// LIKE_A_GPU has no exact division or root, and computes with halves whatever it promises of their subnormals.
enum device_kind { AS_IT_IS, LIKE_A_GPU, BARE, DEVICE_KINDS };

static gpu_context *context;
static gpu_module *module;
static const struct features *offered;
static uint64_t seed = 7;

static void start(enum device_kind kind) {
    forced.no_optional_features = kind == BARE;
    context = open_vulkan();
    module = load_image(context, form_kernels_image());
    struct vulkan_context *own = vulkan_context(context);
    offered = &own->adapter->features;
    if (kind != LIKE_A_GPU) return;
    uint32_t fmas = ROUTINE_BIT(SPIRV_FMA32) | (offered->core.features.shaderFloat64 ? ROUTINE_BIT(SPIRV_FMA64) : 0);
    REQUIRE_OK(probe_routines(own, fmas));
    own->exact_routines &= fmas;
    own->root_quality = ROOT_FAR;
    ((struct adapter *)own->adapter)->has_exact_halves =
        offered->v12.shaderFloat16 && offered->core.features.shaderInt16;
}

static void stop(void) { gpu_context_close(context); }

static bool has_features(uint64_t features) {
    return (gpu_device_get_properties(gpu_context_device(context))->features & features) == features;
}

static gpu_buffer *upload(const void *bytes, size_t size) {
    gpu_buffer *buffer;
    REQUIRE_OK(gpu_buffer_alloc(context, GPU_BYTES, size, &buffer));
    REQUIRE_OK(gpu_buffer_copy_from_host(buffer, bytes, size));
    return buffer;
}

static void download(const gpu_buffer *buffer, void *bytes) {
    REQUIRE_OK(gpu_buffer_copy_to_host(buffer, bytes, gpu_buffer_length(buffer)));
}

static void fill(void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) ((uint8_t *)bytes)[i] = (uint8_t)random_next(&seed);
}

/// Runs a kernel whose one parameter is an array, with a thread for each of `count` records.
static void transform(const char *kernel, const void *inputs, void *results, size_t size, size_t count) {
    gpu_buffer *buffer = upload(inputs, size);
    gpu_launch_config config = gpu_launch_linear(count, THREADS);
    config.dynamic_shared_size = THREADS * sizeof(uint32_t[4]);
    REQUIRE_OK(gpu_module_launch(module, kernel, config, GPU_ARGS(buffer)));
    download(buffer, results);
}

static float widen(uint16_t bits) { return gpu_half_to_float((gpu_half){bits}); }

static uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/// A double holds each sum and product of halves exactly.
static void check_half(uint16_t got, double exact) {
    if (isnan(exact) ? !isnan(widen(got)) : got != gpu_half_from_double(exact).bits)
        ck_abort_msg("%a became %#x", exact, got);
}

static void check_halves(const struct halves *got) {
    float widened = widen(got->x[0]);
    if (bits_of(got->widened) != bits_of(widened) || got->narrowed != gpu_half_from_float(got->wide).bits)
        ck_abort_msg("%#x and %a became %a and %#x", got->x[0], got->wide, got->widened, got->narrowed);
    const double x[] = {widened, widen(got->x[1])}, y[] = {widen(got->y[0]), widen(got->y[1])};
    check_half(got->sum, x[0] + y[1]);
    check_half(got->difference, x[0] - y[1]);
    check_half(got->product, x[0] * y[1]);
    for (size_t i = 0; i < 2; i++) {
        check_half(got->sums[i], x[i] + y[i]);
        check_half(got->differences[i], x[i] - y[i]);
        check_half(got->products[i], x[i] * y[i]);
        check_half(got->fused[i], y[i] - (got->x[0] % 32) * (got->x[1] % 32));
    }
}

START_TEST(halves_round_as_the_hosts_do) {
    static struct halves all[1 << 16];
    start(_i);
    fill(all, sizeof all);
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        all[i].x[0] = (uint16_t)i;
        if (i % 4) all[i].wide = (widen(all[i].y[0]) + widen(all[i].y[0] ^ 1)) / 2; // A tie.
        if (i % 4 > 1) all[i].wide = nextafterf(all[i].wide, i % 2 ? INFINITY : 0);
    }
    transform("compute_halves", all, all, sizeof all, COUNT_OF(all));
    for (size_t i = 0; i < COUNT_OF(all); i++) check_halves(&all[i]);
    ck_assert_int_eq(observed.capabilities[CAPABILITY_FLOAT16], vulkan_context(context)->adapter->has_exact_halves);
    stop();
}

START_TEST(bytes_multiply_in_fours) {
    struct dots all[4 * THREADS];
    start(_i);
    fill(all, sizeof all);
    transform("multiply_bytes", all, all, sizeof all, COUNT_OF(all));
    for (const struct dots *got = all; got < all + COUNT_OF(all); got++) {
        int32_t of_signed = 1, of_unsigned = 2, mixed = 3;
        for (size_t i = 0; i < 4; i++) {
            of_signed += got->x[i] * (int8_t)got->y[i];
            of_unsigned += (uint8_t)got->x[i] * got->y[i];
            mixed += got->x[i] * got->y[i];
        }
        ck_assert(got->of_signed == of_signed && got->of_unsigned == of_unsigned && got->mixed == mixed);
    }
    ck_assert_int_eq(observed.capabilities[CAPABILITY_DOT_PRODUCT], offered->dot_product.shaderIntegerDotProduct);
    stop();
}

static void check_reversal(const char *kernel) {
    struct units given[THREADS], got[THREADS];
    fill(given, sizeof given);
    transform(kernel, given, got, sizeof given, THREADS);
    for (size_t i = 0; i < THREADS; i++) {
        struct units wanted = given[THREADS - 1 - i];
        ((uint8_t *)wanted.row)[i % sizeof wanted.row] ^= 1;
        ck_assert_mem_eq(got[i].row, wanted.row, sizeof wanted.row);
        ck_assert(got[i].pair == wanted.pair && got[i].half == wanted.half / 2 && got[i].byte == wanted.byte / 2);
    }
}

START_TEST(shared_memory_moves_in_every_unit) {
    start(_i);
    check_reversal("reverse_units");
    ck_assert_int_eq(observed.capabilities[CAPABILITY_EXPLICIT_LAYOUT8],
                     offered->explicit_layout.workgroupMemoryExplicitLayout8BitAccess);
    if (has_features(GPU_FEATURE_SHARED_INT64_ATOMICS)) check_reversal("reverse_and_count");
    stop();
}

START_TEST(parts_of_global_words_load) {
    int8_t bytes[THREADS + 1];
    int16_t halves[THREADS + 1];
    int32_t sums[THREADS];
    start(_i / 2);
    fill(bytes, sizeof bytes);
    fill(halves, sizeof halves);
    gpu_buffer *results = upload(memset(sums, 0, sizeof sums), sizeof sums);
    REQUIRE_OK(gpu_module_launch(module, _i % 2 ? "sum_read_only_parts" : "sum_parts",
                                 gpu_launch_linear(THREADS, THREADS),
                                 GPU_ARGS(results, upload(bytes, sizeof bytes), upload(halves, sizeof halves))));
    download(results, sums);
    for (size_t i = 0; i < THREADS; i++)
        ck_assert_int_eq(sums[i], bytes[i] + 3 * (uint8_t)bytes[i + 1] + 5 * halves[i] + 7 * (uint16_t)halves[i + 1]);
    ck_assert_int_eq(observed.capabilities[CAPABILITY_STORAGE8], offered->v12.storageBuffer8BitAccess);
    stop();
}

static void check_tickets(void) {
    enum { COUNT = 4 * THREADS };
    double counter = 1, tickets[COUNT] = {0};
    bool is_taken[COUNT] = {0};
    gpu_buffer *total = upload(&counter, sizeof counter), *taken = upload(tickets, sizeof tickets);
    REQUIRE_OK(take_tickets_launch(module, gpu_launch_linear(COUNT, THREADS), total, taken));
    download(total, &counter);
    download(taken, tickets);
    ck_assert_double_eq(counter, 1 + 0.5 * COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        ck_assert(tickets[i] >= 1 && tickets[i] < counter && !is_taken[(size_t)(2 * tickets[i]) - 2]);
        is_taken[(size_t)(2 * tickets[i]) - 2] = true;
    }
    ck_assert_int_eq(observed.capabilities[CAPABILITY_ATOMIC_ADD64],
                     offered->atomic_float.shaderBufferFloat64AtomicAdd);
}

START_TEST(doubles_add_atomically) {
    start(AS_IT_IS);
    if (has_features(GPU_FEATURE_FLOAT64 | GPU_FEATURE_INT64_ATOMICS)) check_tickets();
    stop();
}

/// On the probe's hard cases, which it also judges.
static void check_rounding(const char *kernel, uint32_t width, bool keeps_subnormals) {
    static struct probe_record records[PROBE_CASE_COUNT];
    static char reals[PROBE_CASE_COUNT * sizeof(double[2])];
    size_t size = width / 8, count = PROBE_CASE_COUNT;
    probe_make_cases(width, records);
    for (size_t i = 0; i < 2 * count; i++) memcpy(reals + i * size, &records[i / 2].fields[PROBE_A + i % 2], size);
    transform(kernel, reals, reals, 2 * count * size, count);
    for (size_t i = 0; i < 2 * count; i++)
        memcpy(&records[i / 2].fields[PROBE_QUOTIENT + i % 2], reals + i * size, size);
    ck_assert(probe_is_exact(width, keeps_subnormals, records, PROBE_QUOTIENT));
    ck_assert(probe_is_exact(width, keeps_subnormals, records, PROBE_ROOT));
}

START_TEST(quotients_and_roots_round_correctly) {
    start(_i);
    const struct adapter *adapter = vulkan_context(context)->adapter;
    check_rounding("divide_and_root_float", 32, adapter->float32.keep_subnormals);
    if (has_features(GPU_FEATURE_FLOAT64))
        check_rounding("divide_and_root_double", 64, adapter->float64.keep_subnormals);
    stop();
}

enum fma_form { PORTABLE, WIDENED, SPLIT, FMA_FORMS };

/// Makes the device one with no fma, for which the loader must choose `form`.
static void start_without_fma(enum fma_form form) {
    forced.no_float64 = form != WIDENED;
    start(AS_IT_IS);
    struct vulkan_context *own = vulkan_context(context);
    struct adapter *adapter = (struct adapter *)own->adapter;
    own->probed_routines = UINT32_MAX;
    adapter->features.fma.shaderFmaFloat32 = false;
    if (form == PORTABLE) adapter->float32.round_to_even = false;
    if (form == SPLIT) adapter->float32.keep_subnormals = false;
}

START_TEST(fma_is_exact_without_the_instruction) {
    static float given[256 * THREADS][3], got[COUNT_OF(given)][3];
    start_without_fma(_i);
    const struct adapter *adapter = vulkan_context(context)->adapter;
    for (size_t i = 0; i < COUNT_OF(given); i++) make_fma_case(&seed, given[i]);
    transform("multiply_and_add", given, got, sizeof given, COUNT_OF(given));
    for (size_t i = 0; i < COUNT_OF(given); i++) {
        bool may_flush = _i != PORTABLE && !adapter->float32.keep_subnormals;
        if (!(may_flush && meets_subnormals(given[i]))) check_fma(given[i], got[i][0]);
    }
    ck_assert_int_eq(observed.capabilities[CAPABILITY_FLOAT64], _i == WIDENED && has_features(GPU_FEATURE_FLOAT64));
    stop();
}

START_TEST(close_roots_are_stepped) {
    enum { LEAST_NORMAL = 0x00800000, ONE = 0x3f800000, INFINITE = 0x7f800000, RUN_LENGTH = 1 << 18 };
    start(LIKE_A_GPU);
    struct vulkan_context *own = vulkan_context(context);
    bool tiny, middling, special;
    REQUIRE_OK(probe_roots_are_close(own, LEAST_NORMAL, LEAST_NORMAL + RUN_LENGTH, &tiny));
    REQUIRE_OK(probe_roots_are_close(own, ONE - RUN_LENGTH, ONE + RUN_LENGTH, &middling));
    REQUIRE_OK(probe_roots_are_close(own, INFINITE - RUN_LENGTH, INFINITE + 9, &special));
    ck_assert(!special && (!(own->exact_routines & ROUTINE_BIT(SPIRV_FMA32)) || (tiny && middling)));
    if (tiny && middling) own->root_quality = ROOT_CLOSE;
    check_rounding("divide_and_root_float", 32, own->adapter->float32.keep_subnormals);
    stop();
}

START_TEST(roots_invert_exactly) {
    float given[16 * THREADS] = {0, -0.0F, INFINITY, -INFINITY, NAN, -1, FLT_MIN, FLT_MAX, 0x1.fffffep1F},
                     got[COUNT_OF(given)];
    start(AS_IT_IS);
    for (size_t i = THREADS; i < COUNT_OF(given); i++)
        given[i] = ldexpf((float)random_between(&seed, 1, 2), (int)random_below(&seed, 250) - 125);
    transform("invert_roots", given, got, sizeof given, COUNT_OF(given));
    for (size_t i = 0; i < COUNT_OF(given); i++) {
        float wanted = 1 / sqrtf(given[i]);
        ck_assert_msg(isnan(wanted) ? isnan(got[i]) : bits_of(got[i]) == bits_of(wanted), "%a gives %a", given[i],
                      got[i]);
    }
    stop();
}

START_TEST(words_divide_by_a_shared_reciprocal) {
    static struct divisions all[64 * THREADS];
    start(AS_IT_IS);
    for (struct divisions *own = all; own < all + COUNT_OF(all); own++) {
        fill(own, sizeof *own);
        own->divisor = own->divisor >> random_below(&seed, 32) | 1u << random_below(&seed, 4);
        if (random_below(&seed, 2)) own->divisor = -own->divisor;
        if (random_below(&seed, 2)) own->dividend -= own->dividend % own->divisor + (uint32_t)random_below(&seed, 2);
    }
    transform("divide_words", all, all, sizeof all, COUNT_OF(all));
    for (const struct divisions *got = all; got < all + COUNT_OF(all); got++) {
        int64_t x = (int32_t)got->dividend | 1, y = (int32_t)got->divisor;
        ck_assert(got->quotient == got->dividend / got->divisor && got->remainder == ~got->dividend % got->divisor &&
                  got->signed_quotient == x / y && got->signed_remainder == (x ^ 2) % y);
    }
    stop();
}

START_TEST(copies_arrive_by_the_wait) {
    uint32_t given[THREADS][COPIES][4], got[THREADS][COPIES][4];
    start(AS_IT_IS);
    fill(given, sizeof given);
    transform("copy_and_reverse", given, got, sizeof given, THREADS);
    for (size_t i = 0; i < THREADS; i++) ck_assert_mem_eq(got[i], given[THREADS - 1 - i], sizeof got[i]);
    stop();
}

START_TEST(results_of_loops_may_leave_through_memory) {
    uint64_t given[THREADS], got[THREADS];
    forced.as_nvk = _i;
    start(AS_IT_IS);
    fill(given, sizeof given);
    transform("search", given, got, sizeof given, THREADS);
    for (size_t i = 0; i < THREADS; i++) ck_assert_uint_eq(got[i], search_many_times(given[i]));
    stop();
}

void add_tests(TCase *tests) {
    use_vulkan(tests);
    tcase_add_loop_test(tests, halves_round_as_the_hosts_do, 0, DEVICE_KINDS);
    tcase_add_loop_test(tests, bytes_multiply_in_fours, 0, DEVICE_KINDS);
    tcase_add_loop_test(tests, shared_memory_moves_in_every_unit, 0, DEVICE_KINDS);
    tcase_add_loop_test(tests, parts_of_global_words_load, 0, 2 * DEVICE_KINDS);
    tcase_add_loop_test(tests, quotients_and_roots_round_correctly, 0, DEVICE_KINDS);
    tcase_add_loop_test(tests, fma_is_exact_without_the_instruction, 0, FMA_FORMS);
    tcase_add_test(tests, close_roots_are_stepped);
    tcase_add_test(tests, roots_invert_exactly);
    tcase_add_test(tests, words_divide_by_a_shared_reciprocal);
    tcase_add_test(tests, copies_arrive_by_the_wait);
    tcase_add_loop_test(tests, results_of_loops_may_leave_through_memory, 0, 2);
    tcase_add_test(tests, doubles_add_atomically);
}
