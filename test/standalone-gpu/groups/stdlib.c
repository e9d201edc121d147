#include "kernels/stdlib_cases.h"
#include "run.h"

#include <gpu/random.h>
#include <math.h>

static void check_bit_counts(size_t i, const struct scalar_result *got, uint64_t bits, int form) {
    int width = form ? 64 : 32, ones = 0, lowest = width, highest = -1;
    for (int bit = 0; bit < width; bit++) {
        if (!(bits >> bit & 1)) continue;
        if (ones++ == 0) lowest = bit;
        highest = bit;
    }
    EXPECT_EQUAL(i, got->ones[form], ones);
    EXPECT_EQUAL(i, got->leading_zeros[form], width - 1 - highest);
    EXPECT_EQUAL(i, got->trailing_zeros[form], lowest);
}

static void check_scalars(uint32_t count) {
    const struct scalar_case edges[] = {{0, 0, 0, 0},
                                        {UINT64_MAX, -0.0f, 1, INT32_MAX},
                                        {UINT64_C(1) << 63, INFINITY, -2, -INT32_MAX},
                                        {UINT64_C(1) << 32, NAN, 1, -1},
                                        {1, 1, 0, 1}};
    struct scalar_case *cases = memcpy(HOST(struct scalar_case, count), edges, sizeof edges);
    for (size_t i = COUNT_OF(edges); i < count; i++) {
        cases[i].bits = any_bits() >> any_below(64);
        cases[i].bits <<= any_below(64);
        cases[i].real = (float)any_between(-2 * CLAMP_LIMIT, 4 * CLAMP_LIMIT);
        cases[i].divisor = (float)any_between(-9, 9);
        cases[i].integer = (int32_t)(any_bits() | 1);
    }
    gpu_buffer *output = OUTPUT(struct scalar_result, count);
    LAUNCH(use_scalars, gpu_launch_linear(count, 128), UPLOAD(cases, count), output);
    const struct scalar_result *got = download(output);
    for (size_t i = 0; i < count; i++, got++) {
        struct scalar_case given = cases[i];
        gpu_random random = gpu_random_stream(given.bits, i);
        EXPECT_EQUAL(i, got->wide_remainder, (unsigned __int128)given.bits * given.bits % (~given.bits | 1));
        EXPECT_EQUAL(i, got->random, gpu_random_uint64(&random));
        EXPECT_FLOAT(i, got->root, sqrtf(given.real));
        EXPECT_FLOAT(i, got->quotient, given.real / given.divisor);
        EXPECT_FLOAT(i, got->magnitude, fabsf(given.real));
        EXPECT_FLOAT(i, got->clamped, fminf(fmaxf(given.real, -CLAMP_LIMIT), CLAMP_LIMIT));
        EXPECT_EQUAL(i, got->absolute, abs(given.integer));
        check_bit_counts(i, got, given.bits, 0);
        check_bit_counts(i, got, given.bits, 1);
    }
}

static void check_vectors(uint32_t count) {
    float *points = any_floats(4 * count), *scale = any_floats(4);
    uint8_t *colors = any_bytes(4 * count);
    gpu_buffer *point_buffer = new_buffer(GPU_ELEMENT(gpu_float4), count, points);
    gpu_buffer *color_buffer = new_buffer(GPU_ELEMENT(gpu_uchar4), count, colors);
    LAUNCH(use_vectors, gpu_launch_linear(count, 128), point_buffer, color_buffer,
           gpu_arg_bytes(scale, sizeof(gpu_float4)));
    const float *moved = download(point_buffer);
    const uint8_t *mixed = download(color_buffer);
    for (size_t i = 0; i < 4 * count; i++) {
        size_t lane = i % 4, first = i - lane;
        EXPECT_FLOAT(i, moved[i], points[i] * scale[lane] + points[first + 3 - lane]);
        EXPECT_EQUAL(i, mixed[i], (uint8_t)(colors[i] + colors[first + (lane + 1) % 4]));
    }
}

static void check_sort(uint32_t count) {
    struct sort_case *cases = HOST(struct sort_case, count), *wanted = HOST(struct sort_case, count);
    for (size_t c = 0; c < count; c++) {
        char *end = cases[c].text;
        for (int i = 0; i < SORTED_COUNT; i++) {
            int32_t value = (int32_t)any_bits() >> any_below(32), *sorted = wanted[c].sorted;
            end += sprintf(end, value < 0 || i % 3 == 0 ? " %+d" : i % 3 == 1 ? "\t%#x" : " %#o", value);
            int place = i;
            for (; place > 0 && sorted[place - 1] > value; place--) sorted[place] = sorted[place - 1];
            sorted[place] = value;
        }
    }
    gpu_buffer *buffer = UPLOAD(cases, count);
    LAUNCH(read_and_sort, gpu_launch_linear(count, 64), buffer);
    const struct sort_case *got = download(buffer);
    for (size_t c = 0; c < count; c++)
        for (int i = 0; i < SORTED_COUNT; i++) EXPECT_EQUAL(c, got[c].sorted[i], wanted[c].sorted[i]);
}

void test_stdlib(void) {
    check_scalars(scaled(20011, 131));
    check_vectors(scaled(5003, 131));
    check_sort(scaled(301, 5));
}
