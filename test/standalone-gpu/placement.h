// Checks where an allocator put its blocks.
#pragma once

#include "kernels/blocks.h"
#include "run.h"

struct placement {
    uint32_t refused;
    uint64_t bytes, end; ///< The sum of the granted sizes, and the address after the highest block.
};

static inline int compare_addresses(const void *a, const void *b) {
    uint64_t left = ((const struct block *)a)->address, right = ((const struct block *)b)->address;
    return (left > right) - (left < right);
}

/// Expects the blocks to be aligned, undamaged and apart. This reorders them.
static inline struct placement check_placement(struct block *blocks, size_t count) {
    struct placement placement = {0};
    qsort(blocks, count, sizeof *blocks, compare_addresses);
    for (size_t i = 0; i < count; i++) {
        placement.refused += !blocks[i].address;
        if (!blocks[i].address) continue;
        EXPECT_EQUAL(i, blocks[i].address % blocks[i].alignment, 0);
        EXPECT_EQUAL(i, blocks[i].damage, 0);
        EXPECT(blocks[i].address >= placement.end, "the block at %#" PRIx64 " overlaps another", blocks[i].address);
        placement.bytes += blocks[i].size;
        placement.end = blocks[i].address + blocks[i].size;
    }
    return placement;
}
