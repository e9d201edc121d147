// Lanes, shuffles, votes and reductions, against a model of a warp of the device's width.
#include "test/device/kernels/warps.h"

#include "test/device/rig.h"
#include "test/support/random.h"
#include "warps.gpu.h"

#include <math.h>

enum { MAX_THREADS = 256 };
static const uint32_t block_sizes[] = {1, 31, 33, 45, 129, 159, 180, MAX_THREADS};

/// A block, and which of its threads return before the warp calls.
struct block {
    uint32_t size, leaves[MAX_THREADS];
};

static bool is_live(const struct block *block, uint32_t thread) {
    return thread < block->size && !block->leaves[thread];
}

static uint32_t first_of_warp(uint32_t thread) { return thread - thread % rig.width; }

/// Each size, first with every thread and then with a third of them gone.
static void for_each_block(void (*check)(const struct block *block, gpu_buffer *leaves, uint64_t *seed)) {
    uint64_t seed = 3;
    for (size_t n = 0; n < 2 * COUNT_OF(block_sizes); n++) {
        struct block block = {.size = block_sizes[n / 2]};
        for (uint32_t i = 0; n % 2 && i < block.size; i++) block.leaves[i] = random_below(&seed, 3) == 0;
        check(&block, upload(block.leaves, sizeof block.leaves), &seed);
    }
}

START_TEST(warps_hold_consecutive_threads) {
    rig_start(_i, warps_image());
    static const gpu_dim3 blocks[] = {{256, 1, 1}, {45, 1, 1}, {5, 7, 3}, {1, 1, 1}};
    for (size_t n = 0; n < COUNT_OF(blocks); n++) {
        uint32_t size = blocks[n].x * blocks[n].y * blocks[n].z, width = rig.width;
        gpu_buffer *buffer = zeroed(size * sizeof(struct lane));
        RUN("describe_lanes", ((gpu_launch_config){.grid = {1, 1, 1}, .block = blocks[n]}), buffer);
        const struct lane *lanes = download(buffer);
        for (uint32_t i = 0; i < size; i++) {
            uint32_t rest = size - first_of_warp(i);
            EXPECT_EQUAL(lanes[i].width, width, "%u of %u", i, size);
            EXPECT_EQUAL(lanes[i].lane, i % width, "%u of %u", i, size);
            EXPECT_EQUAL(lanes[i].warp, i / width, "%u of %u", i, size);
            EXPECT_EQUAL(lanes[i].warp_count, (size + width - 1) / width, "%u of %u", i, size);
            EXPECT_EQUAL(lanes[i].voters, rest < width ? rest : width, "%u of %u", i, size);
        }
    }
}

START_TEST(a_warp_strided_copy_covers_everything) {
    rig_start(_i, warps_image());
    enum { ROWS = 3, ROW_SIZE = 203 };
    uint32_t from[ROWS * ROW_SIZE];
    for (uint32_t i = 0; i < COUNT_OF(from); i++) from[i] = i + 1;
    gpu_buffer *to = zeroed(sizeof from);
    RUN("copy_by_warps", shape(1, ROWS * rig.width), to, upload(from, sizeof from), ROW_SIZE);
    ck_assert_mem_eq(download(to), from, sizeof from);
}

static uint32_t shuffle_source(const struct block *block, uint32_t thread, int pattern, uint32_t distance) {
    int64_t lane = thread % rig.width;
    const int64_t lanes[] = {
        [DOWN] = lane + distance, [UP] = lane - distance, [XOR] = lane ^ distance, [BROADCAST] = distance % rig.width};
    if (lanes[pattern] < 0 || lanes[pattern] >= rig.width) return thread;
    uint32_t source = first_of_warp(thread) + (uint32_t)lanes[pattern];
    return is_live(block, source) ? source : thread;
}

