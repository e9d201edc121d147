// The list and the maps against plain arrays, on an allocator that refuses requests at random.
#include "support.h"

#include <gpu/concurrent_map.h>
#include <gpu/list.h>
#include <gpu/map.h>

enum { KEYS = 700, KEY_SIZE = 16 };

static const uint32_t percents_refused[] = {0, 30, 90};

typedef struct {
    _Alignas(32) uint64_t bits;
} element;
typedef GPU_LIST(element) element_list;

START_TEST(list_follows_an_array) {
    static element model[20000];
    struct ledger ledger;
    element_list list = GPU_LIST_ON(start_ledger(&ledger, percents_refused[_i]));
    uint64_t seed = 1;
    size_t length = 0, failures = 0;
    for (int step = 0; step < 20000; step++) {
        size_t choice = random_below(&seed, 100), count = choice < 10 ? random_below(&seed, 30) : 1;
        for (size_t i = 0; i < count; i++) model[length + i].bits = random_next(&seed);
        if (choice < 70) {
            bool added =
                choice < 10 ? gpu_list_append(&list, model + length, count) : gpu_list_push(&list, model[length]);
            length += added ? count : 0;
            failures += !added;
        } else if (choice < 99 && length) {
            element last = gpu_list_pop(&list), wanted = model[--length];
            REQUIRE(last.bits == wanted.bits, "step %d pops the wrong element", step);
        } else {
            gpu_list_free(&list);
            length = 0;
        }
        REQUIRE(list.length == length && length <= list.capacity, "step %d leaves %zu elements", step, list.length);
        for (size_t i = 0; i < length; i++) REQUIRE(gpu_at(list, i).bits == model[i].bits, "step %d lost %zu", step, i);
    }
    gpu_list_free(&list);
    ck_assert_uint_eq(ledger.live_blocks, 0);
    ck_assert_int_eq(failures > 0, percents_refused[_i] > 0);
}
END_TEST

START_TEST(list_uses_the_last_of_its_memory) {
    static uint32_t memory[1001];
    static GPU_LIST(uint32_t) list;
    gpu_fixed fixed;
    gpu_fixed_init(&fixed, memory, sizeof memory);
    list.allocator = gpu_fixed_allocator(&fixed);
    ck_assert_int_eq(FAILURE_OF((void)gpu_list_pop(&list)), GPU_FAILURE_BOUNDS);
    while (gpu_list_push(&list, (uint32_t)list.length)) {
    }
    ck_assert_uint_eq(list.length, COUNT_OF(memory));
    ck_assert(!gpu_list_reserve(&list, SIZE_MAX) && !gpu_list_reserve(&list, SIZE_MAX / 4 - 10));
    for (size_t i = 0; i < COUNT_OF(memory); i++) REQUIRE(list.data[i] == i, "element %zu is lost", i);
    ck_assert_int_eq(FAILURE_OF((void)gpu_at(list, list.length)), GPU_FAILURE_BOUNDS);
}
END_TEST

// One test serves both maps, with keys known by their numbers.

static struct {
    bool has_strings;
    gpu_map integers;
    gpu_string_map strings;
} maps;

static uint64_t integer_key(size_t number) { return number == 1 ? UINT64_MAX : (uint64_t)number << 40; }

/// Keys that differ only in how many zero bytes end them, with the empty one first.
static const char *string_key(size_t number, size_t *length) {
    char key[KEY_SIZE] = {0};
    *length = (number < 4 ? 0 : (size_t)sprintf(key, "%zu", number / 4)) + number % 4;
    return guarded_copy(0, key, *length);
}

static uint64_t *find(size_t number) {
    size_t length;
    const char *key = string_key(number, &length);
    return maps.has_strings ? gpu_string_map_find(&maps.strings, key, length)
                            : gpu_map_find(&maps.integers, integer_key(number));
}

static bool put(size_t number, uint64_t value) {
    size_t length;
    const char *key = string_key(number, &length);
    return maps.has_strings ? gpu_string_map_put(&maps.strings, key, length, value)
                            : gpu_map_put(&maps.integers, integer_key(number), value);
}

static bool erase(size_t number) {
    size_t length;
    const char *key = string_key(number, &length);
    return maps.has_strings ? gpu_string_map_remove(&maps.strings, key, length)
                            : gpu_map_remove(&maps.integers, integer_key(number));
}

/// Each value is its key's number, modulo KEYS.
static const uint64_t *next(size_t *cursor) {
    uint64_t integer = 0;
    const char *string = "";
    size_t length = 0, wanted_length;
    const uint64_t *value = maps.has_strings ? gpu_string_map_next(&maps.strings, cursor, &string, &length)
                                             : gpu_map_next(&maps.integers, cursor, &integer);
    if (!value) return NULL;
    const char *wanted = string_key(*value % KEYS, &wanted_length);
    REQUIRE(maps.has_strings ? length == wanted_length && memcmp(string, wanted, length) == 0 && !string[length]
                             : integer == integer_key(*value % KEYS),
            "a value has the wrong key");
    return value;
}

/// A value of zero in the model is an absent key.
static void require_contents(const uint64_t *model) {
    size_t count = 0, visited = 0, cursor = 0;
    bool seen[KEYS] = {0};
    for (size_t number = 0; number < KEYS; number++) {
        const uint64_t *value = find(number);
        REQUIRE(value ? model[number] && *value == model[number] : !model[number], "key %zu is wrong", number);
        count += value != NULL;
    }
    for (const uint64_t *value; (value = next(&cursor)); visited++) {
        REQUIRE(!seen[*value % KEYS], "an entry is visited twice");
        seen[*value % KEYS] = true;
    }
    REQUIRE(visited == count && maps.integers.count + maps.strings.count == count, "%zu of %zu", visited, count);
}

