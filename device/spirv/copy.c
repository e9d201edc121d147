// A copy to shared memory loads at once and stores at the wait, so that the thread works while the load is on its way.
#include "device/attributes.h"
#include "device/spirv/builtins.h"

#include <gpu/collective.h>

INLINE void gpu_copy_async(void *shared, const void *global) {
    gpu_uint4 value = gpu_load_uint4(global);
    __cgpu_builtin_deferred_store(shared, value.x, value.y, value.z, value.w);
}

INLINE void gpu_copy_wait(uint32_t pending) {
    (void)pending;
    __cgpu_builtin_finish_stores();
}
