// A fold as a user would write it.
#include "../collectives/affine.h"

#define GPU_FOLD_NAME maps
#define GPU_FOLD_TYPE struct affine
#define GPU_FOLD_COMBINE compose
#define GPU_FOLD_EXACT
#include <gpu/fold.h>
