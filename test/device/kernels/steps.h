// Enough functions for a large program. The host's compiler builds them too, for the expected values.
#pragma once

#include <stdint.h>

#define ROUND(key) (x = (x ^ x >> 13) * 0x9e3779b1u + (key))
#define FOUR_ROUNDS(key) (ROUND(key), ROUND((key) + 1), ROUND((key) + 2), ROUND((key) + 3))

/// It is small enough to inline, and is called too often for that.
static uint32_t stir(uint32_t x) {
    FOUR_ROUNDS(10), FOUR_ROUNDS(20), FOUR_ROUNDS(30), FOUR_ROUNDS(40), FOUR_ROUNDS(50), FOUR_ROUNDS(60);
    return x;
}

#define DEFINE_STEP(digits)                                                                    \
    static uint32_t step_##digits(uint32_t x) {                                                \
        FOUR_ROUNDS(0x##digits##10), FOUR_ROUNDS(0x##digits##20), FOUR_ROUNDS(0x##digits##30); \
        return stir(x) ^ x;                                                                    \
    }
#define LIST_STEP(digits) step_##digits,

#define FOUR(X, digits) X(digits##0) X(digits##1) X(digits##2) X(digits##3)
#define SIXTEEN(X, digits) FOUR(X, digits##0) FOUR(X, digits##1) FOUR(X, digits##2) FOUR(X, digits##3)
#define SIXTY_FOUR(X, digits) SIXTEEN(X, digits##0) SIXTEEN(X, digits##1) SIXTEEN(X, digits##2) SIXTEEN(X, digits##3)
#define ALL_STEPS(X) SIXTY_FOUR(X, 0) SIXTY_FOUR(X, 1) SIXTY_FOUR(X, 2) SIXTY_FOUR(X, 3)

ALL_STEPS(DEFINE_STEP)
static uint32_t (*const steps[])(uint32_t) = {ALL_STEPS(LIST_STEP)};

enum { STEP_COUNT = sizeof steps / sizeof *steps, BLOCK_THREADS = 1024, CROWD = 96 };

/// Each level keeps a word across its call.
static uint32_t walk(uint32_t x, uint32_t depth) {
    if (!depth) return x;
    uint32_t next = steps[x % STEP_COUNT](x);
    return stir(walk(next, depth - 1)) + next;
}

/// It has more live values than a thread of the largest block has registers.
__attribute__((noinline)) static uint32_t fold_crowd(const volatile uint32_t *words) {
    uint32_t kept[CROWD], x = 0;
    for (int i = 0; i < CROWD; i++) kept[i] = words[i];
    for (int i = CROWD; i--;) x = x * 31 + kept[i];
    return x;
}
