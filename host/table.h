// A map from numbers to pointers, kept sorted.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct table_entry {
    uint64_t key;
    void *value;
};

/// Start from zeros, and free `entries` at the end.
struct table {
    struct table_entry *entries;
    size_t count, capacity;
};

/// False if there is no memory.
bool table_insert(struct table *table, uint64_t key, void *value);
/// Gives back the key's value, or NULL if it has none.
void *table_remove(struct table *table, uint64_t key);
/// The entry with the greatest key that is not above `key`, or NULL.
const struct table_entry *table_floor(const struct table *table, uint64_t key);
