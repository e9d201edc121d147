// What the host must know to run a workload: the shapes of its buffers, and how alike two results must be.
#pragma once

#include <stdbool.h>
#include <stdint.h>

/// A buffer's type of element, and what an input of that kind holds.
enum contents {
    NO_BUFFER,
    BYTES, ///< Random bits, as are the next three.
    SHORTS,
    WORDS,
    LONGS,
    HALVES, ///< From -1 to 1, as are the next three.
    BFLOATS,
    FLOATS,
    DOUBLES,
    TEXT,    ///< Small letters and digits, with a space for about every eighth byte.
    RISING,  ///< Words, of which number i is at random within RISE * i and RISE * (i + 1).
    INDEXES, ///< Words below the number of threads.
    PARENTS, ///< Words, each below its own index but for the first: a random tree.
};

enum { RISE = 16, MAX_INPUTS = 4, LANES = 32 };

/// Its length is `count` for each `threads` threads, plus `extra`.
struct buffer_shape {
    enum contents contents;
    uint32_t count, threads, extra;
};
// clang-format off
#define PER_THREAD(contents, count) {contents, count, 1, 0}
#define PER_GROUP(contents, count, threads) {contents, count, threads, 0}
#define PADDED(contents, count, extra) {contents, count, 1, extra}
#define IN_ALL(contents, count) {contents, 0, 1, count}
// clang-format on

/// The kernel `name` has one as the global `name_workload`. Its parameters are the output, the inputs, and `n`.
struct workload {
    uint32_t n; ///< The number of threads on a GPU, in blocks of THREADS.
    struct buffer_shape output, inputs[MAX_INPUTS];
    bool is_square;   ///< There are n by n threads instead, in blocks of TILE by TILE.
    bool accumulates; ///< The kernel adds to its output, which therefore starts as zeros.
    /// How far a real result may be from the peer's, as a share of the peer's magnitude plus their mean magnitude.
    double tolerance;
    /// The share of results that may differ by more, where a last bit can decide a branch.
    double outliers;
};
