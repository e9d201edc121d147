#include "hashmap.h"

#include <assert.h>
#include <gpu.h>
#include <gpu/concurrent_map.h>
#include <gpu/map.h>
#include <string.h>

GPU_KERNEL void follow_steps(GPU_SLICE(const struct step) steps, struct answer *answers) {
    size_t first = gpu_global_id(GPU_X) * STEPS;
    if (first >= steps.length) return;
    gpu_map integers;
    gpu_string_map strings;
    gpu_map_init(&integers, gpu_heap_allocator());
    gpu_string_map_init(&strings, gpu_heap_allocator());
    for (size_t i = first; i < first + STEPS; i++) {
        const struct step *step = &steps.data[i];
        size_t length = strlen(step->word);
        if (step->amount) {
            uint64_t *by_integer = gpu_map_insert(&integers, step->key);
            uint64_t *by_string = gpu_string_map_insert(&strings, step->word, length);
            assert(by_integer && by_string);
            answers[i] = (struct answer){ *by_integer += step->amount, *by_string += step->amount};
        } else {
            answers[i].by_integer = gpu_map_remove(&integers, step->key);
            answers[i].by_string = gpu_string_map_remove(&strings, step->word, length);
        }
    }
    gpu_map_free(&integers);
    gpu_string_map_free(&strings);
}

/// The allocator's own state lies in global memory, since some devices have no more shared memory than this fills.
GPU_KERNEL void fill_shared(gpu_bump *bump, struct filling *filling) {
    gpu_bump_init(bump, gpu_dynamic_shared(), gpu_dynamic_shared_size());
    if (gpu_flat_thread_idx() != 0) return;
    gpu_map map;
    gpu_map_init(&map, gpu_bump_allocator(bump));
    uint64_t stored = 0, intact = 0;
    while (gpu_map_put(&map, stored * stored, ~stored)) stored++;
    for (uint64_t i = 0; i <= stored; i++) {
        const uint64_t *value = gpu_map_find(&map, i * i);
        intact += value && *value == ~i;
        filling->has_refused_key = value != NULL;
    }
    filling->stored = map.count;
    filling->intact = intact;
    filling->used = gpu_bump_used(bump);
}

GPU_KERNEL void count_keys(GPU_SLICE(uint64_t) words, GPU_SLICE(const uint64_t) keys, uint32_t *added) {
    if (gpu_global_id(GPU_X) >= keys.length) return;
    gpu_concurrent_map map = gpu_concurrent_map_over(words.data, words.length);
    bool is_new;
    uint64_t *count = gpu_concurrent_map_insert(&map, keys.data[gpu_global_id(GPU_X)], &is_new);
    if (count) gpu_atomic_add(count, 1);
    if (is_new) gpu_atomic_add(added, 1);
}

GPU_KERNEL void read_counts(GPU_SLICE(uint64_t) words, GPU_SLICE(uint64_t) keys_then_counts) {
    if (gpu_global_id(GPU_X) >= keys_then_counts.length) return;
    gpu_concurrent_map map = gpu_concurrent_map_over(words.data, words.length);
    uint64_t *key = &keys_then_counts.data[gpu_global_id(GPU_X)];
    const uint64_t *count = gpu_concurrent_map_find(&map, *key);
    *key = count ? *count : 0;
}
