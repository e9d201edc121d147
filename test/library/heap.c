// The heap: alone, under seeded interleavings of warps, and on OS threads.
#include "support.h"

enum { KIB = 1 << 10, MIB = 1 << 20, HELD = 4, MOST_THREADS = 256 };

static size_t usable_size(size_t heap_size) {
    struct heap_layout layout = heap_layout_of(heap_size);
    return (size_t)layout.page_count << layout.page_shift;
}

/// No page is left behind, in a count, a bitmap or an index.
static void require_whole(size_t heap_size) {
    ck_assert_uint_eq(heap_usage().used, 0);
    void *all = device_malloc(usable_size(heap_size));
    ck_assert_msg(all && is_in_heap(all, usable_size(heap_size)), "the empty heap of %zu is not whole", heap_size);
    device_free(all);
}

/// Every granule of a held block has its owner's stamp, which any overlap would disturb.
struct held {
    uint64_t *words, stamp;
    size_t size;
};

static void require_stamp(struct held held, size_t size) {
    for (size_t i = 0; i < size / sizeof(uint64_t); i += HEAP_GRANULE / sizeof(uint64_t))
        REQUIRE(held.words[i] == held.stamp, "a block of %zu bytes was disturbed at %zu", held.size, 8 * i);
}

static struct held hold(void *block, size_t size, uint64_t stamp) {
    if (!block) return (struct held){0};
    REQUIRE(is_in_heap(block, size) && (uintptr_t)block % HEAP_GRANULE == 0, "%zu bytes are at %p", size, block);
    for (size_t i = 0; i < size / sizeof stamp; i += HEAP_GRANULE / sizeof stamp) ((uint64_t *)block)[i] = stamp;
    return (struct held){block, stamp, size};
}

static void release(struct held *held) {
    require_stamp(*held, held->size);
    device_free(held->words);
    *held = (struct held){0};
}

/// Frees, resizes or takes a block. Returns false if the heap refused.
static bool change(struct held *held, size_t size, uint64_t *seed) {
    uint64_t choice = random_below(seed, 8), stamp = random_next(seed);
    if (held->words && choice > 1) {
        release(held);
        return true;
    }
    void *block;
    if (held->words) {
        block = device_realloc(held->words, size);
        if (!block) return false;
        held->words = block;
        require_stamp(*held, size < held->size ? size : held->size);
    } else if (choice == 0) {
        size_t alignment = (size_t)1 << random_below(seed, 14);
        block = device_aligned_alloc(alignment, size);
        REQUIRE((uintptr_t)block % alignment == 0, "%p is not aligned to %zu", block, alignment);
    } else {
        block = device_malloc(size);
    }
    *held = hold(block, size, stamp);
    return block != NULL;
}

static size_t any_size(uint64_t *seed, uint32_t most_shift) {
    return random_below(seed, UINT64_C(2) << random_below(seed, most_shift));
}

START_TEST(classes_fit_closely) {
    for (uint32_t size = 1; size <= 1 << HEAP_MAX_PAGE_SHIFT; size++) {
        uint32_t size_class = heap_class_of(size), held = heap_class_size(size_class);
        REQUIRE(size_class <= HEAP_CLASSES && held >= size && held % HEAP_GRANULE == 0, "%u is in %u", size, held);
        REQUIRE(size_class == 1 || heap_class_size(size_class - 1) < size, "%u fits a class below %u", size, held);
    }
}
END_TEST

static const size_t heap_sizes[] = {16 * KIB, 100003, MIB, 8 * MIB, 8 * MIB + 4, 300 * MIB, (size_t)5 << 30};

START_TEST(serves_any_size_after_random_use) {
    static struct held blocks[1000];
    size_t heap_size = heap_sizes[_i];
    uint64_t seed = (uint64_t)_i, refusals = 0;
    start_heap(heap_size, 4 * random_below(&seed, 1000));
    for (int step = 0; step < 30000; step++)
        refusals += !change(&blocks[random_below(&seed, COUNT_OF(blocks))], any_size(&seed, 17), &seed);
    size_t held = 0;
    for (size_t i = 0; i < COUNT_OF(blocks); i++) held += blocks[i].size;
    ck_assert_uint_ge(heap_usage().used, held);
    ck_assert_uint_eq(heap_usage().failures, refusals);
    if (heap_size > 100 * MIB) ck_assert_uint_eq(refusals, 0);
    for (size_t i = 0; i < COUNT_OF(blocks); i++) release(&blocks[i]);
    require_whole(heap_size);
    if (heap_size >= MIB) ck_assert_uint_ge(usable_size(heap_size), heap_size / 100 * 97);
}
END_TEST

/// Takes blocks until none is left, and chains them through their first words.
static size_t exhaust(size_t size, void **chain) {
    size_t count = 0;
    for (void **block; (block = device_malloc(size)); count++) {
        *block = *chain;
        *chain = block;
    }
    return count;
}

static void free_chain(void *chain) {
    for (void *next; chain; chain = next) {
        next = *(void **)chain;
        device_free(chain);
    }
}

