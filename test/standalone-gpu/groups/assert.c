// Kernels fail on purpose. The report must say where, and a good launch on the same buffers must then succeed.
#include "kernels/assert_run.h"
#include "run.h"

enum { BLOCKS = 5, COUNT = BLOCKS * BLOCK_SIZE };

static int32_t *any_values(void) {
    int32_t *values = HOST(int32_t, COUNT);
    for (size_t i = 0; i < COUNT; i++) values[i] = (int32_t)any_below(INT32_MAX);
    return values;
}

static void expect_in(const char *text, const char *part) { EXPECT(strstr(text, part), "'%s' lacks '%s'", text, part); }

/// Returns the printed report.
static const char *check_report(gpu_failure_kind kind, const char *kernel, uint32_t line, uint32_t culprit) {
    gpu_failure failure = gpu_context_failure(run.context);
    EXPECT_EQUAL(0, failure.kind, kind);
    EXPECT_EQUAL(0, failure.thread_count, 1);
    EXPECT_EQUAL(0, failure.line, line);
    EXPECT_EQUAL(0, failure.block.x, culprit / BLOCK_SIZE);
    EXPECT_EQUAL(0, failure.thread.x, culprit % BLOCK_SIZE);
    expect_in(failure.kernel, kernel);
    expect_in(failure.file, "assert.c");

    char part[64];
    const char *report = take_text(GPU_STDERR);
    expect_in(report, kernel);
    snprintf(part, sizeof part, "assert.c:%u:", line);
    expect_in(report, part);
    snprintf(part, sizeof part, "block (%u,", culprit / BLOCK_SIZE);
    expect_in(report, part);
    snprintf(part, sizeof part, "thread (%u,", culprit % BLOCK_SIZE);
    expect_in(report, part);
    return report;
}

static void check_stop(int32_t poison, uint32_t culprit) {
    int32_t *values = any_values();
    values[culprit] = poison;
    gpu_buffer *input = UPLOAD(values, COUNT), *output = OUTPUT(int32_t, COUNT);
    LAUNCH_EXPECTING(poison == EXITS ? GPU_ERROR_EXIT : GPU_ERROR_ASSERT, rotate, blocks_of(BLOCKS, BLOCK_SIZE), input,
                     output);
    if (poison == FAILS_ASSERT)
        expect_in(check_report(GPU_FAILURE_ASSERT, "rotate", ASSERT_LINE, culprit), "value != FAILS_ASSERT");
    if (poison == PANICS) expect_in(check_report(GPU_FAILURE_PANIC, "rotate", PANIC_LINE, culprit), "on purpose");
    if (poison == EXITS) {
        EXPECT_EQUAL(0, gpu_context_failure(run.context).exit_status, EXIT_STATUS);
        take_text(GPU_STDERR);
    }

    values = any_values();
    MUST(gpu_buffer_copy_from_host(input, values, COUNT));
    LAUNCH(rotate, blocks_of(BLOCKS, BLOCK_SIZE), input, output);
    const int32_t *rotated = download(output);
    for (size_t i = 0; i < COUNT; i++) EXPECT_EQUAL(i, rotated[i], values[i - i % BLOCK_SIZE + (i + 1) % BLOCK_SIZE]);
}

static void check_overrun(uint32_t length, uint32_t bad_index, uint32_t culprit) {
    int32_t *values = any_values();
    uint32_t *indexes = HOST(uint32_t, COUNT);
    for (size_t i = 0; i < COUNT; i++) indexes[i] = i == culprit ? bad_index : any_below(length);
    gpu_buffer *slice = UPLOAD(values, length), *input = UPLOAD(indexes, COUNT), *output = OUTPUT(int32_t, COUNT);
    LAUNCH_EXPECTING(GPU_ERROR_ASSERT, gather, blocks_of(BLOCKS, BLOCK_SIZE), slice, input, output);
    const char *report = check_report(GPU_FAILURE_BOUNDS, "gather", SLICE_LINE, culprit);
    EXPECT_EQUAL(0, gpu_context_failure(run.context).index, bad_index);
    EXPECT_EQUAL(0, gpu_context_failure(run.context).length, length);
    char part[64];
    snprintf(part, sizeof part, "index %u", bad_index);
    expect_in(report, part);
    snprintf(part, sizeof part, "length %u", length);
    expect_in(report, part);

    indexes[culprit] = length - 1;
    MUST(gpu_buffer_copy_from_host(input, indexes, COUNT));
    LAUNCH(gather, blocks_of(BLOCKS, BLOCK_SIZE), slice, input, output);
    const int32_t *gathered = download(output);
    for (size_t i = 0; i < COUNT; i++) EXPECT_EQUAL(i, gathered[i], values[indexes[i]]);
}

void test_assert(void) {
    check_stop(FAILS_ASSERT, 3 * BLOCK_SIZE + 77);
    check_stop(PANICS, BLOCK_SIZE);
    check_stop(EXITS, COUNT - 1);
    check_overrun(131, 131, 2 * BLOCK_SIZE + 5);
    check_overrun(131, 4000000000u, 4 * BLOCK_SIZE + 64);
}
