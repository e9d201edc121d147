#include "test/support/backends.h"

#include <stdlib.h>
#include <string.h>

bool backend_is_selected(gpu_backend backend) {
    const char *only = getenv("CGPU_BACKEND");
    return !only || !*only || strcmp(only, "any") == 0 || strcmp(only, gpu_backend_name(backend)) == 0;
}

bool backend_is_required(gpu_backend backend) {
    const char *required = getenv("CGPU_REQUIRE");
    return required && strstr(required, gpu_backend_name(backend));
}

gpu_device *find_device(gpu_backend backend, gpu_driver **driver, const char **reason) {
    *reason = "the driver has no device";
    if (gpu_driver_open(backend, driver) != GPU_SUCCESS) {
        *reason = gpu_error_message();
        return NULL;
    }
    gpu_device *device;
    for (size_t i = 0; gpu_driver_device(*driver, i, &device) == GPU_SUCCESS; i++) {
        *reason = gpu_device_get_properties(device)->defect;
        if (!*reason) return device;
    }
    return NULL;
}
