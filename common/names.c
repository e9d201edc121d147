// The names of the API's enumerations. Manifests spell them the same way, so none may change.
#include "common/backends.h"
#include "common/element_types.h"
#include "common/error.h"
#include "common/manifest.h"

#include <stdio.h>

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
        SPELLED(GPU_ERROR_NOT_RECORDABLE),
        SPELLED(GPU_ERROR_MODULE_UNLOADED),
    };
    return NAME_AT(names, status);
}

#define BACKEND_NAME(id, name, format) [id] = #name,
static const char *const backend_names[BACKEND_LIMIT] = {[GPU_BACKEND_ANY] = "any", BACKENDS(BACKEND_NAME)};

const char *gpu_backend_name(gpu_backend backend) { return NAME_AT(backend_names, backend); }

gpu_backend gpu_backend_at(size_t index) {
#define BACKEND_ID(id, name, format) id,
    static const gpu_backend order[] = {BACKENDS(BACKEND_ID)};
    return index < BACKEND_COUNT ? order[index] : GPU_BACKEND_ANY;
}

static gpu_status fail_unknown_backend(const char *name) {
    char choices[256] = "";
    for (size_t row = 0, length = 0; row < BACKEND_COUNT; row++, length = strlen(choices)) {
        const char *separator = row == 0 ? "" : row + 1 < BACKEND_COUNT ? ", " : " or ";
        snprintf(choices + length, sizeof choices - length, "%s%s", separator, gpu_backend_name(gpu_backend_at(row)));
    }
    return fail(GPU_ERROR_INVALID_VALUE, "there is no backend '%s': choose %s", name, choices);
}

gpu_status gpu_backend_from_name(const char *name, gpu_backend *backend) {
    if (!name || !backend) return fail(GPU_ERROR_INVALID_VALUE, "gpu_backend_from_name was given NULL");
    for (size_t i = 0; i < COUNT_OF(backend_names); i++) {
        if (strcmp(name, backend_names[i]) != 0) continue;
        *backend = (gpu_backend)i;
        return GPU_SUCCESS;
    }
    return fail_unknown_backend(name);
}

const char *gpu_matrix_unit_name(gpu_matrix_unit unit) {
    static const char *const names[] = {"none", "vector", "mma", "wgmma", "mfma", "wmma", "cooperative"};
    return NAME_AT(names, unit);
}

const char *gpu_type_name(gpu_type type) {
    const struct element_type *row = element_type_of(type);
    return row ? row->name : "unknown";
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
    static const char *const names[] = {"print", "heap", "failure", "barrier", "warp", "stack", "any-warp-size"};
    return name_of_bit(service, names, COUNT_OF(names));
}