START_TEST(maps_follow_an_array) {
    struct ledger ledger;
    gpu_allocator allocator = start_ledger(&ledger, percents_refused[_i / 2]);
    maps.has_strings = _i % 2;
    gpu_map_init(&maps.integers, allocator);
    gpu_string_map_init(&maps.strings, allocator);
    uint64_t seed = 1, failures = 0;
    for (size_t range = 3; range < KEYS; range += range / 2) {
        uint64_t model[KEYS] = {0};
        for (size_t step = 0; step < 3000; step++) {
            size_t number = random_below(&seed, range);
            uint64_t value = number + KEYS * (step + 1);
            if (random_below(&seed, 3) == 0) {
                REQUIRE(erase(number) == (model[number] != 0), "key %zu is removed wrongly", number);
                model[number] = 0;
            } else if (put(number, value)) {
                model[number] = value;
            } else {
                REQUIRE(!model[number], "replacing a value needed memory");
                failures++;
            }
            if (step % 200 == 0) require_contents(model);
        }
        gpu_map_free(&maps.integers);
        gpu_string_map_free(&maps.strings);
        ck_assert_uint_eq(ledger.live_blocks, 0);
    }
    ck_assert_uint_eq(failures, ledger.refusals);
    ck_assert_int_eq(failures > 0, percents_refused[_i / 2] > 0);
}
END_TEST

START_TEST(a_reserve_holds) {
    struct ledger ledger;
    for (size_t count = 0; count < 100; count++) {
        gpu_map map;
        gpu_map_init(&map, start_ledger(&ledger, 0));
        REQUIRE(gpu_map_put(&map, count, 1) && gpu_map_reserve(&map, count), "no room for %zu", count);
        REQUIRE(!gpu_map_reserve(&map, SIZE_MAX) && !gpu_map_reserve(&map, SIZE_MAX / 128), "room for too many");
        ledger.percent_refused = 100;
        for (size_t key = 0; key < count; key++) {
            const uint64_t *value = gpu_map_insert(&map, key);
            REQUIRE(value && *value == 0, "key %zu of %zu does not start at zero", key, count);
        }
        gpu_map_free(&map);
    }
}
END_TEST

// The concurrent map

enum { THREADS = 64, SHARED_KEYS = 40 };

static gpu_concurrent_map concurrent;
static uint32_t additions[SHARED_KEYS];

static void insert_every_key(uint32_t thread) {
    for (uint32_t i = 0; i < SHARED_KEYS; i++) {
        uint32_t number = (i + thread / 4) % SHARED_KEYS;
        bool added;
        uint64_t *value = gpu_concurrent_map_insert(&concurrent, integer_key(number), &added);
        REQUIRE(value == gpu_concurrent_map_find(&concurrent, integer_key(number)), "key %u moved", number);
        if (value) __atomic_fetch_add(value, number + 1, __ATOMIC_RELAXED);
        __atomic_fetch_add(&additions[number], added, __ATOMIC_RELAXED);
    }
}

static const size_t capacities[] = {0, 1, 17, SHARED_KEYS - 1, 101};

START_TEST(concurrent_map_adds_each_key_once) {
    struct ledger ledger;
    gpu_allocator allocator = start_ledger(&ledger, 0);
    size_t capacity = capacities[_i / 2], entries = 0, added = 0;
    ck_assert(gpu_concurrent_map_init(&concurrent, allocator, capacity));
    if (_i % 2) simulate((struct simulation){insert_every_key, THREADS, 32, (uint64_t)_i, NULL});
    if (_i % 2 == 0) run_on_host_threads(insert_every_key, THREADS);
    for (size_t slot = 0; slot <= capacity + 1; slot++) {
        uint64_t key;
        const uint64_t *value = gpu_concurrent_map_slot(&concurrent, slot, &key);
        if (!value) continue;
        size_t number = *value / THREADS - 1;
        ck_assert(*value % THREADS == 0 && key == integer_key(number) && additions[number] == 1);
        entries++;
    }
    for (size_t number = 0; number < SHARED_KEYS; number++) added += additions[number];
    ck_assert_uint_eq(entries, capacity < SHARED_KEYS ? capacity + 1 : SHARED_KEYS);
    ck_assert_uint_eq(added, entries);
    ck_assert_ptr_null(gpu_concurrent_map_find(&concurrent, 12345));
    gpu_concurrent_map_free(&concurrent, allocator);
    ck_assert_uint_eq(ledger.live_blocks, 0);
}
END_TEST

START_TEST(concurrent_map_without_memory_is_full) {
    struct ledger ledger;
    uint64_t word = 0;
    ck_assert(!gpu_concurrent_map_init(&concurrent, start_ledger(&ledger, 0), SIZE_MAX / 16));
    ck_assert(!gpu_concurrent_map_init(&concurrent, start_ledger(&ledger, 100), 10));
    ck_assert_ptr_null(gpu_concurrent_map_insert(&concurrent, 0, NULL));
    concurrent = gpu_concurrent_map_over(&word, 1);
    ck_assert_ptr_null(gpu_concurrent_map_insert(&concurrent, 0, NULL));
    ck_assert_ptr_null(gpu_concurrent_map_slot(&concurrent, 0, &word));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, list_follows_an_array, 0, COUNT_OF(percents_refused));
    tcase_add_test(tests, list_uses_the_last_of_its_memory);
    tcase_add_loop_test(tests, maps_follow_an_array, 0, 2 * COUNT_OF(percents_refused));
    tcase_add_test(tests, a_reserve_holds);
    tcase_add_loop_test(tests, concurrent_map_adds_each_key_once, 0, 2 * COUNT_OF(capacities));
    tcase_add_test(tests, concurrent_map_without_memory_is_full);
}
