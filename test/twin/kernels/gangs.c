// Kernels that try each way in which a gang's code can differ from one thread's.
#include "gangs.h"

#include <assert.h>
#include <complex.h>
#include <gpu.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma clang diagnostic ignored "-Wunused-parameter"

#define KERNEL(name) GPU_KERNEL void name(uint32_t *out, const uint32_t *in, uint32_t five)
#define THREAD gpu_flat_thread_idx()
#define ID (gpu_block_idx(GPU_X) * gpu_flat_block_dim() + THREAD)
#define NOTE(value) (hash = (hash << 5 | hash >> 27) * 3 + (uint32_t)(value))

#define BITS_OF(real) __builtin_bit_cast(uint32_t, (float)(real))

// The constants lie on both sides of each width of a gang.
#define WITH_CONSTANTS(X, index) X(index, 4) X(index, 7) X(index, 8) X(index, 15) X(index, 16) X(index, 24) X(index, 32)
#define TRY_OPERATORS(index, constant)                                                                              \
    NOTE((index) / (constant)), NOTE((index) % (constant)), NOTE((index) & (constant)), NOTE((index) | (constant)); \
    NOTE((index) ^ (constant)), NOTE((index) & -(constant)), NOTE((index) < (constant)), NOTE((index) > (constant));

KERNEL(indexes) {
    uint32_t x = gpu_thread_idx(GPU_X), hash = 0;
    int32_t centered = (int32_t)x - 32;
    uint32_t shifted = x + five, twice = 2 * x;
    gpu_sync_threads();
    WITH_CONSTANTS(TRY_OPERATORS, x)
    WITH_CONSTANTS(TRY_OPERATORS, centered)
    WITH_CONSTANTS(TRY_OPERATORS, shifted)
    WITH_CONSTANTS(TRY_OPERATORS, twice)
    NOTE(x >> 2), NOTE(x >> 3), NOTE(x >> 4), NOTE(centered >> 4), NOTE(shifted >> 4), NOTE(x >> five);
    NOTE((int8_t)(x + 112)), NOTE((int8_t)(x + 117)), NOTE((uint8_t)(x * 16)), NOTE((uint64_t)(x - five) >> 8);
    NOTE(gpu_lane_id()), NOTE(gpu_warp_id()), NOTE(THREAD % gpu_warp_size()), NOTE(gpu_warp_size() > x);
    NOTE(ID / gpu_block_dim(GPU_X)), NOTE(x / gpu_block_dim(GPU_Y)), NOTE(gpu_block_dim(GPU_X) - x <= 16);
    NOTE(gpu_thread_idx(five % 2)), NOTE(gpu_thread_idx(in[ID] % 3)), NOTE(gpu_block_dim(in[ID] % 3));
    out[ID] = hash;
}

#define TRY_STRIDE(T, stride)                                                         \
    {                                                                                 \
        GPU_SHARED T cells[MOST_THREADS * (stride)];                                  \
        cells[thread * (stride)] = (T)(own >> 2);                                     \
        gpu_sync_threads();                                                           \
        if (own & 1) cells[thread * (stride)] += 3;                                   \
        gpu_sync_threads();                                                           \
        if (thread >= five) NOTE(cells[(thread - five) * (stride)]);                  \
        NOTE(cells[(count - 1 - thread) * (stride)] + cells[own % count * (stride)]); \
    }

