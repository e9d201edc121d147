// Lists and maps under seeded scripts, against arrays.
#include "test/sweep/case.h"

#include <gpu/concurrent_map.h>
#include <gpu/list.h>
#include <gpu/map.h>

enum { MAX_STEPS = 100, KEY_COUNT = 40 };

/// A step of a script names one of KEY_COUNT keys.
struct step {
    uint8_t action, key;
};

#define STEP_COUNT IN(0, size_t)
#define STEP(i) (((const struct step *)in->text)[i])

#ifdef __CGPU__
/// Zero, all ones, and keys that differ only in their high or their low bits.
static uint64_t integer_key(uint64_t key) { return key == 1 ? UINT64_MAX : key % 2 ? key << 56 : key; }

/// The keys are the prefixes of this, the empty one included.
static const char letters[KEY_COUNT] = "a map's keys may\0hold any bytes\xff at all";
#else
static void scripts(struct draw *draw) {
    size_t count = choose(draw, draw->is_special ? 20 : MAX_STEPS), keys = choose(draw, 2) ? KEY_COUNT : 6;
    GIVE(draw, count);
    for (size_t i = 0; i < count; i++)
        ((struct step *)draw->input->text)[i] =
            (struct step){random_below(draw->seed, 4), random_below(draw->seed, keys)};
}

struct plain_map {
    size_t count;
    bool has[KEY_COUNT];
    uint64_t values[KEY_COUNT];
};

static uint64_t *plain_find(struct plain_map *map, int key) { return map->has[key] ? &map->values[key] : NULL; }

static uint64_t *plain_insert(struct plain_map *map, int key) {
    if (!map->has[key]) map->values[key] = 0;
    map->count += !map->has[key];
    map->has[key] = true;
    return &map->values[key];
}

static bool plain_put(struct plain_map *map, int key, uint64_t value) {
    *plain_insert(map, key) = value;
    return true;
}

static bool plain_remove(struct plain_map *map, int key) {
    bool had = map->has[key];
    map->count -= had;
    map->has[key] = false;
    return had;
}

static uint64_t plain_contents(const struct plain_map *map) {
    uint64_t sum = 0;
    for (int key = 0; key < KEY_COUNT; key++) sum += map->has[key] ? mix(key, map->values[key]) : 0;
    return sum;
}
#endif

static uint64_t add_to(uint64_t *value, uint64_t amount) { return value ? *value += amount : UINT64_MAX; }

#define SCRIPT_CASE(name) CASE(name, FROM(scripts), .has_text = true)

