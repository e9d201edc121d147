// Linear probing over pairs of words, a key and its value. One compare-and-swap adds a key, and the value beside it is
// already zero, so no thread ever meets an entry that is half made.
//
// A key word of zero marks an empty slot. Key 0 therefore lives in one more slot at the end, whose key word is a flag.
#include "device/containers/hash.h"

#include <gpu/atomic.h>
#include <gpu/concurrent_map.h>
#include <string.h>

static size_t size_of(size_t capacity) { return GPU_CONCURRENT_MAP_WORDS(capacity) * sizeof(uint64_t); }

gpu_concurrent_map gpu_concurrent_map_over(uint64_t *words, size_t count) {
    return count < 2 ? (gpu_concurrent_map){NULL, 0} : (gpu_concurrent_map){words, count / 2 - 1};
}

bool gpu_concurrent_map_init(gpu_concurrent_map *map, gpu_allocator allocator, size_t capacity) {
    *map = (gpu_concurrent_map){NULL, 0};
    if (capacity >= SIZE_MAX / size_of(0)) return false;
    uint64_t *words = gpu_allocator_alloc(allocator, size_of(capacity), _Alignof(uint64_t));
    if (!words) return false;
    *map = (gpu_concurrent_map){memset(words, 0, size_of(capacity)), capacity};
    return true;
}

void gpu_concurrent_map_free(gpu_concurrent_map *map, gpu_allocator allocator) {
    gpu_allocator_free(allocator, map->words, size_of(map->capacity));
    *map = (gpu_concurrent_map){NULL, 0};
}

/// Scales the hash to the capacity, which avoids a 64-bit division.
static size_t home_of(uint64_t key, size_t capacity) {
    uint64_t fraction = hash_integer(key) >> 32;
    return fraction * (capacity >> 32) + (fraction * (uint32_t)capacity >> 32);
}

/// Adds an absent key if `added` is not NULL.
static uint64_t *probe(const gpu_concurrent_map *map, uint64_t key, bool *added) {
    uint64_t *words = map->words, stored = key ? key : 1;
    if (!words) return NULL;
    size_t capacity = map->capacity, index = key ? home_of(key, capacity) : capacity;
    for (size_t left = key ? capacity : 1; left; left--) {
        uint64_t *slot = words + 2 * index, seen = gpu_atomic_load(slot);
        if (!seen) {
            if (!added) return NULL;
            seen = gpu_atomic_cas(slot, 0, stored);
            *added = !seen;
        }
        if (!seen || seen == stored) return slot + 1;
        if (++index == capacity) index = 0;
    }
    return NULL;
}

uint64_t *gpu_concurrent_map_find(const gpu_concurrent_map *map, uint64_t key) { return probe(map, key, NULL); }

uint64_t *gpu_concurrent_map_insert(const gpu_concurrent_map *map, uint64_t key, bool *added) {
    bool is_new = false;
    uint64_t *value = probe(map, key, &is_new);
    if (added) *added = is_new;
    return value;
}

uint64_t *gpu_concurrent_map_slot(const gpu_concurrent_map *map, size_t index, uint64_t *key) {
    if (!map->words || index > map->capacity) return NULL;
    uint64_t *slot = map->words + 2 * index, stored = gpu_atomic_load(slot);
    if (!stored) return NULL;
    *key = index == map->capacity ? 0 : stored;
    return slot + 1;
}
