// Both growing maps: one table with linear probing, and removal that shifts entries back and so leaves no marker.
#include "device/attributes.h"
#include "device/containers/hash.h"

#include <gpu/map.h>
#include <string.h>

enum { FIRST_CAPACITY = 8, EMPTY = 0 };

struct string {
    uint64_t hash;
    size_t length;
    char bytes[];
};

/// A table is a power of two of these, and then a tag for each: EMPTY, or some bits of its key's hash.
struct slot {
    union {
        uint64_t integer;
        struct string *string;
    };
    uint64_t value;
};

/// A key to look for. A string's `integer` is its hash.
struct key {
    bool is_string;
    uint64_t integer;
    const char *bytes;
    size_t length;
};

static struct key integer_key(uint64_t integer) { return (struct key){.integer = integer}; }
static struct key string_key(const char *bytes, size_t length) {
    return (struct key){true, hash_bytes(bytes, length), bytes, length};
}

static struct slot *slot_at(const gpu_map *map, size_t index) { return (struct slot *)map->slots + index; }
static uint8_t *tags_of(const gpu_map *map) { return (uint8_t *)slot_at(map, map->capacity); }
static size_t table_size(size_t capacity) { return capacity * (sizeof(struct slot) + 1); }
static size_t most_entries(size_t capacity) { return capacity / 4 * 3; }
static size_t string_size(size_t length) { return sizeof(struct string) + length + 1; }
static uint8_t tag_of(uint64_t hash) { return (uint8_t)(hash >> 56 | 1); }

// With the capacity mixed in, copying one map into a smaller one in the order of iteration makes no long clusters.
static uint64_t hash_in(const gpu_map *map, uint64_t integer) {
    return hash_integer(integer + hash_integer(map->capacity));
}

static uint64_t slot_hash(const gpu_map *map, const struct slot *slot, bool is_string) {
    return hash_in(map, is_string ? slot->string->hash : slot->integer);
}

static inline INLINE bool holds(const struct slot *slot, struct key key) {
    if (!key.is_string) return slot->integer == key.integer;
    return slot->string->length == key.length &&
           (!key.length || memcmp(slot->string->bytes, key.bytes, key.length) == 0);
}

static inline INLINE struct slot *find(const gpu_map *map, struct key key) {
    if (!map->count) return NULL;
    uint64_t hash = hash_in(map, key.integer);
    for (size_t mask = map->capacity - 1, i = hash & mask; tags_of(map)[i] != EMPTY; i = (i + 1) & mask)
        if (tags_of(map)[i] == tag_of(hash) && holds(slot_at(map, i), key)) return slot_at(map, i);
    return NULL;
}

/// Adds an absent key to a table that has room.
static inline INLINE struct slot *insert_absent(gpu_map *map, struct slot entry, bool is_string) {
    uint64_t hash = slot_hash(map, &entry, is_string);
    size_t mask = map->capacity - 1, i = hash & mask;
    while (tags_of(map)[i] != EMPTY) i = (i + 1) & mask;
    tags_of(map)[i] = tag_of(hash);
    *slot_at(map, i) = entry;
    map->count++;
    return slot_at(map, i);
}

static inline INLINE struct slot *next(const gpu_map *map, size_t *cursor) {
    while (*cursor < map->capacity)
        if (tags_of(map)[(*cursor)++] != EMPTY) return slot_at(map, *cursor - 1);
    return NULL;
}

static bool grow(gpu_map *map, size_t more, bool is_string) {
    const size_t most_addressable = SIZE_MAX / 4 / table_size(1);
    if (more > most_addressable - map->count) return false;
    gpu_map larger = {.capacity = FIRST_CAPACITY, .allocator = map->allocator};
    while (most_entries(larger.capacity) < map->count + more) larger.capacity *= 2;
    larger.slots = gpu_allocator_alloc(map->allocator, table_size(larger.capacity), _Alignof(struct slot));
    if (!larger.slots) return false;
    memset(tags_of(&larger), EMPTY, larger.capacity);
    size_t cursor = 0;
    for (const struct slot *slot; (slot = next(map, &cursor));) insert_absent(&larger, *slot, is_string);
    gpu_map_free(map);
    *map = larger;
    return true;
}

static inline INLINE bool reserve(gpu_map *map, size_t more, bool is_string) {
    return more <= most_entries(map->capacity) - map->count || grow(map, more, is_string);
}

