// Operations that SPIR-V lacks, on each thread's own inputs.
#include "operations.h"

#include <gpu.h>
#include <string.h>

#define AS(type, value) __builtin_bit_cast(type, value)
#define START                                            \
    struct trial *trial = &trials[gpu_global_id(GPU_X)]; \
    uint32_t count = 0
#define PUT(value) (trial->results[count++] = (uint64_t)(value), trial->count = count)
#define PUT_WIDE(value) PUT((value) ^ (uint64_t)((unsigned __int128)(value) >> 64) * 3)
#define INPUT(name) ((unsigned __int128)trial->name[1] << 64 | trial->name[0])

/// Each step is in the type itself, since these types are not promoted.
#define ON_WIDTH(bits)                                                                                       \
    do {                                                                                                     \
        unsigned _BitInt(bits) a = INPUT(a), b = INPUT(b), wrapped;                                          \
        _BitInt(bits) x = a, y = b, signed_wrapped;                                                          \
        uint32_t distance = (uint32_t)trial->b[0] % (bits);                                                  \
        PUT_WIDE(a * b + a - (a << distance));                                                               \
        PUT_WIDE(a >> distance ^ (unsigned _BitInt(bits))(x >> distance));                                   \
        PUT((a < b) + 2 * (x < y) + 4 * (x >= y) + 8 * (a == b));                                            \
        PUT(__builtin_clzg(a, bits) + 256 * __builtin_ctzg(a, bits) + 65536 * __builtin_popcountg(a));       \
        PUT_WIDE(__builtin_elementwise_bitreverse(a));                                                       \
        PUT_WIDE(__builtin_elementwise_add_sat(a, b) ^ __builtin_elementwise_sub_sat(a, b));                 \
        PUT_WIDE(__builtin_elementwise_add_sat(x, y));                                                       \
        PUT_WIDE(__builtin_elementwise_sub_sat(x, y));                                                       \
        PUT_WIDE(__builtin_elementwise_max(x, y));                                                           \
        PUT_WIDE(__builtin_elementwise_fshl(a, b, (unsigned _BitInt(bits))((bits) == 100 ? 77 : distance))); \
        PUT(__builtin_mul_overflow(a, b, &wrapped) + 2 * __builtin_add_overflow(x, y, &signed_wrapped));     \
        PUT(__builtin_sub_overflow(x, y, &signed_wrapped));                                                  \
    } while (0)

GPU_KERNEL void integers(struct trial *trials) {
    START;
    ON_WIDTH(8);
    ON_WIDTH(13);
    ON_WIDTH(32);
    ON_WIDTH(47);
    ON_WIDTH(64);
    ON_WIDTH(100);
    ON_WIDTH(128);
}

/// A NaN's bits may differ between devices.
#define PUT_HALF(value) (result = (value), PUT(result != result ? 1 : AS(uint16_t, result)))

GPU_KERNEL void reals(struct trial *trials) {
    START;
    _Float16 x = AS(_Float16, (uint16_t)trial->a[0]), y = AS(_Float16, (uint16_t)trial->b[0]), result;
    PUT_HALF(x + y);
    PUT_HALF(x * y);
    PUT_HALF(x / y);
    PUT_HALF(-x);
    PUT_HALF((_Float16)AS(float, (uint32_t)trial->a[1]));
    PUT_HALF((_Float16)((double)(int64_t)trial->a[1] * 0x1p-52));
    PUT_HALF((_Float16)((int64_t)trial->b[1] >> trial->a[0] % 64));
    PUT((x < y) + 2 * (x == y) + 4 * __builtin_isinf(x));
    PUT(__builtin_isfinite(x) ? (int32_t)x : 0);
    PUT(AS(uint16_t, (__bf16)((float)(int32_t)trial->a[1])));

    float single = AS(float, (uint32_t)trial->a[0]);
    double twice = AS(double, trial->a[0]);
#define CLASSES(mask) PUT(__builtin_isfpclass(single, mask) + 2 * __builtin_isfpclass(twice, mask))
    CLASSES(0x001);
    CLASSES(0x00a);
    CLASSES(0x094);
    CLASSES(0x160);
    CLASSES(0x2f0);
    PUT(AS(uint64_t, __builtin_copysign(twice, AS(double, trial->b[0]))));
}

typedef uint8_t bytes8 __attribute__((ext_vector_type(8)));
typedef int16_t shorts3 __attribute__((ext_vector_type(3)));

struct __attribute__((packed)) fields {
    uint64_t first : 7, second : 60, third : 61, fourth : 35;
};

enum { BLOCK_BYTES = 203 };
struct block {
    uint8_t bytes[BLOCK_BYTES];
};

