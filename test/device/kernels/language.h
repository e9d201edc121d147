// The host compiles these helpers too, and its results are the reference.
#pragma once

#include <gpu/types.h>
#include <string.h>

struct padded {
    int32_t number;
    char letter;
};

struct aligned {
    _Alignas(16) uint16_t first;
    uint64_t second;
};

union either {
    float real;
    uint32_t bits;
    uint8_t bytes[6];
};

struct triple {
    float x, y, z;
};

struct echo {
    int8_t small;
    double real;
    uint16_t medium;
    struct padded padded;
    char after_padding;
    struct aligned aligned;
    union either either;
    struct triple triple;
    gpu_float4 vector;
    bool flag;
    int64_t large;
};

struct node {
    struct node *next;
    struct padded payload;
};

enum { NODE_COUNT = 5, ARENA_SIZE = NODE_COUNT * sizeof(struct node) };

/// Builds a list in `arena`, and hashes it through casts, a union and unaligned copies.
static inline uint32_t hash_a_list(void *arena, uint32_t seed) {
    struct node *head = NULL;
    for (uint32_t i = 0; i < NODE_COUNT; i++) {
        struct node *node = (struct node *)((char *)arena + (seed + 2 * i) % NODE_COUNT * sizeof *node);
        *node = (struct node){head, {(int32_t)(seed * 2654435761u + i), (char)('a' + i)}};
        head = node;
    }
    uint32_t hash = 0;
    for (const struct node *node = head; node; node = node->next) {
        uint32_t straddling;
        memcpy(&straddling, (const uint8_t *)&node->payload + 1, sizeof straddling);
        union either either = {.real = (float)(straddling % 1000)};
        either.bytes[seed % 4] ^= ((const uint8_t *)&node->payload.number)[straddling % 4];
        hash = hash * 31 + either.bits + straddling;
    }
    return hash;
}

static inline uint32_t scramble(uint32_t state, uint32_t steps) {
    for (uint32_t i = 0; i < steps; i++) state = (state ^ state >> 7) * 1664525u + i;
    return state;
}

/// Each level keeps an array alive across the call, so the recursion cannot become a loop.
static inline uint32_t descend(uint32_t depth, const uint32_t *above) {
    uint32_t own[8];
    for (uint32_t i = 0; i < 8; i++) own[i] = above[(i + depth) % 8] * 3 + i;
    return depth ? descend(depth - 1, own) * 5 + own[depth % 8] : own[0];
}