KERNEL(accesses) {
    uint32_t thread = THREAD, count = gpu_flat_block_dim(), own = in[ID], hash = 0;
    TRY_STRIDE(uint8_t, 1)
    TRY_STRIDE(uint16_t, 3)
    TRY_STRIDE(uint32_t, 1)
    TRY_STRIDE(uint32_t, 5)
    TRY_STRIDE(double, 2)
    // Consecutive only for some values of `five`, and never provably.
    NOTE(in[thread * (five - 4)]), NOTE(in[thread * five]), NOTE(in[thread ^ five]), NOTE(in[thread / five]);
    // The index wraps in the middle of a gang.
    NOTE(in[(uint8_t)(thread + 250)]);
    gpu_uint4 four = ((const gpu_uint4 *)in)[ID];
    GPU_SHARED gpu_uint2 pairs[2 * MOST_THREADS];
    GPU_SHARED gpu_uint4 fours[MOST_THREADS];
    GPU_SHARED gpu_uchar4 bytes[MOST_THREADS];
    pairs[2 * thread] = four.wx, pairs[2 * thread + 1] = four.yz, fours[thread] = four;
    bytes[thread] = __builtin_bit_cast(gpu_uchar4, own);
    gpu_sync_threads();
    if (own & 2) fours[thread] += pairs[2 * thread].xyyx * pairs[thread + five].xxyy, bytes[thread] += 7;
    gpu_sync_threads();
    NOTE(__builtin_bit_cast(uint32_t, bytes[thread * (five - 4)].yxwz));
    ((gpu_uint4 *)out)[2 * ID] = fours[thread] + fours[own % count] + hash;
    out[8 * (ID - thread + (thread + five) % count) + 5] = own;
}

struct mixed {
    uint8_t tag;
    double real;
    gpu_uchar4 bytes;
};

__attribute__((noinline)) static struct mixed make_mixed(uint32_t word) {
    return (struct mixed){(uint8_t)word, word / 7.0, __builtin_bit_cast(gpu_uchar4, word)};
}

KERNEL(types) {
    uint32_t own = in[ID], hash = 0, sum, product;
    unsigned __int128 wide = (unsigned __int128)own * own * 0x9e3779b97f4a7c15;
    unsigned _BitInt(23) odd = own;
    float real = (float)(own % 2000) / 16;
    _Float16 half = (_Float16)real;
    __bf16 brain = (__bf16)real;
    float complex pair = CMPLXF(real, 2);
    struct mixed mixed = make_mixed(own);
    bool flag = own % 3;
    gpu_sync_threads();
    NOTE(wide >> own % 90), NOTE(wide / (own | 1)), NOTE(odd * odd), NOTE(flag);
    NOTE(BITS_OF(half * half)), NOTE(BITS_OF(brain + brain)), NOTE(BITS_OF(cimagf(pair * pair)));
    NOTE(mixed.tag), NOTE(mixed.real), NOTE(__builtin_bit_cast(uint32_t, mixed.bytes + mixed.bytes.wzyx));
    NOTE(__builtin_add_overflow(own, 1u << 31, &sum)), NOTE(__builtin_mul_overflow(own, five, &product));
    NOTE(sum + product), NOTE(__builtin_clz(own | 1)), NOTE(abs((int16_t)own)), NOTE(__builtin_bswap32(own));
    NOTE(BITS_OF(expf(real))), NOTE(BITS_OF(sinf(real * (float)own))), NOTE(BITS_OF(sqrt((double)real))),
        NOTE(lrintf(real));
    // Lanes that do not divide have a divisor of zero.
    if (own % 4) NOTE(own / (own % 4));
    out[ID] = hash;
}

KERNEL(locals) {
    uint32_t own = in[ID], words[19] = {0}, hash = 0;
    _Alignas(32) uint8_t bytes[5];
    for (uint32_t i = 0; i < own % 19; i++) words[i] = own + i;
    memset(bytes, (int)own, five);
    uint32_t *kept = own & 1 ? &words[own % 7] : &out[ID];
    // These two are interleaved.
    uint16_t table[40] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3,
                          2, 3, 8, 4, 6, 2, 6, 4, 3, 3, 8, 3, 2, 7, 9, 5};
    uint64_t copies[3][9];
    memset(copies, (int)own, sizeof copies);
    memcpy(copies[1], (const char *)in + own % 99, sizeof copies[1]);
    gpu_sync_threads();
    for (uint32_t i = 0; i < five; i++) table[i * five] += (uint16_t)own;
    NOTE(table[own % 40]), NOTE(table[five]), NOTE(copies[own % 3][own % 9] >> 20), NOTE(copies[1][five]);
    *kept += 9;
    gpu_sync_threads();
    for (uint32_t i = 0; i < 19; i++) NOTE(words[(i + own) % 19]);
    out[ID] += hash + bytes[own % 5] + (uintptr_t)bytes % 32;
}