static inline INLINE struct slot *insert(gpu_map *map, struct key key) {
    struct slot *slot = find(map, key), entry = {.integer = key.integer};
    if (slot || !reserve(map, 1, key.is_string)) return slot;
    if (key.is_string) {
        entry.string = gpu_allocator_alloc(map->allocator, string_size(key.length), _Alignof(struct string));
        if (!entry.string) return NULL;
        entry.string->hash = key.integer;
        entry.string->length = key.length;
        if (key.length) memcpy(entry.string->bytes, key.bytes, key.length);
        entry.string->bytes[key.length] = '\0';
    }
    return insert_absent(map, entry, key.is_string);
}

static void free_string(const gpu_map *map, struct string *string) {
    gpu_allocator_free(map->allocator, string, string_size(string->length));
}

static inline INLINE bool erase(gpu_map *map, struct key key) {
    struct slot *slot = find(map, key);
    if (!slot) return false;
    if (key.is_string) free_string(map, slot->string);
    size_t mask = map->capacity - 1, hole = (size_t)(slot - slot_at(map, 0));
    for (size_t i = (hole + 1) & mask; tags_of(map)[i] != EMPTY; i = (i + 1) & mask) {
        size_t from_home = (i - slot_hash(map, slot_at(map, i), key.is_string)) & mask;
        if (from_home < ((i - hole) & mask)) continue;
        *slot_at(map, hole) = *slot_at(map, i);
        tags_of(map)[hole] = tags_of(map)[i];
        hole = i;
    }
    tags_of(map)[hole] = EMPTY;
    map->count--;
    return true;
}

static uint64_t *value_of(struct slot *slot) { return slot ? &slot->value : NULL; }

static bool store(uint64_t *target, uint64_t value) {
    if (target) *target = value;
    return target != NULL;
}

// Integer keys

void gpu_map_init(gpu_map *map, gpu_allocator allocator) { *map = (gpu_map){.allocator = allocator}; }

void gpu_map_free(gpu_map *map) {
    gpu_allocator_free(map->allocator, map->slots, table_size(map->capacity));
    gpu_map_init(map, map->allocator);
}

bool gpu_map_reserve(gpu_map *map, size_t count) { return reserve(map, count, false); }
uint64_t *gpu_map_find(const gpu_map *map, uint64_t key) { return value_of(find(map, integer_key(key))); }
uint64_t *gpu_map_insert(gpu_map *map, uint64_t key) { return value_of(insert(map, integer_key(key))); }
bool gpu_map_put(gpu_map *map, uint64_t key, uint64_t value) { return store(gpu_map_insert(map, key), value); }
bool gpu_map_remove(gpu_map *map, uint64_t key) { return erase(map, integer_key(key)); }

uint64_t *gpu_map_next(const gpu_map *map, size_t *cursor, uint64_t *key) {
    struct slot *slot = next(map, cursor);
    if (slot) *key = slot->integer;
    return value_of(slot);
}

// String keys

void gpu_string_map_init(gpu_string_map *map, gpu_allocator allocator) { gpu_map_init(&map->table, allocator); }

void gpu_string_map_free(gpu_string_map *map) {
    size_t cursor = 0;
    for (struct slot *slot; (slot = next(&map->table, &cursor));) free_string(&map->table, slot->string);
    gpu_map_free(&map->table);
}

bool gpu_string_map_reserve(gpu_string_map *map, size_t count) { return reserve(&map->table, count, true); }

uint64_t *gpu_string_map_find(const gpu_string_map *map, const char *key, size_t length) {
    return value_of(find(&map->table, string_key(key, length)));
}

uint64_t *gpu_string_map_insert(gpu_string_map *map, const char *key, size_t length) {
    return value_of(insert(&map->table, string_key(key, length)));
}

bool gpu_string_map_put(gpu_string_map *map, const char *key, size_t length, uint64_t value) {
    return store(gpu_string_map_insert(map, key, length), value);
}

bool gpu_string_map_remove(gpu_string_map *map, const char *key, size_t length) {
    return erase(&map->table, string_key(key, length));
}

uint64_t *gpu_string_map_next(const gpu_string_map *map, size_t *cursor, const char **key, size_t *length) {
    struct slot *slot = next(&map->table, cursor);
    if (!slot) return NULL;
    *key = slot->string->bytes;
    *length = slot->string->length;
    return &slot->value;
}
