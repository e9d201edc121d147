// The types, helpers and memory of the programs that language.py writes.
#pragma once

#include "program.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

enum { THREADS = 19, BYTES = 144 };

// Types

typedef __int128 int128_t;
typedef unsigned __int128 uint128_t;
typedef _Float16 half;
typedef const char *text_t;
enum level { BELOW = -1, LEVEL, ABOVE };
#define VECTOR(T, count) __typeof__(T __attribute__((vector_size((count) * sizeof(T)))))

#ifdef __CGPU__
typedef __bf16 bfloat, promoted_bfloat;
#define BFLOAT(value, bits) ((bfloat)(value))
#define TO_BFLOAT(value) ((bfloat)(value))
#define FROM_BFLOAT(value) (value)
typedef _BitInt(20) int20_t;
typedef unsigned _BitInt(100) uint100_t;
#define WRAP(T, width, value) ((T)(value))
#else
#include "reference/missing_types.h"
#endif

static const char alphabet[] = "abcdefghijklmnopqrstuvwxyz";

// Integers

static inline uint64_t fold(uint128_t value) { return mix((uint64_t)(value >> 64), (uint64_t)value); }

#define DEFINE_CHOICES(T)                                           \
    static inline T lesser_##T(T a, T b) { return a < b ? a : b; }  \
    static inline T greater_##T(T a, T b) { return a > b ? a : b; } \
    static inline T clamp_##T(T value, T least, T most) { return value > most ? most : value < least ? least : value; }
#define DEFINE_INTEGER_HELPERS(width)                                                             \
    DEFINE_CHOICES(int##width##_t)                                                                \
    DEFINE_CHOICES(uint##width##_t)                                                               \
    static inline uint##width##_t rotate_uint##width##_t(uint##width##_t value, uint32_t count) { \
        return value << count % (width) | value >> -count % (width);                              \
    }
DEFINE_INTEGER_HELPERS(8)
DEFINE_INTEGER_HELPERS(16)
DEFINE_INTEGER_HELPERS(32)
DEFINE_INTEGER_HELPERS(64)

// Reals. `limit` gives the same for a subnormal as for zero, and `canonical_bits` the same for every NaN.

#define UNCHANGED(value) (value)
#define DEFINE_REAL_HELPERS(T, Bits, Wide, magnitude, to, from)                                                       \
    static inline Bits bits_of_##T(T value) {                                                                         \
        Bits bits;                                                                                                    \
        memcpy(&bits, &value, sizeof bits);                                                                           \
        return bits;                                                                                                  \
    }                                                                                                                 \
    static inline Bits canonical_bits_of_##T(T value) { return from(value) == from(value) ? bits_of_##T(value) : 1; } \
    static inline T T##_from_bits(Bits bits) {                                                                        \
        union {                                                                                                       \
            Bits bits;                                                                                                \
            T value;                                                                                                  \
        } both = {bits};                                                                                              \
        return both.value;                                                                                            \
    }                                                                                                                 \
    static inline T limit_##T(T value, Wide least, Wide bound) {                                                      \
        Wide size = magnitude((Wide)from(value));                                                                     \
        return size >= least && size < bound ? value : to(1.5f);                                                      \
    }
DEFINE_REAL_HELPERS(half, uint16_t, float, __builtin_fabsf, (half), UNCHANGED)
DEFINE_REAL_HELPERS(bfloat, uint16_t, float, __builtin_fabsf, TO_BFLOAT, FROM_BFLOAT)
DEFINE_REAL_HELPERS(float, uint32_t, float, __builtin_fabsf, UNCHANGED, UNCHANGED)
DEFINE_REAL_HELPERS(double, uint64_t, double, __builtin_fabs, UNCHANGED, UNCHANGED)

// Memory. Each thread has a ring of three cells: a private one, a shared one and a global one.

#define DEFINE_CELL(name, Payload)      \
    typedef struct name {               \
        struct name *next;              \
        uint64_t hash;                  \
        union {                         \
            uint8_t bytes[BYTES];       \
            uint16_t halves[BYTES / 2]; \
            uint32_t words[BYTES / 4];  \
        };                              \
        Payload payload;                \
    } name

/// These loops stay rolled, to keep them small beside the program.
#define FOR_EACH_CELL(cell) \
    GPU_UNROLL_BY(1)        \
    for (__auto_type cell = cells; cell < cells + 3; cell++)
#define FOR_EACH_WORD(i) \
    GPU_UNROLL_BY(1)     \
    for (uint32_t i = 0; i < BYTES / 4; i++)

#define START_CELLS(Cell)                                                                           \
    static struct tally tally;                                                                      \
    static Cell global_cells[THREADS];                                                              \
    GPU_SHARED Cell shared_cells[THREADS];                                                          \
    Cell own_cell, *cells[] = {&own_cell, &shared_cells[THREAD], &global_cells[THREAD], &own_cell}; \
    uint32_t noise = THREAD;                                                                        \
    FOR_EACH_CELL(cell) {                                                                           \
        cell[0]->next = cell[1];                                                                    \
        cell[0]->hash = 0;                                                                          \
        FOR_EACH_WORD(i) cell[0]->words[i] = noise = noise * 1664525 + 1013904223;                  \
    }

#define NOTE_CELLS(note_payload)                      \
    FOR_EACH_CELL(cell) {                             \
        NOTE(cell[0]->hash);                          \
        FOR_EACH_WORD(i) NOTE(cell[0]->words[i]);     \
        hash = note_payload(hash, &cell[0]->payload); \
    }

#define END_PART(part) (add_hash(&tally, part, hash), hash = 0)

/// Loads all `size` bytes before it stores any, so the two ranges may overlap.
#define MOVE_VECTOR(to, from, size, alignment)                                                  \
    do {                                                                                        \
        typedef uint32_t row __attribute__((vector_size(size), aligned(alignment), may_alias)); \
        row moved = *(const row *)(from);                                                       \
        *(row *)(to) = moved;                                                                   \
    } while (0)
