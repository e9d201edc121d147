#include "kernels/warp.h"
#include "run.h"

struct warp {
    const struct lane_input *inputs;
    uint32_t width, present, distance;
};

static bool is_live(struct warp warp, uint32_t lane) { return lane < warp.present && !warp.inputs[lane].returns_early; }

static int64_t shuffled(struct warp warp, uint32_t lane, uint32_t source) {
    return warp.inputs[is_live(warp, source) ? source : lane].value;
}

static void check_lane(struct warp warp, uint32_t lane, size_t i, const struct lane_result *got) {
    EXPECT_EQUAL(i, got->width, warp.width);
    EXPECT_EQUAL(i, got->lane, lane);
    EXPECT_EQUAL(i, got->down, (uint32_t)shuffled(warp, lane, lane + warp.distance));
    EXPECT_EQUAL(i, got->up, (uint32_t)shuffled(warp, lane, lane - warp.distance));
    EXPECT_EQUAL(i, got->butterfly, (uint32_t)shuffled(warp, lane, lane ^ warp.distance));
    EXPECT_EQUAL(i, got->broadcast, shuffled(warp, lane, warp.distance % warp.width));

    uint64_t ballot = 0;
    uint32_t live = 0, votes = 0;
    int64_t least = INT64_MAX, sum = 0;
    for (uint32_t other = 0; other < warp.width; other++) {
        if (!is_live(warp, other)) continue;
        struct lane_input input = warp.inputs[other];
        live++;
        votes += input.vote;
        ballot |= (uint64_t)input.vote << other;
        sum += (int16_t)input.value;
        if (input.value < least) least = input.value;
    }
    EXPECT_EQUAL(i, got->ballot, ballot);
    EXPECT_EQUAL(i, got->popcount, votes);
    EXPECT_EQUAL(i, got->all, votes == live);
    EXPECT_EQUAL(i, got->any, votes > 0);
    EXPECT_EQUAL(i, got->uniform, votes == 0 || votes == live);
    EXPECT_EQUAL(i, got->least, least);
    EXPECT_FLOAT(i, got->sum, (float)sum);
}

static void check_block_size(uint32_t block_size, bool some_return) {
    uint32_t width = gpu_context_warp_size(run.context), blocks = scaled(width + 3, 4), step = scaled(1, 5);
    uint32_t count = blocks * block_size;
    struct lane_input *inputs = HOST(struct lane_input, count);
    for (uint32_t i = 0; i < count; i++) {
        const bool votes[] = {any_below(2), true, false, i % block_size % width == width - 1};
        inputs[i].vote = votes[i / block_size % COUNT_OF(votes)];
        inputs[i].value = (int64_t)(any_bits() >> 1);
        inputs[i].returns_early = some_return && any_below(3) == 0;
    }
    gpu_buffer *output = OUTPUT(struct lane_result, count);
    LAUNCH(use_warp, blocks_of(blocks, block_size), UPLOAD(inputs, count), output, step);
    const struct lane_result *results = download(output);
    for (uint32_t i = 0; i < count; i++) {
        if (inputs[i].returns_early) continue;
        uint32_t thread = i % block_size, lane = thread % width, left = block_size - (thread - lane);
        struct warp warp = {inputs + i - lane, width, left < width ? left : width, i / block_size * step};
        EXPECT_EQUAL(i, results[i].warp, thread / width);
        check_lane(warp, lane, i, &results[i]);
    }
}

void test_warp(void) {
    const uint32_t block_sizes[] = {1, 45, 128, 31, 33, 129, 159, 180};
    for (size_t i = 0; i < scaled(COUNT_OF(block_sizes), 3); i++) {
        check_block_size(block_sizes[i], false);
        check_block_size(block_sizes[i], true);
    }
}
