// One mapping that holds equal stacks, each above a guard that faults. Only the pages that get used take memory.
#pragma once

#include <stdbool.h>
#include <stddef.h>

/// Starts as zeros.
struct stacks {
    char *memory;
    size_t count, size, stride;
    size_t split_count; ///< How many guards took a mapping of their own.
};

/// Maps `count` stacks of at least `size` bytes. Returns false if the system refuses.
bool stacks_map(struct stacks *stacks, size_t count, size_t size);
void stacks_unmap(struct stacks *stacks);
/// The lowest address of stack `index`, and its size, which is a multiple of 16.
char *stacks_get(const struct stacks *stacks, size_t index, size_t *size);
