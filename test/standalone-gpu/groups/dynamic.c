#include "kernels/dynamic.h"
#include "run.h"

#include <math.h>

static void check_lists(uint32_t count) {
    uint64_t *starts = HOST(uint64_t, count);
    for (size_t i = 0; i < count; i++) starts[i] = i ? 1 + any_below(scaled(1000000, 26)) : 1;
    gpu_buffer *buffer = UPLOAD(starts, count);
    LAUNCH(fold_paths, gpu_launch_linear(count, 128), buffer);
    const uint64_t *folds = download(buffer);
    for (size_t i = 0; i < count; i++) {
        uint64_t fold = 0, weight = 1;
        for (uint64_t n = starts[i]; n != 1; n = n % 2 ? 3 * n + 1 : n / 2, weight *= 31) fold += n * weight;
        EXPECT_EQUAL(i, folds[i], fold);
    }
}

static void check_lines(uint32_t count) {
    const double edges[] = {0, -0.0, 0.0625, 0.1875, 999999.5, INFINITY, 1e300, 0x1p-1074};
    struct line_case *cases = HOST(struct line_case, count);
    for (size_t i = 0; i < count; i++) {
        double fraction = any_between(-1, 1);
        cases[i].real = i < COUNT_OF(edges) ? edges[i] : ldexp(fraction, (int)any_below(120) - 60);
        cases[i].bits = any_bits();
        cases[i].capacity = i % 4 == 3 ? any_below(LINE_SIZE) : LINE_SIZE;
    }
    gpu_buffer *output = ZEROS(struct line, count);
    LAUNCH(format_lines, gpu_launch_linear(count, 128), UPLOAD(cases, count), output);
    const struct line *lines = download(output);
    for (size_t i = 0; i < count; i++) {
        char text[LINE_SIZE] = {0};
        EXPECT_EQUAL(i, lines[i].length, snprintf(text, cases[i].capacity, LINE_FORMAT, LINE_ARGUMENTS(cases[i])));
        EXPECT(memcmp(lines[i].text, text, LINE_SIZE) == 0, "'%.*s', not '%s'", LINE_SIZE, lines[i].text, text);
    }
}

void test_dynamic(void) {
    check_lists(scaled(1003, 67));
    check_lines(scaled(2003, 13));
}
