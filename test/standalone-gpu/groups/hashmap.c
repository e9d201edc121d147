#include "kernels/hashmap.h"
#include "run.h"

#include <gpu/concurrent_map.h>

/// Distinct keys, with zero and all ones among them.
static uint64_t key_of(uint32_t number) { return number == 1 ? UINT64_MAX : number * UINT64_C(0x100000000); }

static void check_steps(uint32_t threads) {
    struct step *steps = HOST(struct step, threads * STEPS);
    uint64_t *wanted = HOST(uint64_t, threads *STEPS), *values = HOST(uint64_t, threads *KEYS);
    for (size_t i = 0; i < threads * STEPS; i++) {
        uint32_t number = any_below(KEYS);
        uint64_t *value = &values[i / STEPS * KEYS + number];
        steps[i].key = key_of(number);
        steps[i].amount = any_below(4) ? 1 + any_below(1000) : 0;
        if (number) snprintf(steps[i].word, WORD_SIZE, "%.*s%u", (int)number % 7, "prefix", number);
        wanted[i] = steps[i].amount ? *value + steps[i].amount : *value != 0;
        *value = steps[i].amount ? wanted[i] : 0;
    }
    gpu_buffer *output = OUTPUT(struct answer, threads * STEPS);
    LAUNCH(follow_steps, gpu_launch_linear(threads, 64), UPLOAD(steps, threads * STEPS), output);
    const struct answer *answers = download(output);
    for (size_t i = 0; i < threads * STEPS; i++) {
        EXPECT_EQUAL(i, answers[i].by_integer, wanted[i]);
        EXPECT_EQUAL(i, answers[i].by_string, wanted[i]);
    }
}

static void check_filling(uint32_t size) {
    // An entry is 16 bytes or more. Spare slots and the tables that a bump allocator cannot take back cost up to 8
    // times that.
    enum { ENTRY_SIZE = 16, MOST_OVERHEAD = 8 };
    uint32_t most = gpu_function_get_properties(find_kernel("fill_shared"))->max_dynamic_shared_size;
    gpu_launch_config config = blocks_of(1, 33);
    config.dynamic_shared_size = size < most ? size : most;
    gpu_buffer *output = OUTPUT(struct filling, 1);
    LAUNCH(fill_shared, config, OUTPUT(gpu_bump, 1), output);
    struct filling got = *(struct filling *)download(output);
    EXPECT(got.stored * ENTRY_SIZE * MOST_OVERHEAD >= size && got.stored * ENTRY_SIZE <= got.used && got.used <= size,
           "%" PRIu64 " entries took %" PRIu64 " of %u bytes", got.stored, got.used, size);
    EXPECT_EQUAL(0, got.intact, got.stored);
    EXPECT_EQUAL(0, got.has_refused_key, false);
}

/// Every key occurs, so a map with less room than `key_count` fills up. It must count each key fully or not at all.
static void check_concurrent(uint32_t threads, uint32_t key_count, uint32_t capacity) {
    uint64_t *keys = HOST(uint64_t, threads), *wanted = HOST(uint64_t, key_count + 1);
    uint64_t *queries = HOST(uint64_t, key_count + 1);
    for (uint32_t i = 0; i < threads; i++) {
        uint32_t number = i < threads - key_count ? any_below(1 + any_below(key_count)) : threads - 1 - i;
        keys[i] = key_of(number);
        wanted[number]++;
    }
    for (uint32_t number = 0; number <= key_count; number++) queries[number] = key_of(number);
    gpu_buffer *words = ZEROS(uint64_t, GPU_CONCURRENT_MAP_WORDS(capacity)), *added = ZEROS(uint32_t, 1);
    gpu_buffer *answers = UPLOAD(queries, key_count + 1);
    LAUNCH(count_keys, gpu_launch_linear(threads, 128), words, UPLOAD(keys, threads), added);
    LAUNCH(read_counts, gpu_launch_linear(key_count + 1, 128), words, answers);
    const uint64_t *counts = download(answers);
    uint32_t found = 0, fitting = key_count <= capacity ? key_count : capacity + 1;
    for (uint32_t number = 0; number <= key_count; number++) {
        found += counts[number] != 0;
        if (counts[number]) EXPECT_EQUAL(number, counts[number], wanted[number]);
    }
    EXPECT_EQUAL(capacity, found, fitting);
    EXPECT_EQUAL(capacity, *(uint32_t *)download(added), fitting);
}

void test_hashmap(void) {
    check_steps(scaled(201, 3));
    check_filling(scaled(32 << 10, 2 << 10));
    check_concurrent(scaled(50021, 301), scaled(3001, 41), scaled(6007, 83));
    check_concurrent(scaled(2003, 131), 41, 40);
    check_concurrent(scaled(2003, 131), 41, 23);
}
