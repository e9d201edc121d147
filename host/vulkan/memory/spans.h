// Which parts of a block are allocated. An allocation takes the first gap that holds it.
#pragma once

#include "common/error.h"
#include "host/tree.h"

/// Each allocation has a node whose key is its end, and whose weight is the size of the gap after it. So releasing one
/// needs no memory, and cannot fail.
struct spans {
    struct tree tree;
    struct tree_node start; ///< Stands for an allocation that ends where the block's usable part starts.
};

/// Makes one gap. `spans` must not move afterwards.
void spans_start(struct spans *spans, uint64_t offset, uint64_t size);
void spans_free(struct spans *spans);

static inline uint64_t spans_largest_gap(const struct spans *spans) { return spans->tree.root->heaviest; }
static inline bool spans_are_empty(const struct spans *spans) { return spans->tree.root->height == 1; }

/// `size` is from 1 to the largest gap.
GPU_MUST_CHECK gpu_status spans_take(struct spans *spans, uint64_t size, uint64_t *offset);
void spans_release(struct spans *spans, uint64_t offset, uint64_t size);
/// Whether the range lies in one allocation.
bool spans_hold(const struct spans *spans, uint64_t offset, uint64_t size);
