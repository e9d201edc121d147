// The table of element types.
#pragma once

#include <gpu/host.h>

enum type_class { CLASS_UNTYPED, CLASS_INTEGER, CLASS_REAL };

/// X(enumerator, name, bytes or 0 for any number, class). Manifests hold the names, so none may change.
#define ELEMENT_TYPES(X)                            \
    X(GPU_TYPE_BYTES, "bytes", 1, CLASS_UNTYPED)    \
    X(GPU_TYPE_INT8, "int8", 1, CLASS_INTEGER)      \
    X(GPU_TYPE_UINT8, "uint8", 1, CLASS_INTEGER)    \
    X(GPU_TYPE_INT16, "int16", 2, CLASS_INTEGER)    \
    X(GPU_TYPE_UINT16, "uint16", 2, CLASS_INTEGER)  \
    X(GPU_TYPE_INT32, "int32", 4, CLASS_INTEGER)    \
    X(GPU_TYPE_UINT32, "uint32", 4, CLASS_INTEGER)  \
    X(GPU_TYPE_INT64, "int64", 8, CLASS_INTEGER)    \
    X(GPU_TYPE_UINT64, "uint64", 8, CLASS_INTEGER)  \
    X(GPU_TYPE_FLOAT16, "float16", 2, CLASS_REAL)   \
    X(GPU_TYPE_BFLOAT16, "bfloat16", 2, CLASS_REAL) \
    X(GPU_TYPE_FLOAT32, "float32", 4, CLASS_REAL)   \
    X(GPU_TYPE_FLOAT64, "float64", 8, CLASS_REAL)   \
    X(GPU_TYPE_BOOL, "bool", 1, CLASS_INTEGER)      \
    X(GPU_TYPE_OTHER, "other", 0, CLASS_UNTYPED)

/// TYPE_LIMIT is the size of an array that a gpu_type indexes.
#define TYPE_ROW(id, name, size, type_class) ROW_OF_##id,
enum { ELEMENT_TYPES(TYPE_ROW) TYPE_LIMIT };
#undef TYPE_ROW

struct element_type {
    const char *name;
    size_t size;
    enum type_class type_class;
};

/// NULL if `type` is no gpu_type.
static inline const struct element_type *element_type_of(gpu_type type) {
#define TYPE_ROW(id, name, size, type_class) [id] = {name, size, type_class},
    static const struct element_type types[TYPE_LIMIT] = {ELEMENT_TYPES(TYPE_ROW)};
#undef TYPE_ROW
    return (unsigned)type < TYPE_LIMIT ? &types[type] : NULL;
}

static inline bool type_is_real(gpu_type type) {
    const struct element_type *row = element_type_of(type);
    return row && row->type_class == CLASS_REAL;
}

/// Whether one is a 16-bit real and the other a struct of that size, as gpu_half is to older programs and bundles.
static inline bool element_wraps_half(gpu_element a, gpu_element b) {
    return a.size == 2 && b.size == 2 &&
           (a.type == GPU_TYPE_OTHER ? type_is_real(b.type) : b.type == GPU_TYPE_OTHER && type_is_real(a.type));
}
