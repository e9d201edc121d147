// The backends that this build has. A new one adds its row here.
#include "host/driver.h"

const struct backend *backend_of(gpu_backend id) {
    static const struct backend *const backends[GPU_BACKEND_CPU + 1] = {
        [GPU_BACKEND_ANY] = NULL,
#ifdef CGPU_HAS_CUDA
        [GPU_BACKEND_CUDA] = &cuda_backend,
#endif
#ifdef CGPU_HAS_HIP
        [GPU_BACKEND_HIP] = &hip_backend,
#endif
#ifdef CGPU_HAS_VULKAN
        [GPU_BACKEND_VULKAN] = &vulkan_backend,
#endif
#ifdef CGPU_HAS_CPU
        [GPU_BACKEND_CPU] = &cpu_backend,
#endif
    };
    return backends[id];
}
