// Compares the results of a case, and reports those that differ.
#pragma once

#include "test/sweep/sweep.h"

/// The same bytes, except that any NaN is the same as any other.
bool same_record(const struct record *a, const struct record *b, size_t record_size);

/// Whether any part of any value is a subnormal of that type.
bool has_subnormal(const struct record *record, enum value_type type);

/// Copies into `expected` each zero of that type in `output` whose place holds a number that underflowed. The least
/// normal number counts, since a device may flush before it rounds.
void accept_flushed_results(struct record *expected, const struct record *output, enum value_type type);

/// The inputs on which one run of a case was wrong.
struct misses {
    size_t count, first;
};

static inline void add_miss(struct misses *misses, size_t index) {
    if (misses->count++ == 0) misses->first = index;
}

/// If there are any, prints one line with the first, and counts it in `runner`. `expected` may have no bytes.
void report_misses(struct runner *runner, const struct sweep_case *sweep_case, enum level level, struct misses misses,
                   struct records inputs, struct records outputs, struct records expected);
