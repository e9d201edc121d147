// Folds as a user would write them.
#include "../collectives/affine.h"

#define GPU_FOLD_NAME maps
#define GPU_FOLD_TYPE struct affine
#define GPU_FOLD_COMBINE compose
#define GPU_FOLD_EXACT
#include <gpu/fold.h>

/// The largest type that a fold takes, and more aligned than a vector.
struct counters {
    _Alignas(64) uint64_t each[8];
};

static struct counters add_counters(struct counters a, struct counters b) {
    for (int i = 0; i < 8; i++) a.each[i] += b.each[i];
    return a;
}

#define GPU_FOLD_NAME counters
#define GPU_FOLD_TYPE struct counters
#define GPU_FOLD_COMBINE add_counters
#define GPU_FOLD_COMMUTATIVE
#include <gpu/fold.h> // NOLINT(readability-duplicate-include): each inclusion makes other kernels.
