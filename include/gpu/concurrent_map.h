// A hash map from 64-bit keys to 64-bit values that every thread of the device can use at once.
//
//     uint64_t *count = gpu_concurrent_map_insert(&map, key, NULL);
//     if (count) gpu_atomic_add(count, 1);
//
// Its capacity is fixed, keys are never removed and values never move. A value starts at zero; use atomics on one
// that other threads may be using. No call waits for another thread. The map needs 64-bit atomics.
#pragma once

#include <gpu/allocator.h>

/// A handle: its copies all refer to the same entries. `capacity` is how many keys fit, beside key 0, which has a place
/// of its own. Calls slow down as the map fills, so ask for about twice the keys that you expect.
typedef struct gpu_concurrent_map {
    uint64_t *words; ///< Private.
    size_t capacity;
} gpu_concurrent_map;

/// How many uint64_t words a map of `capacity` keys takes.
#define GPU_CONCURRENT_MAP_WORDS(capacity) (2 * ((size_t)(capacity) + 1))

/// The map that lives in `count` words, at least 2, such as a buffer, a global or a shared array. Words that are all
/// zero are an empty map. This touches no memory, so every thread can call it.
gpu_concurrent_map gpu_concurrent_map_over(uint64_t *words, size_t count);

/// One thread makes an empty map, for others to use after a barrier or in a later launch. False when there is no
/// memory.
bool gpu_concurrent_map_init(gpu_concurrent_map *map, gpu_allocator allocator, size_t capacity);
/// One thread returns that memory, once no other uses the map.
void gpu_concurrent_map_free(gpu_concurrent_map *map, gpu_allocator allocator);

/// The value of `key`, or NULL when it is absent.
uint64_t *gpu_concurrent_map_find(const gpu_concurrent_map *map, uint64_t key);
/// The value of `key`, which is added if it is absent. NULL when the map is full.
/// Unless `added` is NULL, it says whether this call added the key, as exactly one call does.
uint64_t *gpu_concurrent_map_insert(const gpu_concurrent_map *map, uint64_t key, bool *added);

/// The value and the `key` in slot `index`, from 0 to `capacity` inclusive, or NULL when that slot is empty.
/// Threads can share out the slots to visit every entry.
uint64_t *gpu_concurrent_map_slot(const gpu_concurrent_map *map, size_t index, uint64_t *key);
