// Prefetches and asynchronous copies, with no instruction for them: a hint is ignored, and each copy is done at once.
#include "device/attributes.h"

#include <gpu/collective.h>

INLINE void gpu_prefetch(const void *address) { (void)address; }

INLINE void gpu_copy_async(void *shared, const void *global) { gpu_store_uint4(shared, gpu_load_uint4(global)); }
INLINE void gpu_copy_commit(void) {}
INLINE void gpu_copy_wait(uint32_t pending) { (void)pending; }