#define MAP_CALL(type, call, ...) \
    DEVICE_OR_HOST(type##_##call(&map, KEY(step.key), ##__VA_ARGS__), plain_##call(&map, step.key, ##__VA_ARGS__))

/// Leaves the entries in `map`, and adds a digest of what each step gave.
#define RUN_SCRIPT(type)                                                            \
    DEVICE_OR_HOST(type, struct plain_map) map = {0};                               \
    ON_DEVICE(type##_init(&map, gpu_heap_allocator()));                             \
    EXPECT(type##_reserve(&map, STEP_COUNT % 8), true);                             \
    uint64_t digest = 0;                                                            \
    for (size_t i = 0; i < STEP_COUNT; i++) {                                       \
        struct step step = STEP(i);                                                 \
        digest = mix(digest, step.action == 0   ? add_to(MAP_CALL(type, find), i)   \
                             : step.action == 1 ? add_to(MAP_CALL(type, insert), i) \
                             : step.action == 2 ? MAP_CALL(type, put, i)            \
                                                : MAP_CALL(type, remove));          \
    }                                                                               \
    PUT(digest);                                                                    \
    PUT(map.count)

#ifdef __CGPU__
/// The entries that an iteration met: a sum of them, and a digest of their order.
struct visits {
    uint64_t contents, order;
};

static void visit(struct visits *visits, uint64_t key, uint64_t value) {
    visits->contents += mix(key, value);
    visits->order = mix(visits->order, key);
}

static uint64_t key_number(uint64_t key) { return key == UINT64_MAX ? 1 : key >> 56 ? key >> 56 : key; }
#endif

#define PUT_VISITS()                               \
    EXPECT(visits.contents, plain_contents(&map)); \
    PUT_UNSPECIFIED(visits.order)

#define KEY(number) integer_key(number)
SCRIPT_CASE(gpu_map) {
    RUN_SCRIPT(gpu_map);
#ifdef __CGPU__
    struct visits visits = {0};
    size_t cursor = 0;
    for (uint64_t key, *value; (value = gpu_map_next(&map, &cursor, &key));) visit(&visits, key_number(key), *value);
    gpu_map_free(&map);
#endif
    PUT_VISITS();
}
#undef KEY

#define KEY(number) letters, number
SCRIPT_CASE(gpu_string_map) {
    RUN_SCRIPT(gpu_string_map);
#ifdef __CGPU__
    struct visits visits = {0};
    size_t cursor = 0, length;
    const char *key;
    for (uint64_t *value; (value = gpu_string_map_next(&map, &cursor, &key, &length));)
        visit(&visits, length, *value + (__builtin_memcmp(key, letters, length) != 0 || key[length]));
    gpu_string_map_free(&map);
#endif
    PUT_VISITS();
}

// The map is too small for all the keys, so some scripts fill it.
SCRIPT_CASE(gpu_concurrent_map) {
    enum { CAPACITY = KEY_COUNT / 2 };
    DEVICE_OR_HOST(gpu_concurrent_map, struct plain_map) map = {0};
    EXPECT(gpu_concurrent_map_init(&map, gpu_heap_allocator(), CAPACITY), true);
    uint64_t digest = 0;
    for (size_t i = 0; i < STEP_COUNT; i++) {
        int key = STEP(i).key;
        bool inserts = STEP(i).action != 0, added = false;
#ifdef __CGPU__
        uint64_t *value = inserts ? gpu_concurrent_map_insert(&map, integer_key(key), &added)
                                  : gpu_concurrent_map_find(&map, integer_key(key));
#else
        added = inserts && !map.has[key] && (key == 0 || map.count - map.has[0] < CAPACITY);
        uint64_t *value = added ? plain_insert(&map, key) : plain_find(&map, key);
#endif
        digest = mix(digest, 2 * add_to(value, i) + added);
    }
    PUT(digest);
#ifdef __CGPU__
    struct visits visits = {0};
    for (size_t index = 0; index <= map.capacity; index++) {
        uint64_t key, *value = gpu_concurrent_map_slot(&map, index, &key);
        if (value) visit(&visits, key_number(key), *value);
    }
    gpu_concurrent_map_free(&map, gpu_heap_allocator());
#endif
    PUT_VISITS();
}

SCRIPT_CASE(gpu_list) {
    static const short batch[] = {-1, -2, -3};
#ifdef __CGPU__
    GPU_LIST(short) list = GPU_LIST_ON(gpu_heap_allocator());
#else
    struct {
        short data[3 * MAX_STEPS];
        size_t length;
    } list = {0};
#endif
    uint64_t digest = 0;
    for (size_t i = 0; i < STEP_COUNT; i++) {
        struct step step = STEP(i);
        size_t count = step.key % 4;
        if (step.action == 0 && list.length) {
            digest = mix(digest, DEVICE_OR_HOST(gpu_list_pop(&list), list.data[--list.length]));
        } else if (step.action == 1) {
            digest += DEVICE_OR_HOST(
                gpu_list_append(&list, batch, count),
                (memcpy(list.data + list.length, batch, count * sizeof *batch), list.length += count, true));
        } else {
            digest += DEVICE_OR_HOST(gpu_list_push(&list, step.key), (list.data[list.length++] = step.key, true));
        }
    }
    EXPECT(gpu_list_reserve(&list, SIZE_MAX / 2), false);
    EXPECT(gpu_list_reserve(&list, STEP_COUNT) && list.capacity >= list.length + STEP_COUNT, true);
    for (size_t i = 0; i < list.length; i++) ((short *)out->text)[i] = list.data[i];
    PUT(digest);
    PUT(list.length);
    ON_DEVICE(gpu_list_free(&list));
    EXPECT(list.length + list.capacity, 0);
}
