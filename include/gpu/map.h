// Growing hash maps from integers or strings to 64-bit values, for one thread at a time.
//
//     gpu_string_map counts;
//     gpu_string_map_init(&counts, gpu_heap_allocator());
//     uint64_t *count = gpu_string_map_insert(&counts, word, length);
//     if (count) ++*count;
//
// A call that finds no memory leaves the entries as they were. Adding or removing a key may move every value, so
// it ends the life of pointers to them and of an iteration. The order of iteration is the same on every backend.
#pragma once

#include <gpu/allocator.h>

// Integer keys. Every value of uint64_t is a valid key.

/// `count` is the number of entries. The other fields are private.
typedef struct gpu_map {
    size_t count, capacity;
    void *slots;
    gpu_allocator allocator;
} gpu_map;

/// Starts an empty map, which holds no memory yet.
void gpu_map_init(gpu_map *map, gpu_allocator allocator);
/// Returns the map's memory. The map is then empty, and can be used again.
void gpu_map_free(gpu_map *map);
/// Makes room for `count` more keys, so that adding that many cannot fail. False when there is no memory.
bool gpu_map_reserve(gpu_map *map, size_t count);

/// The value of `key`, or NULL when it is absent.
uint64_t *gpu_map_find(const gpu_map *map, uint64_t key);
/// The value of `key`, which is added with a value of zero if it is absent. NULL when there is no memory.
uint64_t *gpu_map_insert(gpu_map *map, uint64_t key);
/// Adds `key` or replaces its value. False when there is no memory.
bool gpu_map_put(gpu_map *map, uint64_t key, uint64_t value);
/// Whether `key` was present.
bool gpu_map_remove(gpu_map *map, uint64_t key);
/// The next entry's value and its `key`, or NULL after the last. `*cursor` starts at zero.
uint64_t *gpu_map_next(const gpu_map *map, size_t *cursor, uint64_t *key);

// String keys: any `length` bytes. The map keeps its own copy of each, with a zero byte after it, and so adding a key
// can fail even after a reserve. In all else the calls are those above.

/// `count` is the number of entries. The other fields are private.
typedef union gpu_string_map {
    size_t count;
    gpu_map table;
} gpu_string_map;

void gpu_string_map_init(gpu_string_map *map, gpu_allocator allocator);
void gpu_string_map_free(gpu_string_map *map);
bool gpu_string_map_reserve(gpu_string_map *map, size_t count);

uint64_t *gpu_string_map_find(const gpu_string_map *map, const char *key, size_t length);
uint64_t *gpu_string_map_insert(gpu_string_map *map, const char *key, size_t length);
bool gpu_string_map_put(gpu_string_map *map, const char *key, size_t length, uint64_t value);
bool gpu_string_map_remove(gpu_string_map *map, const char *key, size_t length);
uint64_t *gpu_string_map_next(const gpu_string_map *map, size_t *cursor, const char **key, size_t *length);