START_TEST(each_size_in_turn_fills_the_heap) {
    const size_t sizes[] = {16, 1024, 48, 8 * KIB, 320, 64, 3 * KIB}, page = 1 << heap_layout_of(MIB).page_shift;
    start_heap(MIB, 0);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        void *chain = NULL;
        size_t size = sizes[i], count = exhaust(size, &chain);
        ck_assert_uint_eq(count, size < page ? usable_size(MIB) / page * (page / size) : usable_size(MIB) / size);
        ck_assert_uint_eq(heap_usage().used, count * size);
        ck_assert_uint_eq(heap_usage().failures, i + 1);
        // The one hole in a full heap is found.
        void **hole = chain;
        for (size_t skipped = 0; hole && skipped < count / 2; skipped++) hole = *hole;
        ck_assert_ptr_nonnull(hole);
        void *next = *hole;
        device_free(hole);
        hole = device_malloc(size);
        ck_assert_ptr_nonnull(hole);
        *hole = next;
        free_chain(chain);
    }
    require_whole(MIB);
}
END_TEST

START_TEST(refuses_what_cannot_be) {
    start_heap(MIB, 0);
    struct held held = hold(device_malloc(100), 100, 7);
    ck_assert_ptr_null(device_malloc(SIZE_MAX));
    ck_assert_ptr_null(device_malloc(MIB));
    ck_assert_ptr_null(device_calloc(SIZE_MAX / 2 + 2, 2));
    ck_assert_ptr_null(device_aligned_alloc(48, 48));
    ck_assert_ptr_null(device_aligned_alloc(0, 1));
    ck_assert_ptr_null(device_aligned_alloc((size_t)1 << 63, 1));
    ck_assert_ptr_null(device_realloc(held.words, SIZE_MAX));
    ck_assert_uint_eq(heap_usage().failures, 7);
    release(&held);
    require_whole(MIB);
    for (size_t size = 0; size < 2 * KIB; size += size < 16 ? 1 : 100) {
        start_heap(size, 0);
        ck_assert_ptr_null(device_malloc(1));
        ck_assert_uint_eq(heap_usage().failures, size >= HEAP_COUNTER_SIZE);
    }
}
END_TEST

START_TEST(follows_c) {
    static const char zeros[3000];
    start_heap(MIB, 0);
    void *empty = device_malloc(0), *other = device_malloc(0);
    ck_assert(empty && other && empty != other);
    device_free(NULL);
    for (size_t size = 1; size <= sizeof zeros; size += 333) ck_assert_mem_eq(device_calloc(size, 1), zeros, size);
    // A full heap can still shrink a block.
    struct held held = hold(device_realloc(NULL, 5000), 5000, 7);
    void *chain = NULL;
    exhaust(112, &chain);
    held.words = device_realloc(held.words, 100);
    ck_assert_ptr_nonnull(held.words);
    require_stamp(held, 100);
}
END_TEST

START_TEST(bad_frees_are_reported_or_harmless) {
    is_checked = _i;
    gpu_failure_kind wanted = is_checked ? GPU_FAILURE_INVALID_FREE : GPU_FAILURE_NONE;
    start_heap(MIB, 0);
    static const size_t sizes[] = {48, KIB, 10 * KIB};
    static size_t i;
    for (i = 0; i < COUNT_OF(sizes); i++) {
        struct held kept = hold(device_malloc(sizes[i]), sizes[i], 7);
        char *freed = device_malloc(sizes[i]), *inside = (char *)kept.words;
        ck_assert_int_eq(FAILURE_OF(device_free(freed)), GPU_FAILURE_NONE);
        uint64_t used = heap_usage().used;
        ck_assert_int_eq(FAILURE_OF(device_free(freed)), wanted);
        ck_assert_int_eq(FAILURE_OF(ck_assert_ptr_null(device_realloc(freed, 1))), wanted);
        ck_assert_int_eq(FAILURE_OF(device_free(inside + 1)), wanted);
        ck_assert_int_eq(FAILURE_OF(device_free(inside + sizes[i] / 2)), wanted);
        ck_assert_int_eq(FAILURE_OF(device_free(&used)), wanted);
        ck_assert_uint_eq(heap_usage().used, used);
        release(&kept);
    }
    require_whole(MIB);
}
END_TEST

// Many threads

static struct held shared_blocks[MOST_THREADS][HELD];
static struct {
    uint64_t seed, refusals;
    uint32_t steps, threads;
    size_t size; ///< Of every request, or 0 for any.
} crowd;

static void churn(uint32_t thread) {
    uint64_t seed = crowd.seed + thread;
    for (uint32_t step = 0; step < crowd.steps; step++) {
        size_t size = crowd.size ? crowd.size : any_size(&seed, 13);
        if (!change(&shared_blocks[thread][random_below(&seed, HELD)], size, &seed))
            __atomic_fetch_add(&crowd.refusals, 1, __ATOMIC_RELAXED);
    }
}

