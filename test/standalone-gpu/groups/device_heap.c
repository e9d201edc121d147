#include "placement.h"

static gpu_context_usage usage_now(void) {
    gpu_context_usage usage;
    MUST(gpu_context_get_usage(run.context, &usage));
    return usage;
}

/// One launch takes the blocks, and another gives them back.
static struct placement take_and_give(const struct block *requests, uint32_t count) {
    gpu_buffer *buffer = UPLOAD(requests, count);
    gpu_context_usage before = usage_now();
    LAUNCH(take, gpu_launch_linear(count, 128), buffer);
    gpu_context_usage holding = usage_now();
    LAUNCH(give, gpu_launch_linear(count, 96), buffer);
    struct placement placement = check_placement(download(buffer), count);
    EXPECT(holding.heap_used >= placement.bytes, "the heap counts %" PRIu64 " of %" PRIu64 " bytes", holding.heap_used,
           placement.bytes);
    EXPECT_EQUAL(count, holding.heap_failures - before.heap_failures, placement.refused);
    EXPECT_EQUAL(count, usage_now().heap_used, 0);
    return placement;
}

static struct placement take_equal(uint32_t count, size_t size) {
    struct block *requests = HOST(struct block, count);
    for (size_t i = 0; i < count; i++) requests[i] = (struct block){.size = (uint32_t)size, .alignment = 16};
    return take_and_give(requests, count);
}

static void check_mixed_sizes(uint32_t count) {
    struct block *requests = HOST(struct block, count);
    for (size_t i = 0; i < count; i++) {
        requests[i].size = 1 + any_below(i % 64 ? 500 : 20000);
        requests[i].alignment = i % 16 ? 16 : 32u << any_below(9);
    }
    EXPECT_EQUAL(count, take_and_give(requests, count).refused, 0);
}

/// Asks for a quarter more than there is, all at once.
static void check_exhaustion(size_t heap_size, size_t size, uint32_t least_percent) {
    struct placement placement = take_equal((uint32_t)(heap_size / size * 5 / 4 + 1), size);
    EXPECT(placement.refused > 0 && placement.bytes <= heap_size && placement.bytes >= heap_size / 100 * least_percent,
           "blocks of %zu took %" PRIu64 " of %zu bytes", size, placement.bytes, heap_size);
}

static void check_churn(uint32_t blocks, uint32_t threads) {
    uint32_t count = blocks * threads, *lines = HOST(uint32_t, count);
    gpu_buffer *output = ZEROS(uint32_t, count);
    LAUNCH(churn, blocks_of(blocks, threads), output, scaled(12, 3));
    for (char *line = strtok(take_text(GPU_STDOUT), "\n"); line; line = strtok(NULL, "\n"))
        lines[strtoul(line, NULL, 10) % count]++;
    const uint32_t *damage = download(output);
    for (size_t i = 0; i < count; i++) {
        EXPECT_EQUAL(i, damage[i], 0);
        EXPECT_EQUAL(i, lines[i], 1);
    }
}

void test_device_heap(void) {
    size_t usual_size, heap_size = scaled(8 << 20, 256 << 10);
    MUST(gpu_context_get_limit(run.context, GPU_LIMIT_HEAP_SIZE, &usual_size));
    MUST(gpu_context_set_limit(run.context, GPU_LIMIT_HEAP_SIZE, heap_size));
    check_mixed_sizes(scaled(5003, 67));
    check_churn(scaled(21, 1), scaled(100, 45));
    check_exhaustion(heap_size, 1000, 90);
    check_exhaustion(heap_size, 64 << 10, 50);
    EXPECT_EQUAL(0, take_equal(1, heap_size / 100 * 95).refused, 0);
    EXPECT_EQUAL(0, take_equal(1, heap_size + 1).refused, 1);
    MUST(gpu_context_set_limit(run.context, GPU_LIMIT_HEAP_SIZE, usual_size));
}
