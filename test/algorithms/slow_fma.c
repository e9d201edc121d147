#include "host/vulkan/context.h"
#include "products.h"

void pretend_fma_is_unfused(gpu_context *context) {
    struct vulkan_context *own = vulkan_context(context);
    own->probed_routines = UINT32_MAX;
    own->exact_routines = 0;
    ((struct adapter *)own->adapter)->features.fma.shaderFmaFloat32 = false;
}
