// The names of the API's enumerations. Manifests spell them the same way, so none may change.
#include "common/error.h"
#include "common/manifest.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define NAME_AT(names, index) ((size_t)(index) < COUNT_OF(names) ? (names)[index] : "unknown")
#define SPELLED(constant) [constant] = #constant

const char *gpu_status_name(gpu_status status) {
    static const char *const names[] = {
        SPELLED(GPU_SUCCESS),
        SPELLED(GPU_ERROR_INVALID_VALUE),
        SPELLED(GPU_ERROR_OUT_OF_MEMORY),
        SPELLED(GPU_ERROR_DRIVER_NOT_FOUND),
        SPELLED(GPU_ERROR_DRIVER_INCOMPATIBLE),
        SPELLED(GPU_ERROR_NO_DEVICE),
        SPELLED(GPU_ERROR_INVALID_IMAGE),
        SPELLED(GPU_ERROR_NO_IMAGE),
        SPELLED(GPU_ERROR_NOT_FOUND),
        SPELLED(GPU_ERROR_UNSUPPORTED),
        SPELLED(GPU_ERROR_ASSERT),
        SPELLED(GPU_ERROR_EXIT),
        SPELLED(GPU_ERROR_DEVICE_LOST),
        SPELLED(GPU_ERROR_FORKED),
        SPELLED(GPU_ERROR_DRIVER),
    };
    return NAME_AT(names, status);
}

static const char *const backend_names[] = {"any", "cuda", "hip", "vulkan", "cpu"};

const char *gpu_backend_name(gpu_backend backend) { return NAME_AT(backend_names, backend); }

gpu_status gpu_backend_from_name(const char *name, gpu_backend *backend) {
    if (!name || !backend) return fail(GPU_ERROR_INVALID_VALUE, "gpu_backend_from_name was given NULL");
    for (size_t i = 0; i < COUNT_OF(backend_names); i++) {
        if (strcmp(name, backend_names[i]) != 0) continue;
        *backend = (gpu_backend)i;
        return GPU_SUCCESS;
    }
    return fail(GPU_ERROR_INVALID_VALUE, "there is no backend '%s': choose cuda, hip, vulkan or cpu", name);
}

const char *gpu_type_name(gpu_type type) {
    static const char *const names[] = {"bytes",    "int8",    "uint8",   "int16",  "uint16",
                                        "int32",    "uint32",  "int64",   "uint64", "float16",
                                        "bfloat16", "float32", "float64", "bool",   "other"};
    return NAME_AT(names, type);
}

static const char *name_of_bit(uint64_t bit, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (bit == UINT64_C(1) << i) return names[i];
    return NULL;
}

const char *gpu_feature_name(uint64_t feature) {
    static const char *const names[] = {
        "float16", "float64", "int8", "int16", "int64-atomics", "shared-int64-atomics", "warp-operations"};
    return name_of_bit(feature, names, COUNT_OF(names));
}

const char *manifest_service_name(uint64_t service) {
    static const char *const names[] = {"print", "heap", "failure", "barrier", "warp", "stack"};
    return name_of_bit(service, names, COUNT_OF(names));
}