static void check_shuffles(const struct block *block, gpu_buffer *leaves, uint64_t *seed) {
    (void)seed;
    uint32_t distances = 2 * rig.width + 2;
    gpu_buffer *buffer = zeroed(distances * block->size * sizeof(uint32_t[PATTERN_COUNT]));
    RUN("shuffle_words", shape(distances, block->size), buffer, leaves);
    const uint32_t *moved = download(buffer);
    for (uint32_t distance = 0; distance < distances; distance++)
        for (uint32_t i = 0; i < block->size; i++, moved += PATTERN_COUNT)
            for (int pattern = 0; pattern < PATTERN_COUNT && is_live(block, i); pattern++)
                EXPECT_EQUAL(moved[pattern], shuffle_source(block, i, pattern, distance),
                             "thread %u of %u, pattern %d, distance %u", i, block->size, pattern, distance);
}

START_TEST(every_shuffle_at_every_distance) {
    rig_start(_i, warps_image());
    for_each_block(check_shuffles);
}

START_TEST(shuffles_move_values_of_any_size) {
    rig_start(_i, warps_image());
    struct block block = {.size = 150};
    struct cargo cargo[150];
    uint32_t sources[150];
    uint64_t seed = 4;
    for (uint8_t *byte = (uint8_t *)cargo; byte < (uint8_t *)(cargo + block.size); byte++)
        *byte = (uint8_t)random_next(&seed);
    for (uint32_t i = 0; i < block.size; i++) {
        cargo[i].real = random_between(&seed, -1, 1);
        sources[i] = (uint32_t)random_next(&seed);
    }
    gpu_buffer *buffer = upload(cargo, sizeof cargo);
    RUN("shuffle_cargo", shape(1, block.size), buffer, upload(sources, sizeof sources));
    const struct cargo *moved = download(buffer);
    for (uint32_t i = 0; i < block.size; i++)
        ck_assert_mem_eq(&moved[i], &cargo[shuffle_source(&block, i, BROADCAST, sources[i])], sizeof *cargo);
}

static void check_votes_of(const struct block *block, gpu_buffer *leaves, const uint64_t values[MAX_THREADS]) {
    gpu_buffer *buffer = zeroed(block->size * sizeof(struct votes));
    RUN("vote", shape(1, block->size), buffer, upload(values, MAX_THREADS * sizeof *values), leaves);
    const struct votes *got = download(buffer);
    for (uint32_t i = 0; i < block->size; i++) {
        if (!is_live(block, i)) continue;
        struct votes wanted = {.all = true, .uniform = true};
        for (uint32_t lane = 0, other = first_of_warp(i); lane < rig.width; lane++, other++) {
            if (!is_live(block, other)) continue;
            wanted.ballot |= (uint64_t)(values[other] != 0) << lane;
            wanted.all &= values[other] != 0;
            wanted.count += values[other] != 0;
            wanted.uniform &= values[other] == values[i];
        }
        EXPECT_EQUAL(got[i].ballot, wanted.ballot, "%u of %u", i, block->size);
        EXPECT_EQUAL(got[i].all, wanted.all, "%u of %u", i, block->size);
        EXPECT_EQUAL(got[i].any, wanted.count > 0, "%u of %u", i, block->size);
        EXPECT_EQUAL(got[i].count, wanted.count, "%u of %u", i, block->size);
        EXPECT_EQUAL(got[i].uniform, wanted.uniform, "%u of %u", i, block->size);
    }
}

static void check_votes(const struct block *block, gpu_buffer *leaves, uint64_t *seed) {
    enum { NONE, ALL, MIXED, LAST_LANE, ALL_BUT_UNLIKE, KIND_COUNT };
    uint64_t values[KIND_COUNT][MAX_THREADS] = {{0}};
    for (uint32_t i = 0; i < block->size; i++) {
        values[ALL][i] = 7;
        values[MIXED][i] = random_below(seed, 2);
        values[LAST_LANE][i] = (uint64_t)(i % rig.width == rig.width - 1) << 40;
        values[ALL_BUT_UNLIKE][i] = 1 | values[LAST_LANE][i];
    }
    for (int kind = NONE; kind < KIND_COUNT; kind++) check_votes_of(block, leaves, values[kind]);
}

START_TEST(votes_count_live_lanes_only) {
    rig_start(_i, warps_image());
    for_each_block(check_votes);
}

