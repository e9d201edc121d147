#include "host/table.h"

#include <stdlib.h>
#include <string.h>

static size_t count_up_to(const struct table *table, uint64_t key) {
    size_t low = 0, high = table->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (table->entries[middle].key <= key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool table_insert(struct table *table, uint64_t key, void *value) {
    if (table->count == table->capacity) {
        size_t capacity = table->capacity * 2 + 8;
        struct table_entry *entries = realloc(table->entries, capacity * sizeof *entries);
        if (!entries) return false;
        table->entries = entries;
        table->capacity = capacity;
    }
    size_t at = count_up_to(table, key);
    memmove(&table->entries[at + 1], &table->entries[at], (table->count++ - at) * sizeof *table->entries);
    table->entries[at] = (struct table_entry){key, value};
    return true;
}

void *table_remove(struct table *table, uint64_t key) {
    size_t after = count_up_to(table, key);
    if (after == 0 || table->entries[after - 1].key != key) return NULL;
    void *value = table->entries[after - 1].value;
    memmove(&table->entries[after - 1], &table->entries[after], (table->count-- - after) * sizeof *table->entries);
    return value;
}

const struct table_entry *table_floor(const struct table *table, uint64_t key) {
    size_t count = count_up_to(table, key);
    return count ? &table->entries[count - 1] : NULL;
}
