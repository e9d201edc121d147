#include "kernels/f128.h"
#include "run.h"
#include "test/libc/device.h"

enum { EXPONENT_SHIFT = 48, EXPONENT_BIAS = 16383, EXPONENT_MASK = 0x7fff };

/// Most lie near 1, so that sums cancel and round. The rest are anywhere, or at either end of the range.
static gpu_f128 any_f128(void) {
    gpu_f128 value = {any_bits(), 0};
    value.high = any_bits() & ~((uint64_t)EXPONENT_MASK << EXPONENT_SHIFT);
    uint32_t kind = any_below(run.small ? 28 : 32);
    uint64_t exponent = EXPONENT_BIAS - 70 + any_below(140);
    if (kind < 4) value.low = 0;
    if (kind >= 28) exponent = kind == 28 ? 0 : kind == 29 ? EXPONENT_MASK - 1 : any_below(EXPONENT_MASK);
    value.high |= exponent << EXPONENT_SHIFT;
    return value;
}

#define EXPECT_QUAD(index, got, want)                                                                               \
    EXPECT(same_value(quad_of(got), want), "at %zu, " #got " is %016lx%016lx, not %016lx%016lx", index, (got).high, \
           (got).low, QUAD_HALVES(want))

static void check_result(size_t i, quad a, quad b, const struct f128_result *got) {
    EXPECT_QUAD(i, got->sum, a + b);
    EXPECT_QUAD(i, got->difference, a - b);
    EXPECT_QUAD(i, got->product, a * b);
    EXPECT_QUAD(i, got->quotient, a / b);
    EXPECT_QUAD(i, got->root, host_sqrt_quad(a));
    EXPECT_QUAD(i, got->from_integer, (quad)(int64_t)f128_of(a).low);
    EXPECT_QUAD(i, got->widened, (quad)(double)a);
    EXPECT_DOUBLE(i, got->as_double, (double)a);
    EXPECT_EQUAL(i, got->order,
                 a < b    ? GPU_F128_LESS
                 : a > b  ? GPU_F128_GREATER
                 : a == b ? GPU_F128_EQUAL
                          : GPU_F128_UNORDERED);
    EXPECT_EQUAL(i, got->as_integer, a != a ? 0 : a >= INT64_MAX ? INT64_MAX : a <= INT64_MIN ? INT64_MIN : (int64_t)a);
    char text[PRINTED_SIZE];
    host_print_quad(text, sizeof text, PRINT_FORMAT, a);
    EXPECT(strncmp(got->text, text, sizeof text) == 0, "%.*s, not %s", PRINTED_SIZE, got->text, text);
}

void test_f128(void) {
    const quad edges[] = {0, -0.0, 1, -__builtin_inf(), __builtin_nan("")};
    const uint32_t edge_count = COUNT_OF(edges), count = scaled(1003, 37);
    gpu_f128 *lefts = HOST(gpu_f128, count), *rights = HOST(gpu_f128, count);
    for (size_t i = 0; i < count; i++) {
        bool at_edge = i < edge_count * edge_count;
        lefts[i] = at_edge ? f128_of(edges[i / edge_count]) : any_f128();
        rights[i] = at_edge ? f128_of(edges[i % edge_count]) : any_f128();
        if (!at_edge && i % 8 == 0) rights[i].high = lefts[i].high;
    }
    gpu_buffer *output = OUTPUT(struct f128_result, count);
    LAUNCH(calculate, gpu_launch_linear(count, 64), UPLOAD(lefts, count), UPLOAD(rights, count), output);
    const struct f128_result *results = download(output);
    for (size_t i = 0; i < count; i++) check_result(i, quad_of(lefts[i]), quad_of(rights[i]), &results[i]);
}