/// Reals are whole, so that their sums are exact in any order. Each number is negative in about half of the blocks.
static struct numbers random_numbers(uint64_t *seed, int sign) {
    uint64_t bits = random_next(seed);
    int32_t small = sign * (int32_t)(1 + (bits >> 48));
    return (struct numbers){sign * (int64_t)(bits >> 8), bits, small * 1024.0, small, (uint32_t)bits, (float)small};
}

#define CHECK_REDUCTIONS(T, field)                                                                 \
    do {                                                                                           \
        T sum = 0, min = values[i].field, max = min;                                               \
        for (uint32_t other = first_of_warp(i); other < first_of_warp(i) + rig.width; other++) {   \
            if (!is_live(block, other)) continue;                                                  \
            sum += values[other].field;                                                            \
            if (values[other].field < min) min = values[other].field;                              \
            if (values[other].field > max) max = values[other].field;                              \
        }                                                                                          \
        if (got[i].sum.field != sum || got[i].min.field != min || got[i].max.field != max)         \
            ck_abort_msg("a reduction of " #field " is wrong in thread %u of %u", i, block->size); \
    } while (0)

static void check_reductions(const struct block *block, gpu_buffer *leaves, uint64_t *seed) {
    struct numbers values[MAX_THREADS];
    for (int sign = -1; sign <= 1; sign += 2) {
        for (uint32_t i = 0; i < MAX_THREADS; i++) values[i] = random_numbers(seed, i < 128 || i % 2 ? sign : -sign);
        gpu_buffer *buffer = zeroed(block->size * sizeof(struct reductions));
        RUN("reduce", shape(1, block->size), buffer, upload(values, sizeof values), leaves);
        const struct reductions *got = download(buffer);
        for (uint32_t i = 0; i < block->size; i++) {
            if (!is_live(block, i)) continue;
            CHECK_REDUCTIONS(int32_t, i32);
            CHECK_REDUCTIONS(uint32_t, u32);
            CHECK_REDUCTIONS(int64_t, i64);
            CHECK_REDUCTIONS(uint64_t, u64);
            CHECK_REDUCTIONS(float, f32);
            CHECK_REDUCTIONS(double, f64);
        }
    }
}

START_TEST(reductions_count_live_lanes_only) {
    rig_start(_i, warps_image());
    for_each_block(check_reductions);
}

START_TEST(min_and_max_ignore_a_nan) {
    rig_start(_i, warps_image());
    const struct numbers values[] = {
        {.f32 = NAN, .f64 = 2}, {.f32 = -3, .f64 = NAN}, {.f32 = 5, .f64 = -4}, {.f32 = NAN, .f64 = NAN}};
    gpu_buffer *buffer = zeroed(COUNT_OF(values) * sizeof(struct reductions));
    RUN("reduce", shape(1, COUNT_OF(values)), buffer, upload(values, sizeof values), zeroed(sizeof(uint32_t[4])));
    const struct reductions *got = download(buffer);
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        ck_assert(got[i].min.f32 == -3 && got[i].max.f32 == 5 && isnan(got[i].sum.f32));
        ck_assert(got[i].min.f64 == -4 && got[i].max.f64 == 2 && isnan(got[i].sum.f64));
    }
}

START_TEST(a_warp_barrier_orders_its_own_lanes) {
    rig_start(_i, warps_image());
    gpu_buffer *buffer = zeroed(sizeof(uint32_t[MAX_THREADS]));
    RUN("rotate_in_warps", shape(1, MAX_THREADS), buffer);
    const uint32_t *values = download(buffer);
    for (uint32_t i = 0; i < MAX_THREADS; i++)
        EXPECT_EQUAL(values[i], first_of_warp(i) + (i + i / rig.width + 1) % rig.width, "%u", i);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, rig_stop);
    add_warp_test(tests, warps_hold_consecutive_threads);
    add_warp_test(tests, a_warp_strided_copy_covers_everything);
    add_warp_test(tests, every_shuffle_at_every_distance);
    add_warp_test(tests, shuffles_move_values_of_any_size);
    add_warp_test(tests, votes_count_live_lanes_only);
    add_warp_test(tests, reductions_count_live_lanes_only);
    add_warp_test(tests, min_and_max_ignore_a_nan);
    add_warp_test(tests, a_warp_barrier_orders_its_own_lanes);
}