static uint32_t meet(uint32_t value) {
    gpu_sync_threads();
    return value + 1;
}

/// Threads come to one barrier in different turns, and through different calls, so their gangs split.
KERNEL(uneven) {
    uint32_t own = in[ID], hash = 0, turns = 0;
    for (uint32_t met = 0; met < five; turns++) {
        NOTE(turns);
        if (own >> turns % 32 & 1 && turns < 40) continue;
        if (own % 11 == met) return;
        hash = own & 64 ? meet(hash) * 3 : meet(turns) + hash;
        met++;
    }
    if (own & 128) goto inside;
    do {
        NOTE(turns);
    inside:
        NOTE(meet(turns));
    } while (++turns % 4);
    out[ID] = hash;
}

KERNEL(exchanges) {
    uint32_t own = in[ID], hash = 0;
    // The order of a sum shows in its last bits. Each turn has more gaps.
    for (uint32_t turn = 0; turn < five; turn++) {
        float real = own % 97 ? (float)(int32_t)own / (float)(turn + 3) : NAN;
        NOTE(BITS_OF(gpu_warp_reduce_sum(isnan(real) ? 0 : real))), NOTE(gpu_warp_reduce_sum((double)own / 3) / 64);
        float least = gpu_warp_reduce_min(real), most = gpu_warp_reduce_max(own & 1 ? -0.0f : 0.0f);
        NOTE(isnan(least) ? 0 : BITS_OF(least)), NOTE(BITS_OF(most));
        NOTE(gpu_warp_reduce_max((int32_t)own)), NOTE(gpu_warp_reduce_min(own)), NOTE(gpu_warp_reduce_sum(own));
        NOTE(gpu_shfl_broadcast(hash + own, own)), NOTE(gpu_shfl_down(own, turn + 1)), NOTE(gpu_ballot(own & 2) % 1021);
        if (gpu_warp_id() % 2) NOTE(gpu_shfl_xor(own, 7));
        out[ID] = hash;
        if (own % 9 == turn) return;
        gpu_sync_threads();
    }
}

KERNEL(library) {
    uint32_t own = in[ID], hash = 0;
    char *text = malloc(32);
    snprintf(text, 32, "%u/%u", own, THREAD);
    gpu_sync_threads();
    if (own & 1) NOTE(strlen(text)), NOTE(strtoul(text, NULL, 10));
    free(text);
    out[ID] = hash;
}

__attribute__((noinline)) static void acquire(uint32_t *lock) {
    while (gpu_atomic_cas(lock, 0u, 1u)) continue;
    gpu_fence_block();
}

/// A lane spins on what its neighbour holds, and then waits for the one before it.
KERNEL(locks) {
    GPU_SHARED uint32_t lock, total;
    GPU_SHARED volatile uint32_t turn;
    if (THREAD == 0) lock = total = turn = 0;
    gpu_sync_threads();
    acquire(&lock);
    total += in[ID];
    gpu_fence_block();
    gpu_atomic_store(&lock, 0u);
    uint32_t votes = gpu_popcount(in[ID] & 1);
    gpu_sync_threads();
    while (turn != THREAD) continue;
    turn = THREAD + 1;
    out[ID] = total + votes;
}

static uint32_t apply(uint32_t (*function)(uint32_t), uint32_t value) { return function(function(value)); }

KERNEL(through_pointers) { out[ID] = apply(meet, in[ID]); }

KERNEL(fails) {
    uint32_t own = in[ID];
    for (uint32_t turn = 0; turn < five; turn++) {
        assert(own % 13 != turn);
        out[ID] += gpu_popcount(true) + 100 / (own % 17 - turn);
        gpu_sync_threads();
    }
}

KERNEL(fails_once) {
    gpu_sync_threads();
    assert(ID + 2 != gpu_flat_block_dim());
    gpu_sync_threads();
}

static uint32_t descend(uint32_t depth) { return depth ? meet(descend(depth - 1) * descend(depth / 2)) : 1; }

KERNEL(recurses) { out[ID] = descend(five); }
