// gpu_allocator over each kind of memory.
#include "support.h"

enum { ARENA_SIZE = 4001, THREADS = 100 };

static _Alignas(64) char arena[ARENA_SIZE + 1];
static char *const memory = arena + 1;
static gpu_bump bump;
static gpu_fixed fixed;

static gpu_allocator start_linear(bool is_bump) {
    gpu_bump_init(&bump, memory, ARENA_SIZE);
    gpu_fixed_init(&fixed, memory, ARENA_SIZE);
    return is_bump ? gpu_bump_allocator(&bump) : gpu_fixed_allocator(&fixed);
}

static size_t used_by(bool is_bump) { return is_bump ? gpu_bump_used(&bump) : gpu_fixed_used(&fixed); }

static char *model_alloc(char **mark, size_t size, size_t alignment) {
    char *start = *mark;
    while ((uintptr_t)start % alignment) start++;
    if (start - memory + size > ARENA_SIZE) return NULL;
    *mark = start + size;
    return start;
}

START_TEST(linear_allocators_follow_a_model) {
    uint64_t seed = 1;
    is_checked = true;
    for (int round = 0; round < 300; round++) {
        gpu_allocator allocator = start_linear(_i);
        char *mark = memory, *blocks[4] = {0};
        size_t sizes[4] = {0}, alignments[4] = {1, 2, 8, 64};
        for (int step = 0; step < 200; step++) {
            size_t i = random_below(&seed, 4), size = 1 + random_below(&seed, 200);
            bool is_latest = blocks[i] && blocks[i] + sizes[i] == mark;
            char *wanted = NULL;
            if (random_below(&seed, 3) == 0) {
                gpu_allocator_free(allocator, blocks[i], sizes[i]);
                if (is_latest) mark = blocks[i];
                blocks[i] = NULL;
                sizes[i] = 0;
            } else {
                if (is_latest && blocks[i] - memory + size <= ARENA_SIZE) mark = blocks[i];
                wanted = !is_latest && size <= sizes[i] ? blocks[i] : model_alloc(&mark, size, alignments[i]);
                char *got = gpu_allocator_resize(allocator, blocks[i], sizes[i], size, alignments[i]);
                REQUIRE(got == wanted, "round %d, step %d: %p, not %p", round, step, got, wanted);
            }
            if (wanted) {
                for (size_t k = 0; k < size && k < sizes[i]; k++) REQUIRE(wanted[k] == (char)(i + 1), "a byte is lost");
                blocks[i] = memset(wanted, (int)i + 1, sizes[i] = size);
            }
            REQUIRE(memory + used_by(_i) == mark, "round %d, step %d: %zu used", round, step, used_by(_i));
        }
    }
}
END_TEST

START_TEST(linear_allocators_know_their_limits) {
    gpu_allocator allocator = start_linear(_i);
    ck_assert_ptr_null(gpu_allocator_alloc(allocator, SIZE_MAX, 2));
    ck_assert_ptr_null(gpu_allocator_alloc(allocator, 1, (size_t)1 << 63));
    ck_assert_ptr_null(gpu_allocator_alloc(allocator, 1, 3));
    ck_assert_ptr_null(gpu_allocator_alloc(allocator, 1, 0));
    ck_assert_ptr_null(gpu_allocator_alloc(allocator, ARENA_SIZE, 2));
    ck_assert_ptr_eq(gpu_allocator_alloc(allocator, ARENA_SIZE, 1), memory);
    ck_assert_ptr_null(gpu_allocator_alloc(allocator, 0, 1));
    ck_assert_ptr_null(gpu_allocator_resize(allocator, memory, ARENA_SIZE, SIZE_MAX, 1));
    gpu_allocator_free(allocator, memory, ARENA_SIZE);
    ck_assert_uint_eq(used_by(_i), 0);
    is_checked = true;
    ck_assert_int_eq(FAILURE_OF(gpu_allocator_free(allocator, memory, ARENA_SIZE)), GPU_FAILURE_INVALID_FREE);
    ck_assert_int_eq(FAILURE_OF(gpu_allocator_free(allocator, &bump, 1)), GPU_FAILURE_INVALID_FREE);
    ck_assert_int_eq(FAILURE_OF(gpu_allocator_alloc((gpu_allocator){0}, 1, 1)), GPU_FAILURE_PANIC);
}
END_TEST

static size_t kept_sizes[THREADS];
static char *kept[THREADS];

static void share_bump(uint32_t thread) {
    gpu_allocator allocator = gpu_bump_allocator(&bump);
    gpu_allocator_free(allocator, gpu_allocator_alloc(allocator, 5, 1), 5);
    kept_sizes[thread] = 1 + thread % 90;
    kept[thread] = gpu_allocator_alloc(allocator, kept_sizes[thread], 1 << thread % 4);
    if (kept[thread]) memset(kept[thread], (int)thread, kept_sizes[thread]);
}

START_TEST(threads_share_a_bump_allocator) {
    start_linear(true);
    is_checked = true;
    simulate((struct simulation){share_bump, THREADS, 32, (uint64_t)_i, NULL});
    size_t refused = 0;
    for (size_t i = 0; i < THREADS; i++) {
        refused += !kept[i];
        if (!kept[i]) continue;
        ck_assert(kept[i] >= memory && kept[i] + kept_sizes[i] <= memory + gpu_bump_used(&bump));
        for (size_t k = 0; k < kept_sizes[i]; k++) REQUIRE(kept[i][k] == (char)i, "block %zu overlaps another", i);
    }
    ck_assert(refused > 0 && refused < THREADS / 2 && gpu_bump_used(&bump) <= ARENA_SIZE);
}
END_TEST

START_TEST(resizing_keeps_contents_and_alignment) {
    struct ledger ledger;
    start_heap(1 << 20, 0);
    gpu_allocator allocator = _i ? gpu_heap_allocator() : start_ledger(&ledger, 0);
    for (size_t alignment = 1; alignment <= 64; alignment *= 4) {
        char *block = gpu_allocator_alloc(allocator, 3, alignment);
        memcpy(block, "ab", 3);
        size_t size = 3;
        for (; size < 50000; size = 3 * size + 1) {
            block = gpu_allocator_resize(allocator, block, size, 3 * size + 1, alignment);
            ck_assert(block && (uintptr_t)block % alignment == 0);
        }
        ck_assert_ptr_null(gpu_allocator_resize(allocator, block, size, SIZE_MAX / 2, alignment));
        ck_assert_str_eq(block, "ab");
        gpu_allocator_free(allocator, block, size);
    }
    ck_assert_uint_eq(_i ? heap_usage().used : ledger.live_blocks, 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, linear_allocators_follow_a_model, 0, 2);
    tcase_add_loop_test(tests, linear_allocators_know_their_limits, 0, 2);
    tcase_add_loop_test(tests, threads_share_a_bump_allocator, 0, 8);
    tcase_add_loop_test(tests, resizing_keeps_contents_and_alignment, 0, 2);
}