GPU_KERNEL void composites(struct trial *trials) {
    START;
    bytes8 a = AS(bytes8, trial->a[0]), b = AS(bytes8, trial->b[0]);
    a[trial->b[1] % 8] = b[trial->a[1] % 8];
    PUT(AS(uint64_t, (a + b).s76543210 ^ (bytes8)(a < b)));
    PUT(__builtin_reduce_max(a));
    shorts3 three = __builtin_convertvector(a.s012, shorts3) * (int16_t)-77;
    PUT(three.x + three.y * three.z);

    struct fields fields[2] = {{0}};
    fields[trial->a[0] % 2] = (struct fields){trial->a[0], trial->a[1], trial->b[0], trial->b[1]};
    fields[trial->b[0] % 2].third += fields[0].second;
    PUT(fields[0].third + fields[1].third + fields[0].fourth + fields[1].first);

    struct block block;
    memset(&block, (int)trial->b[1], sizeof block);
    memcpy(block.bytes + trial->a[1] % 100, trial->a, sizeof trial->a);
    memmove(block.bytes + trial->a[0] % 50, block.bytes + trial->b[0] % 50, 150);
    memcpy(&trial->results[count], &block, sizeof block);
    trial->count = count + BLOCK_BYTES / sizeof(uint64_t);
}

/// Neighbouring threads write the bytes of one word at once, in shared and in global memory.
GPU_KERNEL void parts_of_words(struct trial *trials) {
    GPU_SHARED uint8_t bytes[THREADS];
    GPU_SHARED uint16_t halves[THREADS], total;
    START;
    uint32_t own = gpu_thread_idx(GPU_X), other = (own + 5) % THREADS;
    uint8_t *global = (uint8_t *)&trial[-(int)own].results[MAX_RESULTS - THREADS];
    if (own == 0) total = 0;
    bytes[own] = global[own] = (uint8_t)trial->a[0];
    halves[own] = (uint16_t)trial->b[0];
    gpu_sync_threads();
    __atomic_fetch_add(&total, halves[other], __ATOMIC_RELAXED);
    __atomic_fetch_nand(&bytes[other], (uint8_t)own, __ATOMIC_RELAXED);
    gpu_sync_threads();
    PUT(bytes[own] + (global[other] << 8) + ((uint64_t)total << 16));
}

// Real calls, three deep, with values of every kind waiting across them.

struct mixed {
    float real;
    uint8_t small;
    unsigned __int128 wide;
};

__attribute__((noinline)) static struct mixed innermost(struct mixed given, bool flag, uint64_t *counter) {
    ++*counter;
    given.small += flag;
    given.wide = given.wide * 3 + given.small;
    return given;
}

__attribute__((noinline)) static uint64_t middle(uint64_t seed, uint64_t *counter) {
    struct mixed value = {(float)(seed % 100), (uint8_t)seed, seed};
    uint64_t local[3] = {seed};
    for (uint32_t i = 0; i < seed % 5; i++)
        if (seed >> i & 8) value = innermost(value, i % 2, &local[i % 3]);
    value = innermost(value, true, counter);
    return (uint64_t)(value.wide >> 3) + (uint64_t)value.real + local[0] + 2 * local[1] + 3 * local[2];
}

GPU_KERNEL void calls(struct trial *trials) {
    START;
    uint64_t counter = 0, kept = trial->b[1];
    for (uint32_t i = 0; i < trial->b[0] % 4; i++) {
        for (uint32_t j = 0; j < trial->a[1] % 3; j++) kept ^= j == i ? middle(kept, &counter) : kept << 3;
        PUT(middle(trial->a[0] + i, &counter) + kept);
    }
    PUT(innermost((struct mixed){1, 2, kept}, false, &counter).wide + counter);
}

struct link {
    const struct link *next;
    uint32_t value;
};
static const struct link last = {NULL, 5}, first = {&last, 7};
const struct link *start_of_list = &first, *empty_list;

/// All threads agree on these pointers, and lavapipe would load through them after the last has left the loop.
GPU_KERNEL void null_pointers(struct trial *trials) {
    START;
    uint32_t sum = 1;
    for (const struct link *link = start_of_list;; link = link->next) {
        if (!link) break;
        sum = sum * 10 + link->value;
    }
    PUT(sum + (empty_list ? empty_list->value : 0));
}

static void mark(uint32_t *place) { *place = 1; }
void (*callbacks[2])(uint32_t *) = {mark};

GPU_KERNEL void call_back(uint32_t *marks) { callbacks[gpu_thread_idx(GPU_X)](&marks[gpu_thread_idx(GPU_X)]); }

static uint32_t triangle(uint32_t depth) { return depth < 2 ? 1 : triangle(depth - 1) * 2 - triangle(depth - 2) + 1; }

GPU_KERNEL void recurse(uint32_t *depth_then_result) { *depth_then_result = triangle(*depth_then_result); }
