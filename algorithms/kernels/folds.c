// The built-in reductions and scans. One kernel serves both minimum and maximum, and both signed and unsigned integers:
// the identity says which, for it is the value that loses to every other.
#include <gpu.h>

#define ADD(a, b) ((a) + (b))
#define EXTREME_INTEGER(a, b) (((a) ^ identity) > ((b) ^ identity) ? (a) : (b))
#define EXTREME_REAL(a, b) (identity > 0 ? __builtin_elementwise_minnum(a, b) : __builtin_elementwise_maxnum(a, b))

// NOLINTBEGIN(readability-duplicate-include): each inclusion makes other kernels.
#define GPU_FOLD_NAME sum_u32
#define GPU_FOLD_TYPE uint32_t
#define GPU_FOLD_COMBINE ADD
#define GPU_FOLD_COMMUTATIVE
#define GPU_FOLD_EXACT
#include <gpu/fold.h>

#define GPU_FOLD_NAME sum_u64
#define GPU_FOLD_TYPE uint64_t
#define GPU_FOLD_COMBINE ADD
#define GPU_FOLD_COMMUTATIVE
#define GPU_FOLD_EXACT
#include <gpu/fold.h>

#define GPU_FOLD_NAME sum_f32
#define GPU_FOLD_TYPE float
#define GPU_FOLD_COMBINE ADD
#define GPU_FOLD_COMMUTATIVE
#include <gpu/fold.h>

#define GPU_FOLD_NAME sum_f64
#define GPU_FOLD_TYPE double
#define GPU_FOLD_COMBINE ADD
#define GPU_FOLD_COMMUTATIVE
#include <gpu/fold.h>

#define GPU_FOLD_NAME extreme_u32
#define GPU_FOLD_TYPE uint32_t
#define GPU_FOLD_COMBINE EXTREME_INTEGER
#define GPU_FOLD_COMMUTATIVE
#include <gpu/fold.h>

#define GPU_FOLD_NAME extreme_u64
#define GPU_FOLD_TYPE uint64_t
#define GPU_FOLD_COMBINE EXTREME_INTEGER
#define GPU_FOLD_COMMUTATIVE
#include <gpu/fold.h>

#define GPU_FOLD_NAME extreme_f32
#define GPU_FOLD_TYPE float
#define GPU_FOLD_COMBINE EXTREME_REAL
#define GPU_FOLD_COMMUTATIVE
#include <gpu/fold.h>

#define GPU_FOLD_NAME extreme_f64
#define GPU_FOLD_TYPE double
#define GPU_FOLD_COMBINE EXTREME_REAL
#define GPU_FOLD_COMMUTATIVE
#include <gpu/fold.h>

// NOLINTEND(readability-duplicate-include)