static void release_own(uint32_t thread) {
    for (int i = 0; i < HELD; i++) release(&shared_blocks[thread][i]);
}

static void release_another(uint32_t thread) { release_own(crowd.threads - 1 - thread); }

/// This would never return if it had to wait for a thread that is standing still.
static void allocate_alone(void) {
    size_t size = crowd.size ? crowd.size : any_size(&crowd.seed, 13);
    struct held held = hold(device_malloc(size), size, 7);
    crowd.refusals += !held.words;
    release(&held);
}

START_TEST(survives_interleaved_warps) {
    const size_t sizes[] = {0, 64, 0, 16, 320, 3 * KIB, KIB};
    uint64_t seed = (uint64_t)_i;
    size_t heap_size = _i % 2 ? 32 * KIB : 8 * MIB;
    start_heap(heap_size, 0);
    is_checked = _i % 5 == 4;
    crowd.seed = random_next(&seed);
    crowd.size = sizes[(size_t)_i % COUNT_OF(sizes)];
    crowd.threads = 150;
    crowd.steps = 8;
    struct simulation simulation = {churn, crowd.threads, 8u << random_below(&seed, 4), seed, allocate_alone};
    simulate(simulation);
    simulation.body = _i % 3 ? release_own : release_another;
    simulate(simulation);
    ck_assert_uint_eq(heap_usage().failures, crowd.refusals);
    if (heap_size > MIB) ck_assert_uint_eq(crowd.refusals, 0);
    require_whole(heap_size);
}
END_TEST

static void take_all_held(uint32_t thread) {
    for (uint32_t i = 0; i < HELD; i++)
        shared_blocks[thread][i] = hold(device_malloc(crowd.size), crowd.size, thread * HELD + i);
}

static void release_some(uint32_t thread) { release(&shared_blocks[thread][thread % HELD]); }

/// Pages are emptied and opened again while others are still choosing one. A few blocks stay, and keep their pages
/// open.
static void take_briefly(uint32_t thread) {
    for (uint32_t round = 0; round < crowd.steps; round++) {
        struct held held = hold(device_malloc(crowd.size), crowd.size, thread);
        if (round % (crowd.steps / HELD) == thread % 2)
            shared_blocks[thread][round / (crowd.steps / HELD)] = held;
        else
            release(&held);
    }
}

/// Whatever order a crowd took and freed in, no room is hidden from the next thread.
START_TEST(a_crowd_hides_no_room) {
    const size_t heap_size = 256 * KIB, page = 1 << heap_layout_of(heap_size).page_shift;
    start_heap(heap_size, 0);
    bool is_brief = _i >= 16;
    crowd.size = is_brief ? 512 : (size_t[]){16, 80, 256, 512}[_i % 4];
    crowd.steps = 10 * HELD;
    struct simulation simulation = {take_all_held, MOST_THREADS, 8u << _i / 4 % 4, (uint64_t)_i, NULL};
    if (is_brief) simulation = (struct simulation){take_briefly, 12, 1, (uint64_t)_i, NULL};
    simulate(simulation);
    simulation.body = release_some;
    if (!is_brief) simulate(simulation);
    size_t live = 0;
    for (size_t i = 0; i < MOST_THREADS * HELD; i++) live += shared_blocks[i / HELD][i % HELD].words != NULL;
    void *chain = NULL;
    ck_assert_uint_eq(live + exhaust(crowd.size, &chain), usable_size(heap_size) / page * (page / crowd.size));
    free_chain(chain);
    simulation.body = release_own;
    simulate(simulation);
    require_whole(heap_size);
}
END_TEST

START_TEST(survives_host_threads) {
    size_t heap_size = _i ? 32 * KIB : 8 * MIB;
    start_heap(heap_size, 0);
    crowd.threads = 16;
    crowd.steps = 20000;
    run_on_host_threads(churn, crowd.threads);
    run_on_host_threads(release_another, crowd.threads);
    ck_assert_uint_eq(heap_usage().failures, crowd.refusals);
    ck_assert_int_eq(crowd.refusals > 0, heap_size < MIB);
    require_whole(heap_size);
}
END_TEST

void add_tests(TCase *tests) {
    const char *asked = getenv("CGPU_HEAP_SEEDS");
    int seeds = asked ? (int)strtol(asked, NULL, 10) : 28;
    tcase_add_test(tests, classes_fit_closely);
    tcase_add_loop_test(tests, serves_any_size_after_random_use, 0, COUNT_OF(heap_sizes));
    tcase_add_test(tests, each_size_in_turn_fills_the_heap);
    tcase_add_test(tests, refuses_what_cannot_be);
    tcase_add_test(tests, follows_c);
    tcase_add_loop_test(tests, bad_frees_are_reported_or_harmless, 0, 2);
    tcase_add_loop_test(tests, survives_interleaved_warps, 0, seeds);
    tcase_add_loop_test(tests, a_crowd_hides_no_room, 0, 16 + 4 * seeds);
    tcase_add_loop_test(tests, survives_host_threads, 0, 2);
}
